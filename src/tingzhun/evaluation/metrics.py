"""Error rates, term recall and the measures of candidate columns, all on normalised text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass

from rapidfuzz.distance import Levenshtein

from tingzhun.language.numbers.readings import DIGIT_NAMES, number_readings
from tingzhun.language.tokens import NUMBER, to_script

_TOP = 10

_YEAR_OR_CODE = re.compile(r"\d{4}(?=年)|\d{11,}")
# Digits cannot show which of these was said, so scoring does not tell them apart.
_SAME_NUMERAL = str.maketrans("〇幺两", "零一二")


@dataclass(frozen=True)
class Counts:
    """Sums over utterances, from which every measure follows."""

    utterances: int = 0
    right_utterances: int = 0
    characters: int = 0  # in the references
    errors: int = 0  # substitutions, deletions and insertions
    columns: int = 0
    candidates: int = 0
    first: int = 0  # reference characters that lead their column
    covered: int = 0  # those among its first ten candidates
    rank_sum: int = 0  # over the covered
    redundant: int = 0  # candidates below a right one

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def measures(self) -> dict[str, float]:
        ratios = {
            "cer": (self.errors, self.characters),
            "sentence_accuracy": (self.right_utterances, self.utterances),
            "one_best_accuracy": (self.first, self.characters),
            "ten_best_coverage": (self.covered, self.characters),
            "average_rank": (self.rank_sum, self.covered),
            "redundancy": (self.redundant, self.candidates),
            "columns_per_character": (self.columns, self.characters),
        }
        return {name: part / max(whole, 1) for name, (part, whole) in ratios.items()}


def count_errors(reference: str, text: str, columns: Sequence[Sequence[str]] = ()) -> Counts:
    """Score one utterance, whose texts and candidates are already normalised."""
    errors = Levenshtein.distance(reference, text)
    ranks = [
        (columns[column].index(character) + 1, len(columns[column]))
        for character, column in _pair_up(reference, columns)
        if character in columns[column][:_TOP]
    ]
    return Counts(
        utterances=1,
        right_utterances=errors == 0,
        characters=len(reference),
        errors=errors,
        columns=len(columns),
        candidates=sum(map(len, columns)),
        first=sum(rank == 1 for rank, _ in ranks),
        covered=len(ranks),
        rank_sum=sum(rank for rank, _ in ranks),
        redundant=sum(size - rank for rank, size in ranks),
    )


def _pair_up(reference: str, columns: Sequence[Sequence[str]]) -> list[tuple[str, int]]:
    """Align by edit distance to the best candidates, so that the others cannot flatter coverage.

    An empty column between two matches takes part when the reference has characters to spare there.
    """
    spoken = [index for index, column in enumerate(columns) if column[0]]
    blocks = Levenshtein.opcodes(
        reference, [columns[index][0] for index in spoken]
    ).as_matching_blocks()
    pairs: list[tuple[str, int]] = []
    place = column = 0
    for block in blocks:
        matched = spoken[block.b : block.b + block.size]
        missed = reference[place : block.a]
        between = range(column, matched[0] if matched else len(columns))
        spare = len(missed) - sum(bool(columns[index][0]) for index in between)
        empty = [index for index in between if not columns[index][0]][: max(spare, 0)]
        pairs += zip(missed, (i for i in between if columns[i][0] or i in empty), strict=False)
        pairs += zip(reference[block.a :], matched, strict=False)
        place, column = block.a + block.size, matched[-1] + 1 if matched else column
    return pairs


def normalise(text: str) -> str:
    text = to_script(unicodedata.normalize("NFKC", text), "simplified")
    text = _YEAR_OR_CODE.sub(lambda number: number[0].translate(DIGIT_NAMES), text)
    text = re.sub(NUMBER, lambda number: number_readings(number[0])[0], text)
    return "".join(filter(str.isalnum, text.lower().translate(_SAME_NUMERAL)))


@dataclass(frozen=True)
class TermCounts:
    said: int
    written: int
    right: int
    hard: int  # said, and missed with no list
    rescued: int  # of those

    def measures(self) -> dict[str, float]:
        return {
            "term_recall": self.right / max(self.said, 1),
            "term_precision": self.right / max(self.written, 1),
            "missed_term_recall": self.rescued / max(self.hard, 1),
        }


class TermCounter:
    def __init__(self, terms: Iterable[str]) -> None:
        self._terms = set(filter(None, map(normalise, terms)))
        self._longest = max(map(len, self._terms), default=0)

    def find(self, text: str) -> Counter[str]:
        """Count the terms in a text, by longest matches from left to right."""
        text, start = normalise(text), 0
        found: Counter[str] = Counter()
        while start < len(text):
            stops = range(min(start + self._longest, len(text)), start, -1)
            term = next((text[start:s] for s in stops if text[start:s] in self._terms), "")
            found.update([term] if term else [])
            start += len(term) or 1
        return found

    def count(
        self, references: Sequence[str], texts: Sequence[str], unguided: Sequence[str]
    ) -> TermCounts:
        rows = []
        for texts_of_one in zip(references, texts, unguided, strict=True):
            said, written, plain = map(self.find, texts_of_one)
            right = said & written
            rows.append([c.total() for c in (said, written, right, said - plain, right - plain)])
        return TermCounts(*map(sum, zip(*rows, strict=True)))
