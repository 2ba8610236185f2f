"""Fit the search's weights on dev data, and write them to src/tingzhun/search/weights.json.

python tools/fit_weights.py MANIFEST... --talk MANIFEST... --sounds SOUNDS
"""

import argparse
import json
from pathlib import Path

from tingzhun import Recognizer
from tingzhun.formats.tables.manifests import read_manifest
from tingzhun.search.weight_files import WEIGHTS_FILE
from tingzhun.training.search_weights import WHISPERS_BY_KIND, dev_lessons, fit_search_weights
from tingzhun.training.surroundings import Surroundings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifests", nargs="+", type=Path)
    parser.add_argument("--talk", nargs="+", type=Path, default=[], help="with loose labels")
    parser.add_argument("--sounds", type=Path, help="recorded rooms and noise")
    parser.add_argument("--degraded-every", type=int, default=4, help="recordings, for a hard copy")
    parser.add_argument("--kinds", nargs="+", choices=WHISPERS_BY_KIND, default=WHISPERS_BY_KIND)
    parser.add_argument("--output", type=Path, default=WEIGHTS_FILE)
    parser.add_argument("--threads", type=int, default=0)
    arguments = parser.parse_args()
    surroundings = Surroundings.load(arguments.sounds) if arguments.sounds else Surroundings()
    by_whisper = {}
    for size in {size for kind in arguments.kinds for size in WHISPERS_BY_KIND[kind]}:
        recognizer, lessons = Recognizer(whisper=size, threads=arguments.threads), []
        for manifest in (*arguments.manifests, *arguments.talk):
            entries, is_loose = read_manifest(manifest), manifest in arguments.talk
            lessons += dev_lessons(
                recognizer, entries, surroundings, arguments.degraded_every, is_loose=is_loose
            )
        by_whisper[size] = recognizer.searcher, lessons
    saved = json.loads(WEIGHTS_FILE.read_bytes())
    for kind in arguments.kinds:
        saved[kind] = fit_search_weights(kind, by_whisper)
        arguments.output.write_text(json.dumps(saved, indent=2) + "\n", "ascii")


if __name__ == "__main__":
    main()
