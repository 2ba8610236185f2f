"""The extended initials and finals, in which every syllable has exactly one of each."""

from functools import cache
from typing import NamedTuple

import numpy as np

from tingzhun.core.units import Floats

# The last six are zero initials, named for the vowel that opens the syllable.
INITIALS = tuple("b p m f d t n l g k h j q x zh ch sh r z c s _a _o _e _i _u _v".split())
# i1 is the vowel of zi, ci and si; i2 that of zhi, chi, shi and ri; v is ü.
FINALS = tuple(
    "a ai an ang ao e ei en eng er o ong ou i i1 i2 ia ian iang iao ie in ing iong iou "
    "u ua uai uan uang uei uen ueng uo v van ve vn".split()
)
TONES = 5  # the fifth is the neutral tone

BLANK = 0
FIRST_INITIAL = 1
FIRST_FINAL = FIRST_INITIAL + len(INITIALS)
UNIT_COUNT = FIRST_FINAL + len(FINALS) * TONES
BASE_SYLLABLE_COUNT = len(INITIALS) * len(FINALS)  # a plain int syllable is one of these, toneless

_NEAR_INITIALS = ("z zh", "c ch", "s sh", "n l r", "f h", "b p", "d t", "g k", "j q x", "zh ch sh")
_NEAR_FINALS = (
    "an ang", "en eng", "in ing i", "ian iang", "uan uang", "i1 i2", "o uo ou", "i v", "uen ong",
)  # fmt: skip


class Syllable(NamedTuple):
    initial: int  # index into INITIALS
    final: int  # index into FINALS
    tone: int  # 1 to TONES

    @property
    def base(self) -> int:
        """The number of its base syllable, which is the syllable without its tone."""
        return self.initial * len(FINALS) + self.final

    @property
    def units(self) -> tuple[int, int]:
        return FIRST_INITIAL + self.initial, FIRST_FINAL + self.final * TONES + self.tone - 1

    def __str__(self) -> str:
        return f"{INITIALS[self.initial]} {FINALS[self.final]}{self.tone}"


@cache
def syllable_similarity() -> Floats:
    """Return [syllable, syllable]: 1 for the same initial and final, 0 for nothing shared."""
    initials, finals = unit_similarity()
    pairs = (initials[:, None, :, None] + finals[None, :, None, :]) / np.float32(2)
    return pairs.reshape(BASE_SYLLABLE_COUNT, BASE_SYLLABLE_COUNT)


@cache
def unit_similarity() -> tuple[Floats, Floats]:
    """Return tables for initials and for finals: 1 for the same, 0.5 for near ones, else 0."""
    return _similarity(INITIALS, _NEAR_INITIALS), _similarity(FINALS, _NEAR_FINALS)


def _similarity(names: tuple[str, ...], near_groups: tuple[str, ...]) -> Floats:
    similarity = np.zeros((len(names), len(names)), np.float32)
    for group in near_groups:
        members = [names.index(name) for name in group.split()]
        similarity[np.ix_(members, members)] = 0.5
    np.fill_diagonal(similarity, 1)
    return similarity
