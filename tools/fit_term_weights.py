"""Fit the weights of term arcs on dev data, and write src/tingzhun/search/term_weights.json.

    python tools/fit_term_weights.py --speech MANIFEST... --distractors FILE... \\
        --pack PACK MANIFEST...

Each --pack adds questions that belong to a pack.
"""

import argparse
import json
from pathlib import Path

from tingzhun import Recognizer
from tingzhun.evaluation.domain_experiments import read_texts
from tingzhun.formats.tables.manifests import read_manifest
from tingzhun.learning.lessons import Lesson
from tingzhun.search.weight_files import TERM_WEIGHTS_FILE
from tingzhun.training.search_weights import lessons_of
from tingzhun.training.term_weights import fit_term_weights, pack_trials, speech_trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--speech", nargs="+", type=Path, required=True)
    parser.add_argument("--distractors", nargs="+", type=Path, required=True)
    parser.add_argument("--pack", nargs="+", action="append", default=[])
    parser.add_argument("--kinds", nargs="+", default=["accurate", "fast"])
    parser.add_argument("--output", type=Path, default=TERM_WEIGHTS_FILE)
    parser.add_argument("--threads", type=int, default=0)
    arguments = parser.parse_args()
    recognizer = Recognizer(threads=arguments.threads)
    lexicon = recognizer.searcher.lexicon

    def listen(manifests: list[Path]) -> list[Lesson]:
        entries = (entry for manifest in manifests for entry in read_manifest(Path(manifest)))
        return [lesson for entry in entries for lesson in lessons_of(recognizer, entry)]

    trials = speech_trials(listen(arguments.speech), read_texts(arguments.distractors), lexicon)
    for pack, *manifests in arguments.pack:
        trials += pack_trials(listen(manifests), pack, lexicon)
    saved = json.loads(TERM_WEIGHTS_FILE.read_bytes())
    for kind in arguments.kinds:
        saved[kind], error_rates = fit_term_weights(recognizer.searcher, trials, kind)
        print(f"{kind}:", ", ".join(f"{name} {rate:.2%}" for name, rate in error_rates.items()))
        arguments.output.write_text(json.dumps(saved, indent=2) + "\n", "ascii")


if __name__ == "__main__":
    main()
