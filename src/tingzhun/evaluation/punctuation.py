"""Scoring punctuation against a reference whose words may differ."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from tingzhun.language.punctuation_model import KINDS
from tingzhun.language.tokens import spoken_marked, to_script

Marked = Sequence[tuple[str, str]]  # tokens, each with the mark after it


@dataclass(frozen=True)
class Score:
    right: int
    written: int
    wanted: int

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.written + self.wanted, 1)


def marked(text: str) -> Marked:
    return spoken_marked(to_script(text, "simplified"))


def wanted_marks(reference: Marked, tokens: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the reference's mark after each of a text's tokens, and those that have no place."""
    marks = [KINDS.get(mark, mark) for _, mark in reference]
    wanted = [""] * len(tokens)
    pairs = [
        pair
        for step in Levenshtein.opcodes([token for token, _ in reference][:-1], tokens[:-1])
        if step.tag in ("equal", "replace")
        for pair in zip(
            range(step.src_start, step.src_end), range(step.dest_start, step.dest_end), strict=True
        )
    ]
    for theirs, ours in [*pairs, (-1, -1)] if tokens and marks else ():
        wanted[ours], marks[theirs] = marks[theirs], ""
    return wanted, [mark for mark in marks if mark]


def score_marks(pairs: Iterable[tuple[Marked, Marked]]) -> dict[str, Score]:
    """Score pairs of a reference and a text.

    `within` counts any mark before a text's end as right where the reference has one, and `by kind`
    only the same one. `questions` counts question marks, at the end too.
    """
    inner: list[tuple[str, str]] = []
    closing: list[tuple[str, str]] = []
    for reference, text in pairs:
        wanted, unplaced = wanted_marks(reference, [token for token, _ in text])
        own = list(zip(wanted, (KINDS.get(mark, mark) for _, mark in text), strict=True))
        inner += [*own[:-1], *((mark, "") for mark in unplaced)]
        closing += own[-1:]
    return {
        "within": _score([(bool(wanted), bool(written)) for wanted, written in inner]),
        "by kind": _score(inner),
        "questions": _score([(a == "？", b == "？") for a, b in inner + closing]),
    }


def _score(pairs: Sequence[tuple[object, object]]) -> Score:
    right = sum(bool(wanted) and wanted == written for wanted, written in pairs)
    return Score(right, sum(bool(b) for _, b in pairs), sum(bool(a) for a, _ in pairs))
