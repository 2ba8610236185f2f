"""How much a run of columns sounds like a word, whatever characters lead them."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from tingzhun.core.transcript import Column
from tingzhun.core.units import Ints
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.syllables import FINALS, INITIALS

# What many accents do not tell apart.
_MERGED_INITIALS = {"zh": "z", "ch": "c", "sh": "s", "l": "n", "r": "n", "f": "h"}
_MERGED_FINALS = {"ang": "an", "eng": "en", "ing": "in", "iang": "ian", "uang": "uan", "i2": "i1"}
_MAX_SOUNDS = 3  # of a column
_MIN_SHARE = 1e-4
_MIN_READING = -4.0  # log share; a character's rarer readings are not looked for
# What a candidate's probability counts for if it has only the word's syllable and tone, only its
# syllable, only its blurred syllable, or only its initial or final.
_HOMOPHONE, _OTHER_TONE, _BLURRED, _HALF = 0.1, 0.02, 0.004, 0.0003


@cache
def blurred_syllables() -> Ints:
    """Return, for each syllable, the one that stands for all that sound much like it."""
    initials = np.array([INITIALS.index(_MERGED_INITIALS.get(each, each)) for each in INITIALS])
    finals = np.array([FINALS.index(_MERGED_FINALS.get(each, each)) for each in FINALS])
    return np.asarray(initials[:, None] * len(FINALS) + finals, np.int32).ravel()


class Sounds:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._readings = cache(self._read)
        self._weight = cache(self._weigh)

    def of_character(self, character: str) -> list[int]:
        """Return its blurred syllables."""
        return [*dict.fromkeys(blurred for _, _, blurred in self._readings(character))]

    def of_column(self, column: Column) -> list[int]:
        """Return the likeliest blurred syllables of its candidates."""
        shares: dict[int, float] = defaultdict(float)
        for candidate in column.candidates:
            for _, _, blurred in self._readings(candidate.text)[:1]:
                shares[blurred] += candidate.probability
        likely = [each for each in shares if shares[each] >= _MIN_SHARE]
        return sorted(likely, key=lambda each: -shares[each])[:_MAX_SOUNDS]

    def likeness(self, word: str, columns: Sequence[Column]) -> float:
        """Return a log score, which is 0 where the columns surely are the word."""
        total = 0.0
        for character, column in zip(word, columns, strict=True):
            share = sum(c.probability * self._weight(character, c.text) for c in column.candidates)
            if not share:
                return -math.inf
            total += math.log(share)
        return total

    def _weigh(self, character: str, candidate: str) -> float:
        if character == candidate:
            return 1
        weights = [0.0]
        for syllable, tone, blurred in self._readings(character):
            for other, other_tone, other_blurred in self._readings(candidate):
                halves = zip(
                    divmod(blurred, len(FINALS)), divmod(other_blurred, len(FINALS)), strict=True
                )
                if syllable == other:
                    weights.append(_HOMOPHONE if tone == other_tone else _OTHER_TONE)
                elif blurred == other_blurred:
                    weights.append(_BLURRED)
                elif any(one == two for one, two in halves):
                    weights.append(_HALF)
        return max(weights)

    def _read(self, character: str) -> list[tuple[int, int, int]]:
        lexicon = self._lexicon
        usual = [r for r in lexicon.readings_of(character) if lexicon.log_shares[r] >= _MIN_READING]
        return [
            (
                int(syllable := lexicon.syllables[r]),
                int(lexicon.tones[r]),
                int(blurred_syllables()[syllable]),
            )
            for r in usual
        ]
