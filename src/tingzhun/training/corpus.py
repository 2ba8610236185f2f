"""A manifest's recordings as encoded examples, cached on disk."""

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

from tingzhun.acoustic.whisper.encoder import Encoder
from tingzhun.audio.decoding import decode
from tingzhun.audio.segments import find_segments
from tingzhun.core.units import Samples, to_samples
from tingzhun.formats.manifest import Entry
from tingzhun.language.script import to_script
from tingzhun.phonetics.readings import read
from tingzhun.phonetics.units import Syllable

LONGEST_SAMPLES = to_samples(20)


@dataclass(frozen=True)
class Clip:
    samples: Samples
    syllables: Sequence[Syllable]


@dataclass(frozen=True)
class Example:
    path: Path
    frames: int
    syllables: Sequence[Syllable]

    def features(self) -> NDArray[np.float16]:
        """[frame, feature]"""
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
    """None where the sounds cannot be labelled (digits, Latin letters) or there are too many."""
    text = to_script(entry.text, "simplified")
    labelled = [s for c, s in zip(text, read(text), strict=True) if c.isalnum()]
    syllables = [syllable for syllable in labelled if syllable]
    segments = list(find_segments(decode(entry.path)))
    if not segments or len(syllables) < len(labelled):
        return None
    samples = np.concatenate([segment.samples for segment in segments])
    return Clip(samples, syllables) if len(samples) <= LONGEST_SAMPLES else None


class ExampleStore:
    """Encoding is most of training's time, so a run that was stopped resumes from this cache."""

    def __init__(self, encoder: Encoder, folder: Path, workers: int, seed: int) -> None:
        self._encoder = encoder
        self._folder = folder
        self._workers = workers
        self._seed = seed
        folder.mkdir(parents=True, exist_ok=True)

    def encode(
        self, name: str, count: int, make: Callable[[int, Generator], Clip | None]
    ) -> dict[int, Example]:
        """Encode the clips that `make` gives for 0 to `count`, each from a seed of its own."""

        def encode_one(index: int) -> Example | None:
            clip = make(index, np.random.default_rng([self._seed, index, *name.encode()]))
            return self._example(clip) if clip else None

        with ThreadPoolExecutor(self._workers) as pool:
            examples = tqdm(pool.map(encode_one, range(count)), f"Encoding {name}", count)
            return {index: example for index, example in enumerate(examples) if example}

    def _example(self, clip: Clip) -> Example:
        path = self._folder / f"{hashlib.sha256(clip.samples.tobytes()).hexdigest()[:24]}.npy"
        if not path.exists():
            partial = path.with_suffix(f".{id(clip)}.npy")
            np.save(partial, self._encoder.encode(clip.samples).late.astype(np.float16))
            partial.replace(path)
        return Example(path, len(np.load(path, mmap_mode="r")), clip.syllables)
