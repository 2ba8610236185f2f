"""A pack's questions as patterns with slots: their contexts, and the type of a new question."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from tingzhun.language.lexicon import Lexicon

_FIRST_SLOT = 0xE000  # a pattern has a private-use character for each slot, by its kind
SLOT = re.compile("[\ue000-\uf8ff]")
_QUALIFIER = re.compile(f"{SLOT.pattern}的?(?={SLOT.pattern})")
_MARK = re.compile("[，。？！、]")
_MIN_LIKENESS = 0.3
_RARE_CHARACTER = -9.0  # log frequency as a word of its own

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
            self._slots[label].update(_asked_about(text))
            for gram, weight in self._vectors.of(text).items():
                self._having[gram].append((index, weight))

    def context_fit(self, before: str, kinds: Sequence[str], after: str) -> int:
        """Count the sides on which a name has neighbours that its kinds have in the examples."""
        left, right = _MARK.sub("^", f"^{before}")[-2:], _MARK.sub("$", f"{after}$")[:2]
        left, right = left[max(left.rfind("^"), 0) :], right[: right.find("$") + 1 or None]
        signs = (slot_sign(kind, self.kinds) for kind in kinds)
        return max((left + sign in self._runs) + (sign + right in self._runs) for sign in signs)

    def topic_fit(self, tokens: Sequence[str]) -> float:
        """Return the share of a text's pairs of characters that the examples have too."""
        return sum(a + b in self._runs for a, b in pairwise(tokens)) / max(len(tokens) - 1, 1)

    def match(self, pattern: str, lexicon: Lexicon) -> tuple[Pattern, float] | None:
        """Return the nearest example that has the same slots, and its likeness, if it is near."""
        if self._has_strange_name(pattern, lexicon):
            return None
        likeness: dict[int, float] = defaultdict(float)
        for gram, weight in self._vectors.of(pattern).items():
            for index, other in self._having.get(gram, ()):
                likeness[index] += weight * other
        slots = _asked_about(pattern)
        fitting = [index for index in likeness if slots <= self._slots[self.patterns[index].type]]
        best = max(fitting, key=likeness.__getitem__, default=None)
        if best is None or likeness[best] < _MIN_LIKENESS:
            return None
        return self.patterns[best], min(likeness[best], 1)

    def _has_strange_name(self, pattern: str, lexicon: Lexicon) -> bool:
        """Return whether it holds an unlisted name, for which no listed one may stand in.

        Such a name shows as characters that make no words, or as new words just where a slot could
        be.
        """
        words = lexicon.segment(list(pattern))
        new = (w for w in words if pattern[w.start : w.stop] not in self._runs or len(w) == 1)
        is_new = dict.fromkeys(w for w in new if not self._is_familiar(pattern, w))
        for are_new, run in groupby(words, is_new.__contains__):
            own = list(run)
            start, stop = own[0].start, own[-1].stop
            if not are_new or stop - start < 2:
                continue
            rare = (
                lexicon.log_frequencies([pattern[w.start : w.stop] for w in own]) < _RARE_CHARACTER
            )
            if sum(rare & [len(word) == 1 for word in own]) > 1:
                return True
            if self.context_fit(pattern[:start], self.kinds, pattern[stop:]) == 2:
                return True
        return False

    def _is_familiar(self, pattern: str, word: range) -> bool:
        """Return whether it is one character: a slot, or one with a neighbour of the examples."""
        edged = f"^{pattern}$"
        pairs = edged[word.start : word.start + 2], edged[word.start + 1 : word.start + 3]
        is_known = SLOT.match(pattern[word.start]) or not self._runs.isdisjoint(pairs)
        return len(word) == 1 and bool(is_known)


def _asked_about(pattern: str) -> set[str]:
    """Return its slots, but for those that only qualify another. "" stands for none."""
    return set(SLOT.findall(_QUALIFIER.sub("", pattern)) or [""])


def _grams(pattern: str) -> set[str]:
    return set(_runs(_QUALIFIER.sub("", pattern), (1, 2)))


def _runs(text: str, lengths: Iterable[int]) -> list[str]:
    return [text[start : start + n] for n in lengths for start in range(len(text) - n + 1)]
