"""Pinyin as people type it, and back again."""

import re
import unicodedata
from functools import cache

from pypinyin.contrib.tone_convert import to_normal
from pypinyin.pinyin_dict import pinyin_dict

from tingzhun.core.terms import LONGEST_TERM
from tingzhun.phonetics.readings import all_readings, parse_pinyin
from tingzhun.phonetics.units import Syllable

UNKNOWN_TONE = 0
_TONE_MARKS = dict(zip("\u0304\u0301\u030c\u0300", "1234", strict=True))
_LETTER = re.compile(r"([a-z])([\u0304\u0301\u030c\u0300]?)([0-5]?)|(.)")
_LONGEST_SPELLING = 6
_LONGEST_READING = (_LONGEST_SPELLING + 1) * LONGEST_TERM


def parse_reading(reading: str, characters: str = "") -> list[Syllable] | None:
    """Read `lù ān`, `lu4 an1`, `Lu'an` or `luan`. Given `characters`, there is a syllable for each,
    and their dictionary readings settle where syllables end and which tones are meant.
    """
    plain = unicodedata.normalize("NFD", reading.lower()).replace("u\u0308", "v").replace("u:", "v")
    letters = _LETTER.findall(plain)
    if len(letters) > _LONGEST_READING or any(
        other and other not in " '’-·" for *_, other in letters
    ):
        return None
    # The best division of each start of the reading into each number of syllables.
    best: dict[tuple[int, int], tuple[int, list[Syllable]]] = {(0, 0): (0, [])}
    for start in range(len(letters)):
        for count in [count for place, count in best if place == start]:
            score, syllables = best[start, count]
            if letters[start][3]:
                best[start + 1, count] = score, syllables
                continue
            usual = all_readings(characters[count]) if count < len(characters) else []
            for stop in range(start + 1, min(start + _LONGEST_SPELLING, len(letters)) + 1):
                if syllable := _syllable(letters[start:stop]):
                    alike = [each for each in usual if each.sound == syllable.sound]
                    taken = alike[0] if alike and not syllable.tone else syllable
                    choice = score + 2 * bool(alike) - 1, [*syllables, taken]
                    best[stop, count + 1] = max(best.get((stop, count + 1), choice), choice)
    whole = [
        choice
        for (place, count), choice in best.items()
        if place == len(letters) and count and len(characters) in (0, count)
    ]
    return max(whole)[1] if whole else None


def spell(syllable: Syllable) -> str:
    names = [name for name, each in _spellings().items() if each.sound == syllable.sound]
    return f"{max(names, key=len)}{syllable.tone}"


def _syllable(letters: list[tuple[str, ...]]) -> Syllable | None:
    if any(other for *_, other in letters) or any(digit for _, _, digit, _ in letters[:-1]):
        return None
    spelling = re.sub("(?<=[ln])ue", "ve", "".join(letter for letter, *_ in letters))
    syllable = _spellings().get(re.sub("(?<=[jqxy])v", "u", spelling))
    tones = [_TONE_MARKS[mark] for _, mark, _, _ in letters if mark] or list(letters[-1][2])
    if syllable is None or len(tones) > 1:
        return None
    return syllable._replace(tone=(int(tones[0]) or 5) if tones else UNKNOWN_TONE)


@cache
def _spellings() -> dict[str, Syllable]:
    marked = {reading for readings in pinyin_dict.values() for reading in readings.split(",")}
    plain = sorted(name for name in map(to_normal, marked) if re.search("[aeiouv]", name))
    return {name: syllable for name in plain if (syllable := parse_pinyin(name))}
