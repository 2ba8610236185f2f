"""The phone model's verdict on each frame, and what follows directly from it."""

from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from tingzhun.core.units import FRAME_SECONDS, Floats
from tingzhun.phonetics.units import BLANK, FINALS, FIRST_FINAL, FIRST_INITIAL, TONES

_FINAL_REACH = 5  # frames after an initial within which its final is found
_LEAST_SYLLABLE_RATE = 0.5  # a second
_MAX_SOUNDING_BLANK = 0.7
_FAINT, _CLEAR = 0.03, 0.4


class Posteriors:
    def __init__(self, units: Floats) -> None:
        """`units` is [frame, unit], and each row sums to 1."""
        toned = units[:, FIRST_FINAL:].reshape(len(units), len(FINALS), TONES)
        self.blank: Floats = units[:, BLANK]  # [frame]
        self.initials: Floats = units[:, FIRST_INITIAL:FIRST_FINAL]  # [frame, initial]
        self.finals: Floats = toned.sum(axis=2)  # [frame, final]
        self.tones: Floats = toned.sum(axis=1)  # [frame, tone]

    def __len__(self) -> int:
        return len(self.blank)

    @property
    def is_sounding(self) -> NDArray[np.bool_]:
        """[frame]: whether it may mark an initial or a final."""
        return self.blank < _MAX_SOUNDING_BLANK

    @cached_property
    def syllable_count(self) -> int:
        """How many initials, or finals, are expected to begin: whichever is more."""
        rises = (
            np.diff(part.sum(axis=1), prepend=0).clip(min=0)
            for part in (self.initials, self.finals)
        )
        return round(max(float(rise.sum()) for rise in rises))

    @property
    def is_speech(self) -> bool:
        """Music and noise can draw a few vague syllables, but neither a clear one nor a run."""
        rate = self.syllable_count / (len(self) * FRAME_SECONDS)
        return bool(self.presence.max() >= (_FAINT if rate >= _LEAST_SYLLABLE_RATE else _CLEAR))

    @cached_property
    def presence(self) -> Floats:
        """[sound]: how clearly each is heard at its best moment."""
        later = np.pad(self.finals[1:], ((0, _FINAL_REACH), (0, 0)))
        soon = sliding_window_view(later, _FINAL_REACH, axis=0).max(axis=2)
        presence: Floats = (self.initials[:, :, None] * soon[:, None, :]).max(axis=0).ravel()
        return presence
