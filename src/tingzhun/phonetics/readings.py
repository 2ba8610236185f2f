"""How Chinese text is read, according to pypinyin."""

from functools import cache

from pypinyin import Style, lazy_pinyin, pinyin
from pypinyin.contrib.tone_convert import to_finals, to_initials

from tingzhun.phonetics.units import FINALS, INITIALS, TONES, Syllable

# Interjections whose spelling has no regular final.
_NEAREST_REGULAR = {"n": "en", "ng": "en", "m": "mu", "hm": "hen", "hng": "heng", "yo": "you"}
# pypinyin marks tone sandhi in only some phrases, so labels keep the dictionary tone in all.
_DICTIONARY_READING = {"一": "yi1", "不": "bu4"}


def read(text: str) -> list[Syllable | None]:
    """One entry for each character, None where it has no reading."""
    spellings = lazy_pinyin(text, Style.TONE3, errors=list)  # type: ignore[arg-type]
    return [
        None
        if spelling == character
        else parse_pinyin(_DICTIONARY_READING.get(character, spelling))
        for character, spelling in zip(text, spellings, strict=True)
    ]


@cache
def all_readings(character: str) -> list[Syllable]:
    """Every reading of a character, the usual one first."""
    if character in _DICTIONARY_READING:
        spellings = [_DICTIONARY_READING[character]]
    else:
        spellings = pinyin(character, Style.TONE3, heteronym=True)[0]
    return [syllable for syllable in map(parse_pinyin, spellings) if syllable]


@cache
def parse_pinyin(spelling: str) -> Syllable | None:
    """Read a spelling such as `zhong1`. With no digit, the tone is neutral."""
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
