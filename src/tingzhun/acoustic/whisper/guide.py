"""How far a growing text has strayed from the syllables that the phone model heard.

Left alone, Whisper skips a clause now and then, or repeats one. An edit distance makes both costly.
The guide yields as the phone model grows unsure, so that its failure cannot spoil the decoder.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from tingzhun.acoustic.alignment import align
from tingzhun.acoustic.posteriors import Posteriors
from tingzhun.acoustic.whisper.pieces import SPELLED
from tingzhun.language.lexicon import PARTICLES, Lexicon
from tingzhun.phonetics.units import SOUND_COUNT

# In the decoder's own log probabilities:
_GAP = 1.5  # for a character that was not heard, or a clear syllable that is passed over
_SWALLOWED_GAP = 0.4  # for one that speakers often swallow
_SPELLED_GAP = 0.2  # for a syllable that a Latin word or a number accounts for
_MISMATCH_WEIGHT = 0.25
_MOST_SPELLED = 4  # syllables for one piece of a word or number
# The mean clarity of the heard syllables, and the share of its costs that the guide then charges.
_CLARITIES, _TRUSTS = (0.3, 0.8), (0.25, 1)
_SWALLOWED = frozenset(PARTICLES + "了的儿")

Costs: TypeAlias = NDArray[np.floating]  # [n]: of the text against the first n syllables


class Guide:
    def __init__(self, phones: Posteriors, lexicon: Lexicon, *, is_english: bool = False) -> None:
        """The phone model knows no English, which it leaves to the decoder."""
        heard = [] if is_english else align(phones, [], extra=0)
        fits = np.zeros((len(heard), SOUND_COUNT), np.float32)
        for row, each in zip(fits, heard, strict=True):
            initials = phones.initials[each.start : each.nucleus].max(axis=0)
            finals = phones.finals[each.nucleus : each.end].max(axis=0)
            row[:] = np.outer(initials + 0.02, finals + 0.02).ravel()
        clarity = fits.max(axis=1)
        self._trust = float(np.interp(clarity.mean(), _CLARITIES, _TRUSTS)) if heard else 1
        self.start: Costs = self._trust * np.cumsum([0, *(_GAP * (0.3 + 0.7 * clarity))])
        # [sound, syllable]
        self._mismatches = self._trust * _MISMATCH_WEIGHT * np.log(clarity / fits.T)
        self._lexicon = lexicon

    def extend(self, costs: Costs, tokens: Sequence[str]) -> Costs:
        for token in tokens:
            if token != SPELLED:
                # A character that the lexicon lacks is mostly noise in the decoder's bytes.
                rows = self._mismatches[self._lexicon.sounds[self._lexicon.readings_of(token)]]
                mismatches = rows.min(axis=0, initial=np.inf)
                after = costs + self._trust * (_SWALLOWED_GAP if token in _SWALLOWED else _GAP)
                after[1:] = np.minimum(after[1:], costs[:-1] + mismatches)
            else:
                after = costs.copy()
                for count in range(1, _MOST_SPELLED + 1):
                    after[count:] = np.minimum(
                        after[count:], costs[:-count] + count * self._trust * _SPELLED_GAP
                    )
            costs = np.minimum.accumulate(after - self.start) + self.start
        return costs
