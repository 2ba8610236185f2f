"""A speaker's confirmed phrases, which Whisper hears just before an utterance that is in doubt.

It encodes them together, and their text opens the decoder's output. Encoding them apart, which
could be done once, makes the decoder lose its place.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tingzhun.core.transcript import Column
from tingzhun.core.units import SAMPLE_RATE, Samples, Seconds
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.sound_matching import Sounds

MAX_EXAMPLE_SECONDS: Seconds = 7  # of those for one utterance, together

_MAX_CHOSEN = 3
_SURE = 0.7  # hearing a surer utterance again gains next to nothing
_SURE_SYLLABLE = 0.05  # the worth of an example of one, beside 1 for one that is all doubt


@dataclass(frozen=True, eq=False)
class Example:
    text: str  # in the spoken form, with its marks
    samples: Samples
    source: int = 0  # the utterance that it is from


class Examples:
    def __init__(self, examples: Iterable[Example], lexicon: Lexicon) -> None:
        self.all, self._sounds = list(examples), Sounds(lexicon)
        self._syllables = [self._syllables_of(each.text) for each in self.all]
        counts = Counter(syllable for own in self._syllables for syllable in own)
        self._rarities = {each: np.log1p(len(self.all) / count) for each, count in counts.items()}

    def choose(self, columns: Sequence[Column], but_from: int | None = None) -> list[Example]:
        """Return those with the most of an utterance's doubtful syllables. None if it is sure."""
        if all(column.candidates[0].probability >= _SURE for column in columns):
            return []
        worths: dict[int, float] = dict.fromkeys(self._rarities, 0)
        for column in columns:
            doubt = 1 - column.candidates[0].probability + _SURE_SYLLABLE
            for syllable in self._syllables_of(column.best) & worths.keys():
                worths[syllable] += doubt * self._rarities[syllable]
        chosen: list[Example] = []
        room = MAX_EXAMPLE_SECONDS * SAMPLE_RATE
        while self.all and len(chosen) < _MAX_CHOSEN:
            scores = [
                sum(worths[syllable] for syllable in own)
                * (len(each.samples) <= room and each.source != but_from)
                for each, own in zip(self.all, self._syllables, strict=True)
            ]
            if not scores[best := int(np.argmax(scores))]:
                break
            chosen.append(self.all[best])
            room -= len(self.all[best].samples)
            worths |= dict.fromkeys(self._syllables[best], 0)
        return chosen

    def _syllables_of(self, text: str) -> set[int]:
        return {syllable for each in text for syllable in self._sounds.of_character(each)[:1]}


def led_by(examples: Sequence[Example], samples: Samples) -> tuple[str, Samples]:
    """Return the examples' text, and their sound with the utterance's after it at one level."""
    parts = [*(each.samples for each in examples), samples]
    levelled = np.concatenate([part / (part.std() + np.float32(1e-6)) for part in parts])
    return "".join(each.text for each in examples), levelled
