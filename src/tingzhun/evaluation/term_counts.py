"""Recall and precision of listed terms, judged from texts alone, so that any recogniser can be."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tingzhun.evaluation.normalising import normalise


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
        """Longest matches, from left to right."""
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
