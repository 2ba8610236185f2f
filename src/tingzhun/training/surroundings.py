"""Rooms and noises to put speech in: recorded ones where a folder has them, else synthesised."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.signal import fftconvolve

from tingzhun.audio.decoding import decode_whole
from tingzhun.audio.folders import list_folder
from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message
from tingzhun.core.units import SAMPLE_RATE, Samples, Seconds, to_samples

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
            if (paths := list_folder(kind).recordings)
        }
        if not kinds:
            raise FormatError(Message("no_sounds", place=folder))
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


def reverberate(audio: Samples, response: Samples) -> Samples:
    heard = fftconvolve(audio, response / np.linalg.norm(response))
    return np.asarray(heard[: len(audio)], np.float32)


def with_noise(audio: Samples, noise: Samples, decibels: float) -> Samples:
    """Add noise whose deviation is 1, so that the audio is `decibels` above it."""
    return np.asarray(audio + noise * audio.std() / 10 ** (decibels / 20), np.float32)


def any_noise(length: int, random: Generator) -> Samples:
    kinds = (room_noise, room_noise, music, music, hum, knocks)
    return kinds[random.integers(len(kinds))](length, random)


def room_noise(length: int, random: Generator) -> Samples:
    """Make noise of a random colour, whose level drifts."""
    noise = equalise(random.standard_normal(length), np.cumsum(random.normal(-4, 6, 9)))
    drift = random.normal(0, random.uniform(0, 0.6), 3 + length // 6000)
    return unit_level(noise * np.exp(_stretch(drift, length)))


def hum(length: int, random: Generator) -> Samples:
    phase = 2 * np.pi * random.choice([50, 60, 100, 120]) * np.arange(length) / SAMPLE_RATE
    harmonics = sum(random.random() / n * np.sin(n * phase) for n in range(1, 12))
    return unit_level(harmonics + random.uniform(0, 0.1) * room_noise(length, random))


def knocks(length: int, random: Generator) -> Samples:
    """Make clicks, thuds and breath-like bursts over a faint floor."""
    audio = 0.02 * room_noise(length, random)
    for start in random.integers(0, length, 1 + length // 12_000):
        burst = room_noise(to_samples(random.uniform(0.03, 0.6)), random)
        shapes = np.hanning(len(burst)), np.exp(-np.linspace(0, 8, len(burst)))
        _add(audio, burst * shapes[random.integers(2)] * random.random(), start)
    return unit_level(audio)


def music(length: int, random: Generator) -> Samples:
    """Make a few pitched voices on one beat, sometimes with drums."""
    audio = np.zeros(length, np.float32)
    beat = to_samples(random.uniform(0.15, 0.5))
    key = random.uniform(55, 110)
    for _ in range(random.integers(1, 5)):
        scale = key * 2.0 ** (random.integers(0, 4) + np.array([0, 2, 4, 5, 7, 9, 11, 12]) / 12)
        timbre = random.random(10) / np.arange(1, 11) ** random.uniform(0.3, 2)
        decay, vibrato = random.uniform(0, 8), random.choice([0, 0, 0.015])
        note_length = beat * random.integers(1, 4)
        time = np.arange(note_length + beat // 2) / SAMPLE_RATE
        envelope = np.minimum(np.minimum(time, time[::-1]) * 60, 1) * np.exp(-decay * time)
        wavering = time + vibrato * np.sin(35 * time) / 35
        for start in range(0, length, note_length):
            partials = random.choice(scale) * np.arange(1, 11)
            audible = timbre * (partials < SAMPLE_RATE / 2)
            note = (audible[:, None] * np.sin(2 * np.pi * np.outer(partials, wavering))).sum(axis=0)
            _add(audio, note * envelope, start)
    if random.random() < 0.5:
        drums = [room_noise(beat, random) * np.exp(-np.linspace(0, 12, beat)) for _ in range(3)]
        for start in range(0, length, beat):
            _add(audio, drums[random.integers(3)], start)
    return unit_level(audio)


def equalise(audio: NDArray[np.floating], decibels: NDArray[np.floating]) -> Samples:
    """Apply gains that are spread evenly, in octaves, from 30 Hz to 8 kHz."""
    size = 1 << len(audio).bit_length()
    octaves = np.log2(np.maximum(np.fft.rfftfreq(size, 1 / SAMPLE_RATE), 1))
    gain = np.interp(octaves, np.linspace(5, 13, len(decibels)), decibels)
    filtered = np.fft.irfft(np.fft.rfft(audio, size) * 10 ** (gain / 20))
    return np.asarray(filtered[: len(audio)], np.float32)


def _stretch(points: NDArray[np.floating], length: int) -> NDArray[np.floating]:
    places = np.linspace(0, len(points) - 1, length)
    return np.asarray(np.interp(places, np.arange(len(points)), points))


def _add(audio: Samples, part: NDArray[np.floating], start: int) -> None:
    audio[start : start + len(part)] += part[: len(audio) - start]


def unit_level(audio: NDArray[np.floating]) -> Samples:
    return np.asarray(audio / (audio.std() + 1e-9), np.float32)
