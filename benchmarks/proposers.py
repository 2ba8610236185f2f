"""What the search does to simulated proposers that are better than Whisper-small.

python benchmarks/proposers.py MANIFEST... --terms FILE...
"""

import argparse
from pathlib import Path
from random import Random

from tables import interval, judged, print_table
from tqdm import tqdm

from tingzhun import Guidance, Recognizer
from tingzhun.core.metrics import count
from tingzhun.evaluation.hearing import hear
from tingzhun.evaluation.normalising import normalise
from tingzhun.evaluation.simulated import simulate
from tingzhun.formats.manifest import read_manifest
from tingzhun.learning.lessons import Lesson, place_text

# By the proposer's error rate: the most that ours may be, given the proposer's.
TARGETS = {
    0: lambda given: given + 0.002,
    0.02: lambda given: given,
    0.05: lambda given: 0.8 * given,
}


def measure(
    recognizer: Recognizer, lessons: list[Lesson], rate: float, listed: Guidance
) -> list[str]:
    searcher, random = recognizer.searcher, Random(1)
    terms = [normalise(text) for library in listed.libraries for text in library.texts()]
    given, ours, lengths, repaired = [], [], [], []
    for lesson in tqdm(lessons, f"{rate:.0%}", disable=None):
        right = normalise("".join(lesson.tokens))
        evidence = simulate(lesson, rate, searcher.lexicon, random)

        def searched(guidance: Guidance, evidence=evidence) -> str:
            [finish] = searcher.prepare(evidence, 0, [guidance])
            return normalise("".join(column.best for column in finish(()).columns))

        given.append(
            count(right, normalise("".join(each.text for each in evidence.proposal))).errors
        )
        ours.append(count(right, searched(Guidance())).errors)
        lengths.append(len(right))
        if term := next((each for each in terms if each in right), None):
            misspelt = simulate(lesson, rate, searcher.lexicon, random, misspelt=term)
            repaired.append(term in searched(listed, misspelt))
    before, after = sum(given) / sum(lengths), sum(ours) / sum(lengths)
    return [
        f"{before:.2%}",
        judged(f"{after:.2%}", after <= TARGETS[rate](before)),
        "{:.2%} to {:.2%}".format(*interval(ours, lengths)),
        f"{sum(repaired)} of {len(repaired)}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifests", nargs="+", type=Path)
    parser.add_argument("--terms", nargs="+", type=Path, required=True)
    arguments = parser.parse_args()
    recognizer, listed = Recognizer(mode="fast"), Guidance.load(term_files=arguments.terms)
    lessons = [
        lesson
        for path in arguments.manifests
        for entry in tqdm(read_manifest(path), path.stem, disable=None)
        for lesson in place_text(
            entry.text,
            [each.evidence for each in hear(recognizer, entry).utterances],
            recognizer.searcher,
        )
    ]
    rows = [measure(recognizer, lessons, rate, listed) for rate in TARGETS]
    print_table(
        (
            "The proposer's CER",
            "After the search",
            "95% interval",
            "Misspelt listed terms repaired",
        ),
        rows,
    )


if __name__ == "__main__":
    main()
