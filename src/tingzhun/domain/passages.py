"""A topic's or a speaker's sentences, of which the masked LM reads the one nearest in sound."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from tingzhun.core.units import Ints
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.sound_matching import Sounds
from tingzhun.language.syllables import BASE_SYLLABLE_COUNT
from tingzhun.language.tokens import HAN

_LENGTH = 24  # characters; a longer sentence gives passages that overlap by half
_MIN_COUNT = 50  # passages, against which a pair's rarity is judged
_SENTENCE = re.compile(f"[{HAN}][{HAN}，、]+")


class Passages:
    def __init__(self, texts: Iterable[str], lexicon: Lexicon) -> None:
        self._sounds = Sounds(lexicon)
        self._texts = [
            sentence[start : start + _LENGTH].strip("，、")
            for sentence in dict.fromkeys(_SENTENCE.findall("\n".join(texts)))
            for start in range(0, max(len(sentence) - _LENGTH // 2, 1), _LENGTH // 2)
        ]
        pairs = list(map(self._pairs, self._texts))
        flat = np.concatenate([np.zeros(0, np.int32), *pairs])
        order = np.argsort(flat, kind="stable")
        self._sorted_pairs = flat[order]
        self._owners = np.repeat(np.arange(len(pairs)), list(map(len, pairs)))[order]

    def nearest(self, tokens: Sequence[str]) -> tuple[float, str]:
        """Return the passage that shares the most rare pairs of syllables, after their score."""
        scores, count = np.zeros(len(self._texts)), max(len(self._texts), _MIN_COUNT)
        for pair in self._pairs(tokens):
            first, stop = np.searchsorted(self._sorted_pairs, [pair, pair + 1])
            scores[self._owners[first:stop]] += np.log1p(count / max(stop - first, 1))
        return (float(scores.max()), self._texts[scores.argmax()]) if self._texts else (0, "")

    def _pairs(self, tokens: Sequence[str]) -> Ints:
        sounds = np.array([(self._sounds.of_character(e) or [-1])[0] for e in tokens], np.int32)
        pairs = sounds[:-1] * BASE_SYLLABLE_COUNT + sounds[1:]
        return np.unique(pairs[(sounds[:-1] >= 0) & (sounds[1:] >= 0)])
