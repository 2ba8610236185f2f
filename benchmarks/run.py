"""Tingzhun beside faster-whisper, on the same weights, the same audio and the same cores.

    pip install ".[benchmark]"
    python benchmarks/run.py accuracy READ... [--hard MANIFEST...] [--talk MANIFEST...]
    python benchmarks/run.py speed MANIFEST...

Run nothing else on the machine while `speed` runs.
"""

import argparse
import os
from pathlib import Path

from accuracy import compare_accuracy
from platformdirs import user_cache_path
from speed import compare_speed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=("accuracy", "speed"))
    parser.add_argument("manifests", nargs="+", type=Path)
    parser.add_argument("--hard", nargs="+", type=Path, default=[], help="accents, rooms, noise")
    parser.add_argument("--talk", nargs="+", type=Path, default=[], help="with loose labels")
    parser.add_argument("--seconds", type=float, default=300, help="of speech to time")
    parser.add_argument("--cache", type=Path, default=user_cache_path("tingzhun-benchmark"))
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    if arguments.what == "accuracy":
        sets = arguments.manifests, arguments.hard, arguments.talk
        compare_accuracy(*sets, arguments.cache, arguments.threads)
    else:
        compare_speed(arguments.manifests, arguments.seconds, arguments.cache, arguments.threads)


if __name__ == "__main__":
    main()
