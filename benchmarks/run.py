"""Tingzhun beside faster-whisper, on the same weights, the same audio and the same cores.

    pip install ".[benchmark]"
    python benchmarks/run.py accuracy MANIFEST...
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
    parser.add_argument("--cache", type=Path, default=user_cache_path("tingzhun-benchmark"))
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    compare = compare_accuracy if arguments.what == "accuracy" else compare_speed
    compare(arguments.manifests, arguments.cache, arguments.threads)


if __name__ == "__main__":
    main()
