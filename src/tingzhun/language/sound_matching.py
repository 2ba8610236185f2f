"""How much a run of columns sounds like a word, whatever characters lead them."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache, partial
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from tingzhun.core.transcript import Column
from tingzhun.core.units import Ints
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.syllables import FINALS, INITIALS, syllable_similarity

# What many accents do not tell apart.
_MERGED_INITIALS = {"zh": "z", "ch": "c", "sh": "s", "l": "n", "r": "n", "f": "h"}
_MERGED_FINALS = {"ang": "an", "eng": "en", "ing": "in", "iang": "ian", "uang": "uan", "i2": "i1"}
_MAX_SOUNDS = 3  # of a column
_MIN_SHARE = 1e-4
_MIN_READING = -4.0  # log share; a character's rarer readings are not looked for
# What another character's probability counts for, by how much of the sound it shares.
_HOMOPHONE, _OTHER_TONE = 0.3, 0.05
_NEAR, _HALF_IN_TUNE, _HALF, _UNLIKE = 0.04, 0.01, 0.001, 1e-5
_SURE_SLIP = 0.05

Candidates = Sequence[tuple[str, float]]  # of one column, the best first


class _Reading(NamedTuple):
    syllable: int
    tone: int
    blurred: int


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
        self.alike = cache(self._alike)
        self._weights = lru_cache(64)(lambda character: cache(partial(self._weigh, character)))

    def of_character(self, character: str) -> list[int]:
        """Return its blurred syllables."""
        return [*dict.fromkeys(blurred for _, _, blurred in self._readings(character))]

    def are_homophones(self, one: str, other: str) -> bool:
        return self._weigh(one, other) >= _HOMOPHONE

    def of_column(self, column: Column) -> list[int]:
        """Return the likeliest blurred syllables of its candidates."""
        shares: dict[int, float] = defaultdict(float)
        for candidate in column.candidates:
            for _, _, blurred in self._readings(candidate.text)[:1]:
                shares[blurred] += candidate.probability
        likely = [each for each in shares if shares[each] >= _MIN_SHARE]
        return sorted(likely, key=lambda each: -shares[each])[:_MAX_SOUNDS]

    def best_match(self, word: str, columns: Sequence[Candidates]) -> tuple[float, int]:
        """Return the best log likeness, which is 0 where columns surely are the word, and where."""
        if (count := len(columns) - len(word) + 1) < 1:
            return -math.inf, 0
        texts, shares = zip(*chain.from_iterable(columns), strict=True)
        firsts = np.cumsum([0, *map(len, columns[:-1])])
        probabilities, scores = np.array(shares), np.zeros(count)
        # A recogniser that slips to another syllable is seldom sure of it.
        slips = _SURE_SLIP + (1 - _SURE_SLIP) * (1 - probabilities[firsts])
        for place, character in enumerate(word):
            weights = np.fromiter(map(self._weights(character), texts), float)
            same = np.add.reduceat(probabilities * weights * (weights >= _OTHER_TONE), firsts)
            other = np.add.reduceat(probabilities * weights * (weights < _OTHER_TONE), firsts)
            scores += np.log(same + other * slips + 1e-30)[place : place + count]
        return float(scores.max()), int(scores.argmax())

    def _alike(self, character: str) -> str:
        """Return it, with every character that shares a blurred syllable with it."""
        lexicon = self._lexicon
        is_alike = np.isin(blurred_syllables()[lexicon.syllables], self.of_character(character))
        is_usual = lexicon.log_shares >= _MIN_READING
        return character + "".join(lexicon.characters[is_alike & is_usual])

    def _weigh(self, character: str, candidate: str) -> float:
        if character == candidate:
            return 1
        pairs = product(self._readings(character), self._readings(candidate))
        return max((_weight(*pair) for pair in pairs), default=_UNLIKE)

    def _read(self, character: str) -> list[_Reading]:
        lexicon = self._lexicon
        usual = [r for r in lexicon.readings_of(character) if lexicon.log_shares[r] >= _MIN_READING]
        return [
            _Reading(
                int(syllable := lexicon.syllables[r]),
                int(lexicon.tones[r]),
                int(blurred_syllables()[syllable]),
            )
            for r in usual
        ]


def _weight(said: _Reading, heard: _Reading) -> float:
    is_in_tune = said.tone == heard.tone
    if said.syllable == heard.syllable:
        return _HOMOPHONE if is_in_tune else _OTHER_TONE
    similarity = syllable_similarity()[
        [said.syllable, said.blurred], [heard.syllable, heard.blurred]
    ]
    if similarity.max() >= 0.75:
        return _NEAR
    if similarity.max() >= 0.5:
        return _HALF_IN_TUNE if is_in_tune else _HALF
    return _UNLIKE
