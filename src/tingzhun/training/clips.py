"""The phone model's training clips, and the cache of their encodings."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from tqdm import tqdm

from tingzhun.acoustic.alignment import Placed
from tingzhun.acoustic.whisper.encoder import Encoder
from tingzhun.audio.decoding import decode
from tingzhun.audio.segmentation import find_segments
from tingzhun.core.units import SAMPLE_RATE, SAMPLES_PER_FRAME, Samples, to_samples
from tingzhun.formats.tables.manifests import Entry
from tingzhun.language.pinyin import read
from tingzhun.language.syllables import Syllable
from tingzhun.language.tokens import to_script
from tingzhun.training.augmentation import augment
from tingzhun.training.surroundings import Surroundings, reverberate

MAX_CLIP_SAMPLES = to_samples(20)

_CUT_STEP = to_samples(0.01)
_MAX_SYLLABLE_RATE = 8.5  # a second, pauses included; the phone model's frames hold 12.5


@dataclass(frozen=True)
class Clip:
    samples: Samples
    syllables: Sequence[Syllable]


@dataclass(frozen=True)
class EncodedClip:
    path: Path
    frames: int
    syllables: Sequence[Syllable]

    def features(self) -> NDArray[np.float16]:
        """Load its features as [frame, feature]."""
        features: NDArray[np.float16] = np.load(self.path, mmap_mode="r")
        return features


def spread(entries: Sequence[Entry], random: Generator) -> list[Entry]:
    """Shuffle them so that each speaker comes in turn, and none stands for the whole corpus."""
    turns: Counter[str] = Counter()
    ranked: list[tuple[int, int, Entry]] = []
    for index in random.permutation(len(entries)):
        turns[entries[index].speaker] += 1
        ranked.append((turns[entries[index].speaker], len(ranked), entries[index]))
    return [entry for *_, entry in sorted(ranked)]


def load_clip(entry: Entry) -> Clip | None:
    """Load and label a recording. Return None if it has digits or letters, or is too long."""
    text = to_script(entry.text, "simplified")
    labelled = [s for c, s in zip(text, read(text), strict=True) if c.isalnum()]
    syllables = [syllable for syllable in labelled if syllable]
    segments = list(find_segments(decode(entry.path)))
    if not segments or len(syllables) < len(labelled):
        return None
    samples = np.concatenate([segment.samples for segment in segments])
    return Clip(samples, syllables) if len(samples) <= MAX_CLIP_SAMPLES else None


class ClipStore:
    """Encodes clips into a cache, from which a run that was stopped resumes."""

    def __init__(self, encoder: Encoder, folder: Path, workers: int, seed: int) -> None:
        self._encoder = encoder
        self._folder = folder
        self._workers = workers
        self._seed = seed
        folder.mkdir(parents=True, exist_ok=True)

    def encode(
        self, name: str, count: int, make: Callable[[int, Generator], Clip | None]
    ) -> dict[int, EncodedClip]:
        """Encode the clips that `make` gives for 0 to `count`, each from a seed of its own."""

        def encode_one(index: int) -> EncodedClip | None:
            clip = make(index, np.random.default_rng([self._seed, index, *name.encode()]))
            return self._example(clip) if clip else None

        with ThreadPoolExecutor(self._workers) as pool:
            examples = tqdm(pool.map(encode_one, range(count)), f"Encoding {name}", count)
            return {index: example for index, example in enumerate(examples) if example}

    def _example(self, clip: Clip) -> EncodedClip:
        path = self._folder / f"{hashlib.sha256(clip.samples.tobytes()).hexdigest()[:24]}.npy"
        if not path.exists():
            partial = path.with_suffix(f".{id(clip)}.npy")
            np.save(partial, self._encoder.encode(clip.samples).late.astype(np.float16))
            partial.replace(path)
        return EncodedClip(path, len(np.load(path, mmap_mode="r")), clip.syllables)


def augmented_clip(
    entry: Entry, others: Sequence[Entry], surroundings: Surroundings, random: Generator
) -> Clip | None:
    """Augment a recording, or sometimes two in a row, since real utterances run longer."""
    clip = load_clip(entry)
    second = (
        load_clip(others[int(random.integers(len(others)))]) if random.random() < 0.08 else None
    )
    if clip and second and len(clip.samples) + len(second.samples) < MAX_CLIP_SAMPLES:
        clip = Clip(
            np.concatenate([clip.samples, second.samples]), [*clip.syllables, *second.syllables]
        )
    return clip and _augmented(clip, surroundings, random)


def short_clip(
    clip: Clip, placed: Sequence[Placed], surroundings: Surroundings, random: Generator
) -> Clip | None:
    """Cut one to five syllables from a sentence, with a little margin or none."""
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
    audio = surroundings.noise(to_samples(0.3 + 7 * random.random() ** 2), random)
    if random.random() < 0.4:
        audio = reverberate(audio, surroundings.room(random))
    return Clip(audio, [])


def _augmented(clip: Clip, surroundings: Surroundings, random: Generator) -> Clip:
    rate = max(len(clip.syllables), 1) * SAMPLE_RATE / len(clip.samples)
    max_pace = max(_MAX_SYLLABLE_RATE / rate, 1)
    return Clip(augment(clip.samples, surroundings, random, max_pace), clip.syllables)


def _quiet_point(samples: Samples, frame: int) -> int:
    """Find the quietest sample just before a frame, since a syllable's mark comes late."""
    end = (frame + 1) * SAMPLES_PER_FRAME
    starts = range(max(end - 4 * SAMPLES_PER_FRAME, 0), min(end, len(samples)), _CUT_STEP)
    return min(starts, key=lambda start: float(samples[start : start + 2 * _CUT_STEP].var()))
