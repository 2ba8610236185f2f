"""Telling a channel's own speech from the other side of a call leaking into it."""

from collections import deque

import numpy as np

from tingzhun.audio.endpoints import STEP_SAMPLES, Segment
from tingzhun.core.units import Samples, to_samples

_REMEMBERED_STEPS = to_samples(22) // STEP_SAMPLES  # the longest segment, and the pause after it
_LONGEST_DELAY = to_samples(0.2) // STEP_SAMPLES
_LEAST_LOSS = 0.3  # of the source's amplitude, at most, that a leak has
_LEAST_LIKENESS = 0.9


class Crosstalk:
    """A leak is much quieter than another channel, and rises and falls with it."""

    def __init__(self) -> None:
        self._levels: deque[Samples] = deque(maxlen=_REMEMBERED_STEPS)  # [step, channel]
        self._steps = 0

    def push(self, step: Samples) -> None:
        self._levels.append(step.std(axis=0))
        self._steps += 1

    def is_leak(self, segment: Segment, channel: int) -> bool:
        levels = np.pad(np.array(self._levels), ((_LONGEST_DELAY, 0), (0, 0)))
        first = to_samples(segment.start) // STEP_SAMPLES - self._steps + len(levels)
        stop = first + len(segment.samples) // STEP_SAMPLES
        own = levels[first:stop, channel]
        return any(
            own.max() < _LEAST_LOSS * other.max() and _likeness(own, other) > _LEAST_LIKENESS
            for delay in range(_LONGEST_DELAY + 1)
            for other in levels[first - delay : stop - delay].T
        )


def _likeness(one: Samples, other: Samples) -> float:
    covariance = ((one - one.mean()) * (other - other.mean())).mean()
    return float(covariance / (one.std() * other.std() + 1e-20))
