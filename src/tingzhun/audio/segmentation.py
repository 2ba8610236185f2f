"""From chunks of samples, of any size and any number of channels, to segments in time order."""

import heapq
from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from tingzhun.audio.endpoints import STEP_SAMPLES, Endpointer, Segment
from tingzhun.core.options import Channels
from tingzhun.core.units import Samples, Seconds, to_samples

_PHASE_MEMORY = 0.995  # for each step: about four seconds

_REMEMBERED_STEPS = to_samples(22) // STEP_SAMPLES  # the longest segment, and the pause after it
_MAX_DELAY_STEPS = to_samples(0.2) // STEP_SAMPLES
_MAX_LEAK_AMPLITUDE = 0.3  # of the source's amplitude, at most, that a leak has
_MIN_CORRELATION = 0.9


def find_segments(chunks: Iterable[Samples], channels: Channels = "mix") -> Iterator[Segment]:
    """Find the segments in chunks of [sample, channel], whose sizes do not affect the result."""
    return _of_one_channel(mono(chunks)) if channels == "mix" else _of_each_channel(_steps(chunks))


def mono(chunks: Iterable[Samples]) -> Iterator[Samples]:
    """Mix the channels, and yield blocks of STEP_SAMPLES."""
    return (step[:, 0] for step in _mixed(_steps(chunks)))


def _of_one_channel(steps: Iterator[Samples]) -> Iterator[Segment]:
    endpointer = Endpointer()
    for step in steps:
        yield from endpointer.push(step)
    yield from endpointer.flush()


def _of_each_channel(steps: Iterator[Samples]) -> Iterator[Segment]:
    endpointers: list[Endpointer] = []
    crosstalk = Crosstalk()
    waiting: list[tuple[Seconds, int, Segment]] = []

    def hold(segments: list[Segment], channel: int) -> None:
        for segment in segments:
            if not crosstalk.is_leak(segment, channel):
                heapq.heappush(waiting, (segment.start, channel, segment))

    for step in steps:
        endpointers = endpointers or [Endpointer(f"channel {n + 1}") for n in range(step.shape[1])]
        crosstalk.push(step)
        for channel, endpointer in enumerate(endpointers):
            hold(endpointer.push(step[:, channel]), channel)
        while waiting and all(waiting[0][0] <= each.settled_until for each in endpointers):
            yield heapq.heappop(waiting)[2]
    for channel, endpointer in enumerate(endpointers):
        hold(endpointer.flush(), channel)
    yield from (segment for _, _, segment in sorted(waiting))


def _mixed(steps: Iterator[Samples]) -> Iterator[Samples]:
    """Average the channels, turning over any that is wired in opposite phase to the loudest."""
    covariance = np.zeros(())
    for step in steps:
        if step.shape[1] == 1:
            yield step
            continue
        covariance = _PHASE_MEMORY * covariance + np.einsum("tc,td->cd", step, step)
        powers = covariance.diagonal()
        opposed = covariance[powers.argmax()] < -0.5 * np.sqrt(powers * powers.max())
        # Of the two equal choices, keep the first channel upright, so the sign never flutters.
        signs = np.where(opposed == opposed[0], np.float32(1), np.float32(-1))
        yield (step * signs).mean(axis=1, keepdims=True)


def _steps(chunks: Iterable[Samples]) -> Iterator[Samples]:
    """Yield blocks of [STEP_SAMPLES, channel], the last one filled out with silence."""
    rest: Samples | None = None
    for chunk in chunks:
        samples = chunk if np.isfinite(chunk).all() else np.nan_to_num(chunk, posinf=0, neginf=0)
        if rest is not None:
            samples = np.concatenate([rest, samples])
        whole = len(samples) - len(samples) % STEP_SAMPLES
        yield from samples[:whole].reshape(-1, STEP_SAMPLES, samples.shape[1])
        rest = samples[whole:]
    if rest is not None and len(rest):
        yield np.pad(rest, ((0, STEP_SAMPLES - len(rest)), (0, 0)))


def batched(segments: Iterable[Segment], length: Seconds) -> Iterator[list[Segment]]:
    """Yield runs of segments that double up to `length`, so that the first text comes at once."""
    batch: list[Segment] = []
    done: Seconds = 0
    for segment in segments:
        batch.append(segment)
        if (held := sum(each.duration for each in batch)) >= min(length, done):
            yield batch
            batch, done = [], done + held
    if batch:
        yield batch


class Crosstalk:
    """Tells a leak from speech: it is much quieter than another channel, and follows it."""

    def __init__(self) -> None:
        self._levels: deque[Samples] = deque(maxlen=_REMEMBERED_STEPS)  # [step, channel]
        self._steps = 0

    def push(self, step: Samples) -> None:
        self._levels.append(step.std(axis=0))
        self._steps += 1

    def is_leak(self, segment: Segment, channel: int) -> bool:
        levels = np.pad(np.array(self._levels), ((_MAX_DELAY_STEPS, 0), (0, 0)))
        first = to_samples(segment.start) // STEP_SAMPLES - self._steps + len(levels)
        stop = first + len(segment.samples) // STEP_SAMPLES
        own = levels[first:stop, channel]
        return any(
            own.max() < _MAX_LEAK_AMPLITUDE * other.max()
            and _correlation(own, other) > _MIN_CORRELATION
            for delay in range(_MAX_DELAY_STEPS + 1)
            for other in levels[first - delay : stop - delay].T
        )


def _correlation(one: Samples, other: Samples) -> float:
    covariance = ((one - one.mean()) * (other - other.mean())).mean()
    return float(covariance / (one.std() * other.std() + 1e-20))
