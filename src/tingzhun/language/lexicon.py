"""Characters with their readings, and words with their frequencies, memory-mapped."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.units import Floats, Ints
from tingzhun.language.syllables import BASE_SYLLABLE_COUNT
from tingzhun.runtime.cache import cached_folder

MAX_WORD_LENGTH = 6
# Common in speech, but rare in the writing that the lexicon and the models learned from.
PARTICLES = "啊呀吧呢嘛吗啦哦噢嗯呃哎诶唉呗嘞哟咯喂咱您"

_UNKNOWN_WORD_SCORE = -20.0
_MIN_CHARACTER_SCORE = -13.0


class Trie(NamedTuple):
    """Words of two or more characters, by their syllables. Node 0 is the root."""

    syllables: Ints  # [node]: the syllable that leads to it, ascending among siblings
    children: Ints  # [node + 1]: a node's children are children[node]:children[node + 1]
    words: Ints  # [node + 1]: likewise the words that end at it
    word_readings: Ints  # [word, MAX_WORD_LENGTH], padded with -1
    word_scores: Floats  # [word]: log frequency


class Lexicon:
    """A reading is one character said as one syllable. Readings are sorted by syllable."""

    def __init__(self) -> None:
        self._folder = cached_folder("lexicon-3", _build)
        readings = self._load("readings")
        self.characters: NDArray[np.str_] = readings["character"].copy()
        self.syllables: Ints = readings["syllable"].copy()
        self.tones: Ints = readings["tone"].copy()
        self.log_shares: Floats = readings["log_share"].copy()  # 0 for the usual reading
        self.log_characters: Floats = readings["log_character"].copy()  # frequency in any word
        self.log_words: Floats = readings["log_word"].copy()  # frequency as a word on its own
        self._talk_odds: Floats = readings["talk_odds"].copy()  # log of how much commoner in talk
        self.first_readings = np.searchsorted(self.syllables, np.arange(BASE_SYLLABLE_COUNT + 1))
        self.real_syllables = np.flatnonzero(np.diff(self.first_readings)).astype(np.int32)
        names = "trie_syllables", "trie_children", "trie_words", "word_readings", "word_scores"
        self.trie = Trie(*map(self._load, names))
        self._texts = self._load("texts")
        self._text_scores = self._load("text_scores")

    def readings_of(self, character: str) -> list[int]:
        """Return a character's readings, the commonest first. An unknown character has none."""
        return self._readings_by_character.get(character, [])

    def segment(self, tokens: list[str]) -> list[range]:
        """Return the likeliest division of characters and Latin words into words."""
        spans = [
            range(start, stop)
            for stop in range(1, len(tokens) + 1)
            for start in range(max(stop - MAX_WORD_LENGTH, 0), stop)
        ]
        found = self._find(["".join(tokens[span.start : span.stop]) for span in spans])
        best: dict[int, tuple[float, list[range]]] = {0: (0.0, [])}
        for span, index in zip(spans, found, strict=True):
            if index < 0 and len(span) > 1:
                continue
            score, words = best[span.start]
            score += self._text_scores[index] if index >= 0 else _UNKNOWN_WORD_SCORE
            if span.stop not in best or score > best[span.stop][0]:
                best[span.stop] = score, [*words, span]
        return best[len(tokens)][1]

    def log_frequencies(self, words: list[str]) -> Floats:
        found = self._find(words)
        return np.where(found >= 0, self._text_scores[found], np.float32(_UNKNOWN_WORD_SCORE))

    def character_frequencies(self, characters: Iterable[str]) -> Floats:
        """Return log frequencies, with a floor.

        The masked LM's predictions have one, and without one here too the rarest characters would
        look well predicted.
        """
        readings = np.array([(self.readings_of(each) or [-1])[0] for each in characters], np.int32)
        known = np.where(readings >= 0, self.log_characters[readings], _MIN_CHARACTER_SCORE)
        return known.clip(min=_MIN_CHARACTER_SCORE).astype(np.float32)

    def talk_probability(self, characters: Iterable[str]) -> float:
        """Return how likely they are to be talk, and not written text that is read out."""
        readings = [reading for each in characters for reading in self.readings_of(each)[:1]]
        return 0.5 + 0.5 * float(np.tanh(self._talk_odds[readings].sum() / 4))

    def words_said(self, syllables: Iterable[object], min_frequency: float) -> list[str]:
        """Return the longer words with these syllables, in any tones, the commonest first."""
        trie, node = self.trie, 0
        for syllable in syllables:
            children = range(trie.children[node], trie.children[node + 1])
            if (node := next((n for n in children if trie.syllables[n] == syllable), -1)) < 0:
                return []
        words = sorted(range(*trie.words[node : node + 2]), key=lambda w: -trie.word_scores[w])
        rows = (trie.word_readings[w] for w in words if trie.word_scores[w] >= min_frequency)
        return ["".join(self.characters[row[row >= 0]]) for row in rows]

    def _find(self, words: list[str]) -> NDArray[np.intp]:
        # Of the same type as the table, or NumPy would copy the table to match.
        wanted = np.array(words, self._texts.dtype)
        places = np.searchsorted(self._texts, wanted).clip(max=len(self._texts) - 1)
        return np.where(self._texts[places] == np.array(words, str), places, -1)

    @cached_property
    def _readings_by_character(self) -> dict[str, list[int]]:
        readings: dict[str, list[int]] = {}
        order = np.argsort(-self.log_shares, kind="stable")
        for character, reading in zip(self.characters[order].tolist(), order.tolist(), strict=True):
            readings.setdefault(character, []).append(reading)
        return readings

    def _load(self, name: str) -> NDArray[Any]:
        return np.asarray(np.load(self._folder / f"{name}.npy", mmap_mode="r"))


def _build(folder: Path) -> None:
    from tingzhun.language.lexicon_building import build_lexicon

    build_lexicon(folder)


def trie_arrays(words: Sequence[tuple[int, ...]]) -> tuple[Ints, Ints, Ints]:
    """Return the `syllables`, `children` and `words` arrays of a `Trie`.

    Nodes are in breadth-first order, so a node's children are a range. So are its words, which
    must be sorted by length, and then by their syllables.
    """
    prefixes = {()} | {word[:length] for word in words for length in range(1, len(word) + 1)}
    nodes = sorted(sorted(prefixes), key=len)
    number = {prefix: index for index, prefix in enumerate(nodes)}
    everyone = np.arange(len(nodes) + 1)
    parents = [number[prefix[:-1]] for prefix in nodes[1:]]
    return (
        np.array([-1] + [node[-1] for node in nodes[1:]], np.int32),
        (np.searchsorted(parents, everyone) + 1).astype(np.int32),
        np.searchsorted([number[word] for word in words], everyone).astype(np.int32),
    )
