"""Pinyin: how pypinyin reads a text, and how people type a reading.

pypinyin is imported where it is used, because it takes longer to load than a cached term index.
"""

import re
import unicodedata
from functools import cache

from tingzhun.core.terms import MAX_TERM_LENGTH
from tingzhun.language.syllables import FINALS, INITIALS, TONES, Syllable

# Interjections whose spelling has no regular final.
_NEAREST_REGULAR = {"n": "en", "ng": "en", "m": "mu", "hm": "hen", "hng": "heng", "yo": "you"}
# pypinyin marks tone sandhi in only some phrases, so labels keep the dictionary tone in all.
_DICTIONARY_READING = {"一": "yi1", "不": "bu4"}

UNKNOWN_TONE = 0
_TONE_MARKS = dict(zip("\u0304\u0301\u030c\u0300", "1234", strict=True))
_LETTER = re.compile(r"([a-z])([\u0304\u0301\u030c\u0300]?)([0-5]?)|(.)")
_MAX_SPELLING_LENGTH = 6
_MAX_READING_LENGTH = (_MAX_SPELLING_LENGTH + 1) * MAX_TERM_LENGTH


def read(text: str) -> list[Syllable | None]:
    """Return each character's syllable, or None where it has no reading."""
    from pypinyin import Style, lazy_pinyin

    spellings = lazy_pinyin(text, Style.TONE3, errors=list)
    return [
        None
        if spelling == character
        else parse_pinyin(_DICTIONARY_READING.get(character, spelling))
        for character, spelling in zip(text, spellings, strict=True)
    ]


@cache
def all_readings(character: str) -> list[Syllable]:
    """Return every reading of a character, the usual one first."""
    from pypinyin import Style, pinyin

    if character in _DICTIONARY_READING:
        spellings = [_DICTIONARY_READING[character]]
    else:
        spellings = pinyin(character, Style.TONE3, heteronym=True)[0]
    return [syllable for syllable in map(parse_pinyin, spellings) if syllable]


@cache
def parse_pinyin(spelling: str) -> Syllable | None:
    """Read a spelling such as `zhong1`. With no digit, the tone is neutral."""
    from pypinyin.contrib.tone_convert import to_finals, to_initials

    toneless = spelling.rstrip("12345")
    tone = int(spelling[len(toneless) :] or TONES)
    toneless = _NEAREST_REGULAR.get(toneless, toneless)
    initial, final = to_initials(toneless, strict=True), to_finals(toneless, strict=True)
    if final == "i" and initial in ("z", "c", "s"):
        final = "i1"
    elif final == "i" and initial in ("zh", "ch", "sh", "r"):
        final = "i2"
    if final not in FINALS:
        return None
    return Syllable(INITIALS.index(initial or f"_{final[0]}"), FINALS.index(final), tone)


def parse_reading(reading: str, characters: str = "") -> list[Syllable] | None:
    """Parse `lù ān`, `lu4 an1`, `Lu'an` or `luan`.

    Given `characters`, there is a syllable for each, and their dictionary readings settle where
    syllables end and which tones are meant.
    """
    plain = unicodedata.normalize("NFD", reading.lower()).replace("u\u0308", "v").replace("u:", "v")
    letters = _LETTER.findall(plain)
    if len(letters) > _MAX_READING_LENGTH or any(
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
            for stop in range(start + 1, min(start + _MAX_SPELLING_LENGTH, len(letters)) + 1):
                if syllable := _syllable(letters[start:stop]):
                    alike = [each for each in usual if each.base == syllable.base]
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
    names = [name for name, each in _spellings().items() if each.base == syllable.base]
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
    from pypinyin.contrib.tone_convert import to_normal
    from pypinyin.pinyin_dict import pinyin_dict

    marked = {reading for readings in pinyin_dict.values() for reading in readings.split(",")}
    plain = sorted(name for name in map(to_normal, marked) if re.search("[aeiouv]", name))
    return {name: syllable for name in plain if (syllable := parse_pinyin(name))}
