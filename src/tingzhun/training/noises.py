"""Sounds that are not speech, synthesised: to mix into speech, and to teach silence."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from tingzhun.core.units import SAMPLE_RATE, Samples, to_samples


def any_noise(length: int, random: Generator) -> Samples:
    kinds = (room_noise, room_noise, music, music, hum, knocks)
    return kinds[random.integers(len(kinds))](length, random)


def room_noise(length: int, random: Generator) -> Samples:
    """Noise of a random colour, whose level drifts."""
    noise = equalise(random.standard_normal(length), np.cumsum(random.normal(-4, 6, 9)))
    drift = random.normal(0, random.uniform(0, 0.6), 3 + length // 6000)
    return unit_level(noise * np.exp(_stretch(drift, length)))


def hum(length: int, random: Generator) -> Samples:
    phase = 2 * np.pi * random.choice([50, 60, 100, 120]) * np.arange(length) / SAMPLE_RATE
    harmonics = sum(random.random() / n * np.sin(n * phase) for n in range(1, 12))
    return unit_level(harmonics + random.uniform(0, 0.1) * room_noise(length, random))


def knocks(length: int, random: Generator) -> Samples:
    """Clicks, thuds and breath-like bursts over a faint floor."""
    sound = 0.02 * room_noise(length, random)
    for start in random.integers(0, length, 1 + length // 12_000):
        burst = room_noise(to_samples(random.uniform(0.03, 0.6)), random)
        shapes = np.hanning(len(burst)), np.exp(-np.linspace(0, 8, len(burst)))
        _add(sound, burst * shapes[random.integers(2)] * random.random(), start)
    return unit_level(sound)


def music(length: int, random: Generator) -> Samples:
    """A few pitched voices on one beat, sometimes with drums."""
    sound = np.zeros(length, np.float32)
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
            _add(sound, note * envelope, start)
    if random.random() < 0.5:
        drums = [room_noise(beat, random) * np.exp(-np.linspace(0, 12, beat)) for _ in range(3)]
        for start in range(0, length, beat):
            _add(sound, drums[random.integers(3)], start)
    return unit_level(sound)


def equalise(sound: NDArray[np.floating], decibels: NDArray[np.floating]) -> Samples:
    """Apply gains that are spread evenly, in octaves, from 30 Hz to 8 kHz."""
    size = 1 << len(sound).bit_length()
    octaves = np.log2(np.maximum(np.fft.rfftfreq(size, 1 / SAMPLE_RATE), 1))
    gain = np.interp(octaves, np.linspace(5, 13, len(decibels)), decibels)
    filtered = np.fft.irfft(np.fft.rfft(sound, size) * 10 ** (gain / 20))
    return np.asarray(filtered[: len(sound)], np.float32)


def _stretch(points: NDArray[np.floating], length: int) -> NDArray[np.floating]:
    places = np.linspace(0, len(points) - 1, length)
    return np.asarray(np.interp(places, np.arange(len(points)), points))


def _add(sound: Samples, part: NDArray[np.floating], start: int) -> None:
    sound[start : start + len(part)] += part[: len(sound) - start]


def unit_level(sound: NDArray[np.floating]) -> Samples:
    return np.asarray(sound / (sound.std() + 1e-9), np.float32)
