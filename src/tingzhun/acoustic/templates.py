"""A recorded example of a name, as the syllables that were heard in it."""

import numpy as np

from tingzhun.acoustic.alignment import align
from tingzhun.acoustic.posteriors import Posteriors
from tingzhun.core.units import Ints
from tingzhun.phonetics.units import FINALS, Syllable

_SYLLABLE_BONUS = 2.0


def heard_syllables(phones: Posteriors, real_sounds: Ints) -> list[Syllable]:
    """By the phone model alone, which knows no words to be misled by."""
    initials, finals = np.divmod(real_sounds, len(FINALS))
    syllables = []
    for placed in align(phones, [], _SYLLABLE_BONUS):
        opening, rest = slice(placed.start, placed.nucleus), slice(placed.nucleus, placed.end)
        fits = (
            phones.initials[opening].max(axis=0)[initials] * phones.finals[rest].max(axis=0)[finals]
        )
        best, tone = fits.argmax(), phones.tones[rest].sum(axis=0).argmax() + 1
        syllables.append(Syllable(int(initials[best]), int(finals[best]), int(tone)))
    return syllables
