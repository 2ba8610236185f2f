"""Finding where utterances start and end, in one pass and in bounded memory."""

from collections import deque
from copy import copy
from dataclasses import dataclass

import numpy as np
import webrtcvad

from tingzhun.core.units import SAMPLE_RATE, Samples, Seconds, to_samples

STEP_SAMPLES = to_samples(0.02)
MAX_SEGMENT_SECONDS: Seconds = 20


def _steps(seconds: Seconds) -> int:
    return to_samples(seconds) // STEP_SAMPLES


def _ratio(decibels: float) -> float:
    return float(10 ** (decibels / 10))


_MARGIN = _steps(0.26)
_MIN_SPEECH_STEPS = _steps(0.08)
_MAX_STEPS = _steps(MAX_SEGMENT_SECONDS)
# The longer an utterance has run, the shorter the pause that ends it.
_CLOSING_PAUSES = np.interp(
    range(_MAX_STEPS + 1), (_steps(8), _steps(16)), (_steps(0.7), _steps(0.2))
).tolist()
_EARLIEST_CUT = _steps(10)
_SMOOTHING = np.hanning(_steps(0.18)) / np.hanning(_steps(0.18)).sum()
SETTLING_PAUSE: Seconds = (_MARGIN + len(_SMOOTHING) // 2) * STEP_SAMPLES / SAMPLE_RATE

_LEVEL_MEMORY = _steps(1.5)
_DETECTOR_LEVEL = 3000.0  # of 32,768
_INAUDIBLE = _ratio(-100)
_WINDOW = np.hanning(STEP_SAMPLES) / STEP_SAMPLES
_SPEECH_BAND = slice(200 * STEP_SAMPLES // SAMPLE_RATE, 4000 * STEP_SAMPLES // SAMPLE_RATE)


@dataclass(frozen=True)
class Segment:
    """A stretch of one channel that may hold speech."""

    start: Seconds
    samples: Samples
    speaker: str | None = None

    @property
    def duration(self) -> Seconds:
        return len(self.samples) / SAMPLE_RATE

    def between(self, start: int, stop: int) -> "Segment":
        """Return those samples of it."""
        return Segment(self.start + start / SAMPLE_RATE, self.samples[start:stop], self.speaker)


class _Activity:
    """WebRTC's detector, made indifferent to gain, and deaf to a steady noise floor."""

    def __init__(self) -> None:
        self._detector = webrtcvad.Vad(0)
        self._powers = deque([_INAUDIBLE], maxlen=_LEVEL_MEMORY)  # a stream may open mid-word

    def is_active(self, step: Samples, power: float) -> bool:
        self._powers.append(power)
        peak = max(*self._powers, _INAUDIBLE)
        levelled = (step - step.sum() / STEP_SAMPLES) * (_DETECTOR_LEVEL / peak**0.5)
        pcm = np.minimum(np.maximum(levelled, -32767), 32767)
        voiced: bool = self._detector.is_speech(pcm.astype(np.int16).tobytes(), SAMPLE_RATE)
        return voiced and power > max(min(self._powers) * _ratio(6), peak * _ratio(-40), _INAUDIBLE)


class Endpointer:
    """Generous: the phone model can dismiss a false alarm, but lost speech stays lost."""

    def __init__(self, speaker: str | None = None) -> None:
        self._speaker = speaker
        self._activity = _Activity()
        self._released = 0  # how many steps came before those held
        self._held: list[Samples] = []
        self._powers: list[float] = []
        self._active: list[int] = []  # indices into those held

    @property
    def settled_until(self) -> Seconds:
        """The time before which no later segment will start."""
        return self._released * STEP_SAMPLES / SAMPLE_RATE

    @property
    def pause(self) -> Seconds | None:
        """The time since the open segment's last activity. None if no segment is open."""
        steps = len(self._held) - 1 - self._active[-1] if self._active else None
        return None if steps is None else steps * STEP_SAMPLES / SAMPLE_RATE

    def peek(self) -> Segment | None:
        """Return the open segment as `flush` would give it.

        After SETTLING_PAUSE, only more audio can change it.
        """
        twin = copy(self)
        twin._held, twin._powers = [*self._held], [*self._powers]
        return next(iter(twin.flush()), None)

    def push(self, step: Samples) -> list[Segment]:
        """Take STEP_SAMPLES more samples, and return the segment that they close, if any."""
        power = float((np.abs(np.fft.rfft(step * _WINDOW)[_SPEECH_BAND]) ** 2).sum() * 4)
        if self._activity.is_active(step, power):
            self._active.append(len(self._held))
        self._held.append(step)
        self._powers.append(power)
        held = len(self._held)
        if not self._active:
            self._release(max(held - _MARGIN, 0))
        elif held - self._active[-1] > _CLOSING_PAUSES[held]:
            return self.flush()
        elif held >= _MAX_STEPS:
            latest = _MAX_STEPS - _MARGIN
            return self._close(_EARLIEST_CUT + int(self._smoothed()[_EARLIEST_CUT:latest].argmin()))
        return []

    def flush(self) -> list[Segment]:
        return self._close(min(self._active[-1] + _MARGIN, len(self._held))) if self._active else []

    def _smoothed(self) -> Samples:
        padded = np.pad(self._powers, len(_SMOOTHING) // 2, mode="edge")
        return np.convolve(padded, _SMOOTHING, mode="valid").astype(np.float32)

    def _close(self, limit: int) -> list[Segment]:
        """Close the segment at step `limit`, without the edges that its level shows are noise."""
        powers = self._smoothed()[:limit]
        floor, peak = np.percentile(powers, [5, 95])
        loud = np.flatnonzero(
            powers >= np.clip(floor * _ratio(6), peak * _ratio(-42), peak * _ratio(-24))
        )
        start, end = max(int(loud[0]) - _MARGIN, 0), min(int(loud[-1]) + _MARGIN, limit)
        enough = sum(start <= index < end for index in self._active) >= _MIN_SPEECH_STEPS
        self._release(start)
        segment = Segment(
            self.settled_until, np.concatenate(self._held[: end - start]), self._speaker
        )
        self._release(limit - start)
        return [segment] if enough else []

    def _release(self, count: int) -> None:
        del self._held[:count], self._powers[:count]
        self._active = [index - count for index in self._active if index >= count]
        self._released += count
