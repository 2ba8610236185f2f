"""The kinds of clip that the phone model learns from, beyond the corpus as it was recorded."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from tingzhun.acoustic.alignment import Placed
from tingzhun.core.units import SAMPLES_PER_FRAME, Samples, to_samples
from tingzhun.formats.manifest import Entry
from tingzhun.training.augmentation import augment, reverberate
from tingzhun.training.corpus import LONGEST_SAMPLES, Clip, load_clip
from tingzhun.training.noises import any_noise

_CUT_STEP = to_samples(0.01)


def augmented_clip(entry: Entry, others: Sequence[Entry], random: Generator) -> Clip | None:
    """Sometimes two recordings in a row, as real utterances run longer than the corpus's."""
    clip = load_clip(entry)
    second = (
        load_clip(others[int(random.integers(len(others)))]) if random.random() < 0.08 else None
    )
    if clip and second and len(clip.samples) + len(second.samples) < LONGEST_SAMPLES:
        clip = Clip(
            np.concatenate([clip.samples, second.samples]), [*clip.syllables, *second.syllables]
        )
    return clip and Clip(augment(clip.samples, random), clip.syllables)


def short_clip(clip: Clip, placed: Sequence[Placed], random: Generator) -> Clip | None:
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
    return Clip(
        augment(samples, random) if random.random() < 0.5 else samples, clip.syllables[first:stop]
    )


def speechless_clip(random: Generator) -> Clip:
    sound = any_noise(to_samples(0.3 + 9 * random.random() ** 2), random)
    if random.random() < 0.4:
        sound = reverberate(sound, random.uniform(0.2, 1.5), random.uniform(-6, 6), random)
    return Clip(sound, [])


def _quiet_point(samples: Samples, frame: int) -> int:
    """The phone model marks a syllable a little after it begins, so look just before the mark."""
    end = (frame + 1) * SAMPLES_PER_FRAME
    starts = range(max(end - 4 * SAMPLES_PER_FRAME, 0), min(end, len(samples)), _CUT_STEP)
    return min(starts, key=lambda start: float(samples[start : start + 2 * _CUT_STEP].var()))
