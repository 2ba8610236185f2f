"""Pairs of blurred syllables, by which to find the utterances that may hold a word."""

from collections.abc import Sequence

from tingzhun.core.transcript import Column
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.sound_matching import blurred_syllables
from tingzhun.language.syllables import BASE_SYLLABLE_COUNT

_MAX_SYLLABLES = 3  # of a column
ANY_LATIN = -1


def pairs_of_columns(columns: Sequence[Column], lexicon: Lexicon) -> set[int]:
    syllables = [
        [*dict.fromkeys(s for c in column.candidates for s in _syllables(c.text, lexicon)[:1])]
        for column in columns
        if column.best
    ]
    has_latin = any(column.best[:1].isascii() for column in columns if column.best)
    return _pairs([own[:_MAX_SYLLABLES] for own in syllables]) | (
        {ANY_LATIN} if has_latin else set()
    )


def pairs_of_word(text: str, lexicon: Lexicon) -> set[int]:
    latin = {ANY_LATIN} if any(character.isascii() for character in text) else set()
    return _pairs([_syllables(character, lexicon) for character in text]) | latin


def _syllables(character: str, lexicon: Lexicon) -> list[int]:
    return [
        int(blurred_syllables()[lexicon.syllables[reading]])
        for reading in lexicon.readings_of(character)
    ]


def _pairs(syllables: Sequence[Sequence[int]]) -> set[int]:
    """Number the pairs of neighbours and of neighbours but one, which outlast one slip."""
    return {
        (gap * BASE_SYLLABLE_COUNT + first) * BASE_SYLLABLE_COUNT + second
        for gap in (1, 2)
        for firsts, seconds in zip(syllables, syllables[gap:], strict=False)
        for first in firsts
        for second in seconds
    }
