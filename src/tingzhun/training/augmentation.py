"""Making clean read speech sound like other voices, rooms and lines."""

import numpy as np
from numpy.random import Generator

from tingzhun.core.units import SAMPLE_RATE, Samples, to_samples
from tingzhun.training.noises import any_noise, equalise


def augment(speech: Samples, random: Generator) -> Samples:
    # Skewed upwards, because the corpus is nearly all men who read slowly.
    if random.random() < 0.8:
        speech = change_speed(speech, random.uniform(0.92, 1.25))
    if random.random() < 0.5:
        speech = change_tempo(speech, random.uniform(0.85, 1.4))
    speech = equalise(speech, random.normal(0, 4, 9))
    level = speech.std()
    if random.random() < 0.15:
        speech = np.pad(speech, random.integers(0, to_samples(1.5), 2))
    if random.random() < 0.4:
        speech = reverberate(speech, random.uniform(0.15, 0.9), random.uniform(-4, 10), random)
    if random.random() < 0.6:
        speech = speech + any_noise(len(speech), random) * level / 10 ** random.uniform(0.2, 1.3)
    if random.random() < 0.15:
        speech = telephone(speech)
    if random.random() < 0.07:
        limit = np.abs(speech).max() * random.uniform(0.05, 0.4)
        speech = np.clip(speech, -limit, limit)
    return speech.astype(np.float32)


def change_speed(sound: Samples, factor: float) -> Samples:
    """Play faster, which raises pitch and formants too."""
    size = 1 << len(sound).bit_length()
    resampled = np.fft.irfft(np.fft.rfft(sound, size), round(size / factor / 256) * 256)
    return resampled[: len(sound) * len(resampled) // size].astype(np.float32)


def change_tempo(sound: Samples, factor: float) -> Samples:
    """Speak faster at the same pitch, by overlapping windows where their waveforms agree."""
    hop, slack = to_samples(0.015), to_samples(0.006)
    window = np.hanning(2 * hop + 1)[:-1]
    source = np.pad(sound, (slack, 6 * hop))
    result = np.zeros(round(len(sound) / factor) + 2 * hop, np.float32)
    taken = slack
    for start in range(0, len(result) - 2 * hop, hop):
        due = round(start * factor)
        choices = source[due : due + 2 * (hop + slack)]
        taken = due + int(np.correlate(choices, source[taken + hop : taken + 3 * hop]).argmax())
        result[start : start + 2 * hop] += source[taken : taken + 2 * hop] * window
    return result


def reverberate(sound: Samples, rt60: float, direct_decibels: float, random: Generator) -> Samples:
    length = to_samples(rt60)
    response = random.standard_normal(length) * np.logspace(0, -3, length)
    response[0] = np.linalg.norm(response) * 10 ** (direct_decibels / 20)
    size = 1 << (len(sound) + length).bit_length()
    spectrum = np.fft.rfft(sound, size) * np.fft.rfft(response / np.linalg.norm(response), size)
    return np.fft.irfft(spectrum)[: len(sound)].astype(np.float32)


def telephone(sound: Samples) -> Samples:
    """300 to 3,400 Hz, at the resolution of 8-bit μ-law."""
    hertz = np.geomspace(32, SAMPLE_RATE / 2, 128)
    passband = np.where((hertz > 300) & (hertz < 3400), 0.0, -60.0)
    narrow = equalise(sound, passband)
    narrow /= np.abs(narrow).max() + 1e-9
    codes = np.rint(np.log1p(255 * np.abs(narrow)) / np.log(256) * 127)
    return equalise(np.sign(narrow) * (256 ** (codes / 127) - 1) / 255, passband)
