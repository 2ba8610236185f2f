"""A pack's questions as patterns with slots, and how well speech fits their wording."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

_FIRST_SLOT = 0xE000  # a pattern has a private-use character for each slot, by its kind
SLOT = re.compile("[\ue000-\uf8ff]")
_MARK = re.compile("[，。？！、]")


class Pattern(NamedTuple):
    text: str
    type: str  # may be ""


def numbered_sign(number: int) -> str:
    return chr(_FIRST_SLOT + number)


def slot_sign(kind: str, kinds: Sequence[str]) -> str:
    """Return a kind's sign. All kinds that the pack lacks share one."""
    return numbered_sign(kinds.index(kind) if kind in kinds else len(kinds))


def kinds_in(pattern: str, kinds: Sequence[str]) -> list[str]:
    """Return its slots' kinds, with "" for one that takes any name."""
    return [[*kinds, ""][ord(sign) - _FIRST_SLOT] for sign in SLOT.findall(pattern)]


def readable(pattern: str, kinds: Sequence[str]) -> str:
    return SLOT.sub(lambda sign: f"<{kinds_in(sign[0], kinds)[0] or '名称'}>", pattern)


class Questions:
    def __init__(self, patterns: Sequence[Pattern], kinds: Sequence[str]) -> None:
        self.kinds = kinds
        self._runs = {
            text[start : start + length]
            for text in (f"^{pattern.text}$" for pattern in patterns)
            for length in (1, 2, 3)
            for start in range(len(text) - length + 1)
        }

    def context_fit(self, before: str, kinds: Sequence[str], after: str) -> int:
        """Count the sides on which a name has neighbours that its kinds have in the examples."""
        left, right = _MARK.sub("^", f"^{before}")[-2:], _MARK.sub("$", f"{after}$")[:2]
        left, right = left[max(left.rfind("^"), 0) :], right[: right.find("$") + 1 or None]
        signs = (slot_sign(kind, self.kinds) for kind in kinds)
        return max((left + sign in self._runs) + (sign + right in self._runs) for sign in signs)

    def topic_fit(self, tokens: Sequence[str]) -> float:
        """Return the share of a text's pairs of characters that the examples have too."""
        return sum(a + b in self._runs for a, b in pairwise(tokens)) / max(len(tokens) - 1, 1)
