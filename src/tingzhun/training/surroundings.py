"""Rooms and noises to put speech in: recorded ones where a folder has them, else synthesised."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.signal import fftconvolve

from tingzhun.audio.decoding import decode_whole
from tingzhun.audio.folders import list_recordings
from tingzhun.core.errors import FormatError
from tingzhun.core.units import SAMPLE_RATE, Samples, Seconds, to_samples
from tingzhun.training.noises import any_noise, unit_level

MAX_ROOM_DECAY: Seconds = 1.0  # to fall by 60 dB; a longer one is a hall's

_ROOMS = "rooms"
_RECORDED_SHARE = 0.8


@dataclass(frozen=True)
class Surroundings:
    responses: list[Samples] = field(default_factory=list)  # each starts at its direct sound
    noises: list[list[Samples]] = field(default_factory=list)  # by kind

    @staticmethod
    def load(folder: Path) -> "Surroundings":
        """Read impulse responses from `rooms/`, and one kind of noise from each other folder."""
        kinds = {
            kind.name: [decode_whole(path)[:, 0] for path in paths]
            for kind in sorted(folder.glob("*/"))
            if (paths := list_recordings(kind))
        }
        if not kinds:
            raise FormatError(f"{folder}: no folder in it holds recordings of rooms or noise")
        responses = [each[np.abs(each).argmax() :] for each in kinds.pop(_ROOMS, [])]
        return Surroundings(responses, list(kinds.values()))

    def room(self, random: Generator) -> Samples:
        """Return an impulse response. A hall's is damped until it decays as a room's does."""
        decay = random.uniform(0.2, MAX_ROOM_DECAY)
        if not self.responses or random.random() > _RECORDED_SHARE:
            return synthetic_room(decay, random.uniform(-4, 10), random)
        response = self.responses[random.integers(len(self.responses))]
        if (own := decay_time(response)) <= MAX_ROOM_DECAY:
            return response
        seconds = np.arange(len(response)) / SAMPLE_RATE
        damped = response * 10 ** (-3 * seconds * (1 / decay - 1 / own))
        return np.asarray(damped[: to_samples(decay)], np.float32)

    def noise(self, length: int, random: Generator) -> Samples:
        """Return noise with a deviation of 1."""
        if not self.noises or random.random() > _RECORDED_SHARE:
            return any_noise(length, random)
        kind = self.noises[random.integers(len(self.noises))]
        return looped(kind[random.integers(len(kind))], length, random)


def looped(noise: Samples, length: int, random: Generator) -> Samples:
    """Return `length` samples of it from a random start, with a deviation of 1."""
    return unit_level(noise[(random.integers(len(noise)) + np.arange(length)) % len(noise)])


def synthetic_room(decay: Seconds, direct_decibels: float, random: Generator) -> Samples:
    length = to_samples(decay)
    response = random.standard_normal(length) * np.logspace(0, -3, length)
    response[0] = np.linalg.norm(response) * 10 ** (direct_decibels / 20)
    return response.astype(np.float32)


def decay_time(response: Samples) -> Seconds:
    """Return the time to fall by 60 dB, judged by the fall from -5 to -25 dB."""
    remaining = np.cumsum(response[::-1].astype(float) ** 2)
    start, stop = np.searchsorted(remaining, remaining[-1] * 10 ** np.array([-2.5, -0.5]))
    return float(3 * (stop - start) / SAMPLE_RATE)


def reverberate(sound: Samples, response: Samples) -> Samples:
    heard = fftconvolve(sound, response / np.linalg.norm(response))
    return np.asarray(heard[: len(sound)], np.float32)


def with_noise(sound: Samples, noise: Samples, decibels: float) -> Samples:
    """Add noise whose deviation is 1, so that the sound is `decibels` above it."""
    return np.asarray(sound + noise * sound.std() / 10 ** (decibels / 20), np.float32)
