"""Making clean read speech sound like other voices, rooms and lines."""

import numpy as np
from numpy.random import Generator

from tingzhun.core.units import SAMPLE_RATE, Samples, to_samples
from tingzhun.training.surroundings import Surroundings, equalise, reverberate, with_noise

_HERTZ = np.geomspace(32, SAMPLE_RATE / 2, 128)  # where `equalise` applies as many gains


def augment(
    speech: Samples, surroundings: Surroundings, random: Generator, max_pace: float = 1.6
) -> Samples:
    """Change the voice and its pace, to at most `max_pace` times its own, and record it anew."""
    # Skewed upwards, because the corpus is nearly all men who read slowly.
    speed = min(random.uniform(0.92, 1.28), max_pace) if random.random() < 0.8 else 1
    speech = change_speed(speech, speed)
    if random.random() < 0.7:
        pace = random.uniform(1.5, 2.6) if random.random() < 0.25 else random.uniform(0.9, 1.5)
        # People talk in bursts, so each part gets a tempo of its own.
        tempos = np.minimum(pace * random.uniform(0.8, 1.2, 1 + len(speech) // 24_000), max_pace)
        parts = zip(np.array_split(speech, len(tempos)), tempos / speed**0.5, strict=True)
        speech = np.concatenate([change_tempo(part, tempo) for part, tempo in parts])
    if random.random() < 0.15:
        speech = np.pad(speech, random.integers(0, to_samples(1.0), 2))
    return record(speech, surroundings, random)


def record(speech: Samples, surroundings: Surroundings, random: Generator) -> Samples:
    """Play speech in a random room and noise, through a random microphone and line."""
    if random.random() < 0.55:
        speech = reverberate(speech, surroundings.room(random))
    if random.random() < 0.65:
        speech = with_noise(speech, surroundings.noise(len(speech), random), random.uniform(3, 25))
    speech = telephone(speech) if random.random() < 0.1 else microphone(speech, random)
    if random.random() < 0.07:
        limit = np.abs(speech).max() * random.uniform(0.05, 0.4)
        speech = np.clip(speech, -limit, limit)
    return speech


def microphone(audio: Samples, random: Generator) -> Samples:
    """Apply a random tone colour, with random limits at both ends of the band."""
    colour = sum(
        np.interp(np.linspace(0, 1, len(_HERTZ)), np.linspace(0, 1, n), random.normal(0, spread, n))
        for n, spread in ((9, 4), (25, 1.5))
    )
    below = np.log2(random.uniform(30, 250) / _HERTZ).clip(min=0)
    above = np.log2(_HERTZ / random.uniform(4000, 12_000)).clip(min=0)
    return equalise(audio, colour - 12 * below - 80 * above)


def change_speed(audio: Samples, factor: float) -> Samples:
    """Play faster, which raises pitch and formants too."""
    size = 1 << len(audio).bit_length()
    resampled = np.fft.irfft(np.fft.rfft(audio, size), round(size / factor / 256) * 256)
    return resampled[: len(audio) * len(resampled) // size].astype(np.float32)


def change_tempo(audio: Samples, factor: float) -> Samples:
    """Speak faster at the same pitch, by overlapping windows where their waveforms agree."""
    hop, slack = to_samples(0.015), to_samples(0.006)
    window = np.hanning(2 * hop + 1)[:-1]
    source = np.pad(audio, (slack, 6 * hop))
    result = np.zeros(round(len(audio) / factor) + 2 * hop, np.float32)
    taken = slack
    for start in range(0, len(result) - 2 * hop, hop):
        due = round(start * factor)
        choices = source[due : due + 2 * (hop + slack)]
        taken = due + int(np.correlate(choices, source[taken + hop : taken + 3 * hop]).argmax())
        result[start : start + 2 * hop] += source[taken : taken + 2 * hop] * window
    return result[: -2 * hop]


def telephone(audio: Samples) -> Samples:
    """Keep 300 to 3,400 Hz, at the resolution of 8-bit μ-law."""
    passband = np.where((_HERTZ > 300) & (_HERTZ < 3400), 0.0, -60.0)
    narrow = equalise(audio, passband)
    narrow /= np.abs(narrow).max() + 1e-9
    codes = np.rint(np.log1p(255 * np.abs(narrow)) / np.log(256) * 127)
    return equalise(np.sign(narrow) * (256 ** (codes / 127) - 1) / 255, passband)
