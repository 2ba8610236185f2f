"""Telling the numerals of words, names and idioms from those of numbers, by the lexicon."""

import re
from collections.abc import Sequence

from tingzhun.language.lexicon import Lexicon
from tingzhun.language.numbers.units import UNIT
from tingzhun.language.numbers.values import NUMERALS, cardinal

_NUMERAL = f"[{NUMERALS}]"
# The lexicon also lists many plain numbers, with or without their units.
_PLAIN_NUMBER = re.compile(f"(?:第|零下|[点月])?(?:{_NUMERAL}+(?:分之|多?{UNIT})?)+[半钟]?|零下")
_SCALED_UNIT = re.compile("千[米克瓦卡伏]时?")
# Log frequencies. A rarer word that takes only the edge of a run of numerals is there by chance.
_MIN_OPENING, _MIN_CLOSING = -13.0, -11.5


def without_set_phrases(words: Sequence[str], lexicon: Lexicon) -> str:
    """Join a clause's words, with _ for each numeral that belongs to a word and counts nothing."""
    frequencies, visible = lexicon.log_frequencies([*words]), []
    for place, word in enumerate(words):
        before, after = (
            words[place - 1][-1] if place else "",
            "".join(words[place + 1 : place + 2])[:1],
        )
        opens_a_run = word[-1] in NUMERALS and bool(after) and after in NUMERALS
        closes_a_run = word[0] in NUMERALS and bool(before) and before in f"{NUMERALS}点"
        if len(word) == 1 or word.isascii():
            is_set = False
        elif _SCALED_UNIT.fullmatch(word):
            is_set = True
        elif _PLAIN_NUMBER.fullmatch(word):
            is_set = not (opens_a_run or closes_a_run) and _is_idiom(word)
        elif len(word) == 2 and (opens_a_run or closes_a_run):
            is_set = frequencies[place] > (_MIN_OPENING if opens_a_run else _MIN_CLOSING)
        else:
            is_set = True
        visible.append(re.sub(f"[{NUMERALS}负]", "_", word) if is_set else word)
    return "".join(visible)


def _is_idiom(word: str) -> bool:
    """Return whether a word that looks like a number is listed because it is more than one."""
    is_shortened = re.fullmatch(".百.", word) is not None and cardinal(word) is not None
    return is_shortened or re.fullmatch(r"(一.)\1", word) is not None
