"""A pack's questions as patterns with slots: their contexts, and the type of a new question."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from tingzhun.language.lexicon import Lexicon

_FIRST_SLOT = 0xE000  # a pattern has a private-use character for each slot, by its kind
SLOT = re.compile("[\ue000-\uf8ff]")
_QUALIFIER = re.compile(f"{SLOT.pattern}的?(?={SLOT.pattern})")
_MARK = re.compile("[，。？！、]")
_LEAST_LIKENESS = 0.3
_COMMON_WORD = -10.0  # log frequency

Vector = dict[str, float]


class Pattern(NamedTuple):
    text: str
    type: str


def slot_sign(kind: str, kinds: Sequence[str]) -> str:
    return chr(_FIRST_SLOT + (kinds.index(kind) if kind in kinds else len(kinds)))


def readable(pattern: str, kinds: Sequence[str]) -> str:
    return SLOT.sub(lambda sign: f"<{kinds[ord(sign[0]) - _FIRST_SLOT] or '名称'}>", pattern)


class Vectors:
    """Patterns as unit vectors of their characters and pairs, the rarer weighing more."""

    def __init__(self, patterns: Sequence[str]) -> None:
        counts = Counter(gram for pattern in patterns for gram in _grams(pattern))
        self._unseen = math.log(len(patterns) + 1)
        self._weights = {gram: self._unseen - math.log(n) for gram, n in counts.items()}

    def of(self, pattern: str) -> Vector:
        # Half weight, so that a few polite words do not push a question away from every example.
        vector = {gram: self._weights.get(gram, self._unseen / 2) for gram in _grams(pattern)}
        length = math.hypot(*vector.values()) or 1
        return {gram: weight / length for gram, weight in vector.items()}


class Questions:
    def __init__(self, patterns: Sequence[Pattern], kinds: Sequence[str]) -> None:
        self.patterns, self.kinds = patterns, kinds
        self._vectors = Vectors([pattern.text for pattern in patterns])
        self._having: dict[str, list[tuple[int, float]]] = defaultdict(list)
        self._slots: dict[str, set[str]] = defaultdict(set)  # by type; "" if it may have none
        self._runs = {run for pattern in patterns for run in _runs(f"^{pattern.text}$", (1, 2, 3))}
        for index, (text, label) in enumerate(patterns):
            self._slots[label].update(SLOT.findall(text) or [""])
            for gram, weight in self._vectors.of(text).items():
                self._having[gram].append((index, weight))

    def context_fit(self, before: str, kinds: Sequence[str], after: str) -> int:
        """On how many sides a name of these kinds has neighbours that it has in the examples."""
        left, right = _MARK.sub("^", f"^{before}")[-2:], _MARK.sub("$", f"{after}$")[:2]
        left, right = left[max(left.rfind("^"), 0) :], right[: right.find("$") + 1 or None]
        signs = (slot_sign(kind, self.kinds) for kind in kinds)
        return max((left + sign in self._runs) + (sign + right in self._runs) for sign in signs)

    def topic_fit(self, tokens: Sequence[str]) -> float:
        """The share of a text's pairs of characters that the examples have too."""
        return sum(a + b in self._runs for a, b in pairwise(tokens)) / max(len(tokens) - 1, 1)

    def match(self, pattern: str, lexicon: Lexicon) -> tuple[Pattern, float] | None:
        """The nearest example and its likeness, if the question is like it and has its slots."""
        if self._has_strange_name(pattern, lexicon):
            return None
        likeness: dict[int, float] = defaultdict(float)
        for gram, weight in self._vectors.of(pattern).items():
            for index, other in self._having.get(gram, ()):
                likeness[index] += weight * other
        slots = set(SLOT.findall(_QUALIFIER.sub("", pattern)) or [""])
        fitting = [index for index in likeness if slots <= self._slots[self.patterns[index].type]]
        best = max(fitting, key=likeness.__getitem__, default=None)
        if best is None or likeness[best] < _LEAST_LIKENESS:
            return None
        return self.patterns[best], min(likeness[best], 1)

    def _has_strange_name(self, pattern: str, lexicon: Lexicon) -> bool:
        """An unlisted name may be what is asked about, so no listed one can stand in for it."""
        for piece in SLOT.split(pattern):
            words = [piece[span.start : span.stop] for span in lexicon.segment(list(piece))]
            strange = [
                word not in self._runs and (len(word) == 1 or frequency < _COMMON_WORD)
                for word, frequency in zip(words, lexicon.log_frequencies(words), strict=True)
            ]
            if "11" in "".join(str(int(s)) * len(w) for w, s in zip(words, strange, strict=True)):
                return True
        return False


def _grams(pattern: str) -> set[str]:
    return set(_runs(_QUALIFIER.sub("", pattern), (1, 2)))


def _runs(text: str, lengths: Iterable[int]) -> list[str]:
    return [text[start : start + n] for n in lengths for start in range(len(text) - n + 1)]
