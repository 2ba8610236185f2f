"""Accents, as the sets of sounds that a speaker does not tell apart (模糊音)."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import permutations

from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message
from tingzhun.language.syllables import BASE_SYLLABLE_COUNT, FINALS, INITIALS

_SOUTH = "z=zh c=ch s=sh en=eng in=ing"
ACCENTS = {
    "north": "",
    "south": _SOUTH,
    "southwest": f"{_SOUTH} l=n",
    "min": f"{_SOUTH} h=f l=r",
}
REGION_NAMES = {"northern": "north", "北方": "north", "southern": "south", "南方": "south"}
_OTHER_NAMES = REGION_NAMES | {
    "西南": "southwest", "闽": "min", "闽台": "min", "taiwan": "min", "台湾": "min",
}  # fmt: skip
# Where f is said as h, the lips stay rounded: 发 is hua, and 飞 is hui.
_ROUNDED = {
    "a": "ua",
    "an": "uan",
    "ang": "uang",
    "ei": "uei",
    "en": "uen",
    "eng": "ong",
    "o": "uo",
}
_UNROUNDED = [("ie", "ve"), ("ian", "van"), ("in", "vn"), ("_i", "_v")]  # where ü is said as i
_SPELLINGS = {"iu": "iou", "ui": "uei", "un": "uen"}

_MIN_EXPLAINED, _MIN_EXPLAINED_SHARE = 4, 0.15  # of a speaker's slips, to suggest an accent

Merger = tuple[str, str]  # two initials, or two finals


def accent_name(accent: str) -> str:
    plain = unicodedata.normalize("NFKC", accent).strip().lower()
    return _OTHER_NAMES.get(plain, plain)


def mergers_of(accent: str | None) -> list[Merger] | None:
    """Read an accent's name, or pairs such as `z=zh, n=l`. Return None for an unknown name."""
    name = accent_name(accent or "north")
    if name not in ACCENTS and "=" not in name:
        return None
    written = re.sub(r"\s*=\s*", "=", ACCENTS.get(name, name).replace("ü", "v"))
    mergers = []
    for pair in re.findall(r"[^\s,;、]+", written):
        units = [_SPELLINGS.get(each, each) for each in pair.split("=")]
        if len(units) != 2 or not any({*units} <= {*own} for own in (INITIALS, FINALS)):
            raise FormatError(Message("bad_merger", pair=pair))
        mergers.append((units[0], units[1]))
    return mergers


@lru_cache(32)
def merged_syllables(accent: str | None) -> list[tuple[int, int]]:
    """Return every pair of base syllables that sound the same in an accent, in both orders."""
    units = {unit: unit for unit in (*INITIALS, *FINALS)}
    mergers = mergers_of(accent) or []
    for one, other in mergers + _UNROUNDED * any({*pair} == {"v", "i"} for pair in mergers):
        units = {unit: units[one] if own == units[other] else own for unit, own in units.items()}
    units["i2"] = units["i1"]  # the initial alone tells zhi from zi
    classes = defaultdict(list)
    for syllable in range(BASE_SYLLABLE_COUNT):
        initial, final = INITIALS[syllable // len(FINALS)], FINALS[syllable % len(FINALS)]
        if initial == "f" and units["f"] == units["h"]:
            final = _ROUNDED.get(final, final)
        classes[units[initial], units[final]].append(syllable)
    return [pair for own in classes.values() for pair in permutations(own, 2)]


def suggest_accent(slips: Sequence[tuple[int, int]], present: str | None) -> str | None:
    """Name the accent that explains many more of the (written, said) syllables than the present."""

    def explained(accent: str | None) -> int:
        merged = set(merged_syllables(accent))
        return sum(slip in merged for slip in slips)

    best = max(ACCENTS, key=explained)  # the narrowest of those that explain as many
    gain = explained(best) - explained(present)
    return best if gain >= max(_MIN_EXPLAINED, _MIN_EXPLAINED_SHARE * len(slips)) else None
