"""The kinds of clip that the phone model learns from, beyond the corpus as it was recorded."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from tingzhun.acoustic.alignment import Placed
from tingzhun.core.units import SAMPLE_RATE, SAMPLES_PER_FRAME, Samples, to_samples
from tingzhun.formats.manifest import Entry
from tingzhun.training.augmentation import augment
from tingzhun.training.corpus import LONGEST_SAMPLES, Clip, load_clip
from tingzhun.training.surroundings import Surroundings, reverberate

_CUT_STEP = to_samples(0.01)
_MAX_SYLLABLE_RATE = 8.5  # a second, pauses included; the phone model's frames hold 12.5


def augmented_clip(
    entry: Entry, others: Sequence[Entry], surroundings: Surroundings, random: Generator
) -> Clip | None:
    """Sometimes two recordings in a row, as real utterances run longer than the corpus's."""
    clip = load_clip(entry)
    second = (
        load_clip(others[int(random.integers(len(others)))]) if random.random() < 0.08 else None
    )
    if clip and second and len(clip.samples) + len(second.samples) < LONGEST_SAMPLES:
        clip = Clip(
            np.concatenate([clip.samples, second.samples]), [*clip.syllables, *second.syllables]
        )
    return clip and _augmented(clip, surroundings, random)


def short_clip(
    clip: Clip, placed: Sequence[Placed], surroundings: Surroundings, random: Generator
) -> Clip | None:
    """One to five syllables cut from a sentence, with a little margin or none."""
    syllables = [each for each in placed if each.token >= 0]
    length = int(random.choice([1, 1, 1, 2, 2, 3, 4, 5]))
    if len(syllables) != len(clip.syllables) or len(syllables) < length:
        return None
    latest = len(syllables) - length
    first = int(random.choice([0, latest, int(random.integers(latest + 1))]))
    stop = first + length
    start = _quiet_point(clip.samples, syllables[first].start)
    end = _quiet_point(clip.samples, syllables[stop].start) if stop < len(syllables) else None
    margins = random.integers(0, to_samples(0.3), 2) * (random.random() < 0.75)
    samples = np.pad(clip.samples[start:end], margins)
    if len(samples) < to_samples(0.15):
        return None
    cut = Clip(samples, clip.syllables[first:stop])
    return _augmented(cut, surroundings, random) if random.random() < 0.5 else cut


def speechless_clip(surroundings: Surroundings, random: Generator) -> Clip:
    sound = surroundings.noise(to_samples(0.3 + 7 * random.random() ** 2), random)
    if random.random() < 0.4:
        sound = reverberate(sound, surroundings.room(random))
    return Clip(sound, [])


def _augmented(clip: Clip, surroundings: Surroundings, random: Generator) -> Clip:
    rate = max(len(clip.syllables), 1) * SAMPLE_RATE / len(clip.samples)
    max_pace = max(_MAX_SYLLABLE_RATE / rate, 1)
    return Clip(augment(clip.samples, surroundings, random, max_pace), clip.syllables)


def _quiet_point(samples: Samples, frame: int) -> int:
    """The phone model marks a syllable a little after it begins, so look just before the mark."""
    end = (frame + 1) * SAMPLES_PER_FRAME
    starts = range(max(end - 4 * SAMPLES_PER_FRAME, 0), min(end, len(samples)), _CUT_STEP)
    return min(starts, key=lambda start: float(samples[start : start + 2 * _CUT_STEP].var()))
