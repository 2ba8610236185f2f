"""What the search does for a proposer that gives only text.

python benchmarks/proposers.py MANIFEST...
"""

import argparse
from dataclasses import replace
from pathlib import Path

from rapidfuzz.distance import Levenshtein
from tables import interval, print_table
from tqdm import tqdm

from tingzhun import Guidance, Recognizer
from tingzhun.core.evidence import Evidence, ProposedToken, TimedEvidence
from tingzhun.core.transcript import join_text
from tingzhun.evaluation.metrics import normalise
from tingzhun.evaluation.scoring import hear
from tingzhun.formats.tables.manifests import read_manifest
from tingzhun.learning.lessons import Lesson, place_text

PROPOSERS = {
    "Turbo's decoder": lambda lesson: lesson.evidence,
    "Its text alone": lambda lesson: lesson.evidence.without_probabilities(),
    "The right text": lambda lesson: replace(
        lesson.evidence,
        proposal=tuple(ProposedToken(a.text) for a in lesson.anchors),
        is_text_only=True,
    ),
}


def errors(recognizer: Recognizer, lesson: Lesson, evidence: Evidence) -> tuple[int, int, int]:
    """Return the proposer's errors, those after the search, and the right text's length."""
    result = recognizer.searcher.search(TimedEvidence(0, None, evidence), Guidance())
    right = normalise("".join(lesson.tokens))
    given = join_text(each.text + each.mark for each in evidence.proposal)
    found = join_text(column.best for column in result.columns)
    return *(Levenshtein.distance(right, normalise(text)) for text in (given, found)), len(right)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifests", nargs="+", type=Path)
    arguments = parser.parse_args()
    recognizer, lessons, rows = Recognizer(), [], []
    for entry in (entry for path in arguments.manifests for entry in read_manifest(path)):
        heard = [each.evidence for each in hear(recognizer, entry).utterances]
        lessons += place_text(entry.text, heard, recognizer.searcher)
    for name, propose in PROPOSERS.items():
        counts = (errors(recognizer, each, propose(each)) for each in lessons)
        given, ours, lengths = zip(*tqdm(counts, name, len(lessons), disable=None), strict=True)
        rates = (f"{sum(each) / sum(lengths):.2%}" for each in (given, ours))
        rows.append([name, *rates, "{:.2%} to {:.2%}".format(*interval(ours, lengths))])
    print_table(("Proposer", "Its CER", "After the search", "95% interval"), rows)


if __name__ == "__main__":
    main()
