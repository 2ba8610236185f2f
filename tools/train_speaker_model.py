"""Train the speaker model, and write it to src/tingzhun/acoustic/shipped_speaker_model.

    pip install -e ".[train]"
    python tools/train_speaker_model.py MANIFEST

The manifest needs a `speaker` column. Encoded clips are kept in the cache, at 700 MB an hour.
"""

import argparse
import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from safetensors.numpy import save
from scipy.linalg import eigh
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from tingzhun.acoustic.encoder import Encoder
from tingzhun.acoustic.speaker_model import SHIPPED, voice_frames
from tingzhun.audio.decoding import decode
from tingzhun.audio.segments import find_segments
from tingzhun.core.options import WHISPER
from tingzhun.core.units import Samples, to_samples
from tingzhun.formats.manifest import Entry, read_manifest
from tingzhun.formats.output_folder import write_whole
from tingzhun.runtime.cache import cached_folder
from tingzhun.runtime.checkpoint import WEIGHTS_FILE, Checkpoint
from tingzhun.training.augmentation import change_speed, reverberate, telephone
from tingzhun.training.fitting import descend
from tingzhun.training.network import HIDDEN_WIDTH, Trunk
from tingzhun.training.noises import any_noise, equalise, room_noise

# Each speed makes a new speaker of an old one. The high ones stand in for the women it lacks.
SPEEDS = (1.0, 0.9, 1.1, 1.21, 1.33)
LONGEST = to_samples(7)
WIDTH = 96
BATCH = 96
CROP_FRAMES = (20, 60)
MARGIN, SHARPNESS = 0.15, 24

Clip = tuple[np.ndarray, int]  # [frame, feature], and the speaker's number


class SpeakerNetwork(Trunk):
    def __init__(self, frame_width: int) -> None:
        super().__init__(frame_width, blocks=2, dropout=0.1)
        self.prints = nn.Linear(HIDDEN_WIDTH, WIDTH)

    def pooled(self, frames: Tensor) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            return self.hidden(frames).float().mean(dim=1)


def in_a_room(speech: Samples, random: Generator) -> Samples:
    """A new microphone and room for each clip, so that neither can stand for the speaker."""
    speech = equalise(speech, random.normal(0, 3, 9))
    if random.random() < 0.75:
        speech = reverberate(speech, random.uniform(0.15, 0.8), random.uniform(-4, 10), random)
    if random.random() < 0.8:
        noise = (room_noise if random.random() < 0.8 else any_noise)(len(speech), random)
        speech = speech + noise * speech.std() / 10 ** random.uniform(0.4, 1.4)
    return (telephone(speech) if random.random() < 0.05 else speech).astype(np.float32)


def encoded(entries: Sequence[Entry], speed: float, encoder: Encoder) -> dict[int, np.ndarray]:
    def fill(folder: Path) -> None:
        random = np.random.default_rng(round(speed * 100))
        for index, entry in enumerate(tqdm(entries, f"Encoding at {speed}", mininterval=10)):
            if parts := [each.samples for each in find_segments(decode(entry.path))]:
                speech = change_speed(np.concatenate(parts), speed)
                first = random.integers(max(len(speech) - LONGEST, 0) + 1)
                early = encoder.begin(in_a_room(speech[first : first + LONGEST], random))
                np.save(folder / f"{index}.npy", voice_frames(early).astype(np.float16))

    key = hashlib.sha256(f"{encoder.fingerprint} {speed} {entries}".encode()).hexdigest()[:16]
    folder = cached_folder(f"training-speakers/{key}", fill)
    return {int(path.stem): np.load(path) for path in sorted(folder.iterdir())}


def crops(clips: Sequence[Clip], random: Generator) -> tuple[Tensor, Tensor]:
    length = random.integers(*CROP_FRAMES)
    parts = [
        frames[
            (random.integers(max(len(frames) - length, 0) + 1) + np.arange(length)) % len(frames)
        ]
        for frames, _ in clips
    ]
    return torch.from_numpy(np.stack(parts)).float(), torch.tensor([label for _, label in clips])


def train(clips: Sequence[Clip], steps: int, random: Generator) -> SpeakerNetwork:
    network = SpeakerNetwork(clips[0][0].shape[1])
    counts = np.bincount([label for _, label in clips])
    voices = nn.Linear(WIDTH, len(counts), bias=False)
    odds = np.array([counts[label] ** -0.5 for _, label in clips])  # some read far more than others

    def loss(batch: np.ndarray) -> Tensor:
        frames, labels = crops([clips[index] for index in batch], random)
        frames *= functional.dropout(torch.ones(len(frames), 1, frames.shape[2]), 0.1)
        prints = functional.normalize(network.prints(network.pooled(frames)))
        cosines = prints @ functional.normalize(voices.weight).T
        handicap = MARGIN * functional.one_hot(labels, len(counts))
        return functional.cross_entropy(SHARPNESS * (cosines - handicap), labels)

    batches = random.choice(len(clips), (steps, BATCH), p=odds / odds.sum())
    descend(nn.ModuleList([network, voices]), list(batches), loss)
    whiten(network, clips, random)
    return network


@torch.no_grad()
def whiten(network: SpeakerNetwork, clips: Sequence[Clip], random: Generator) -> None:
    """Fit the last layer again as a discriminant, so that a voice varies alike every way."""
    parts = [crops(clips[n : n + BATCH], random) for n in [*range(0, len(clips), BATCH)] * 3]
    pooled = np.concatenate([network.pooled(frames).numpy() for frames, _ in parts]).astype(float)
    labels = np.concatenate([labels.numpy() for _, labels in parts])
    _, labels = np.unique(labels, return_inverse=True)
    centres = np.array([pooled[labels == n].mean(axis=0) for n in range(labels.max() + 1)])
    within = np.cov((pooled - centres[labels]).T)
    within += 0.02 * np.trace(within) / len(within) * np.eye(len(within))
    axes = eigh(np.cov(centres.T), within)[1][:, : -WIDTH - 1 : -1]
    network.prints.weight[:] = torch.from_numpy(axes.T.copy())
    network.prints.bias[:] = torch.from_numpy(-centres.mean(axis=0) @ axes)


def load_clips(manifest: Path) -> list[Clip]:
    entries = read_manifest(manifest)
    encoder = Encoder(Checkpoint(WHISPER), threads=torch.get_num_threads())
    numbers: dict[tuple[str, float], int] = {}
    return [
        (frames, numbers.setdefault((entries[index].speaker, speed), len(numbers)))
        for speed in SPEEDS
        for index, frames in encoded(entries, speed, encoder).items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--steps", type=int, default=5000)
    parser.add_argument("--output-dir", type=Path, default=SHIPPED)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    network = train(load_clips(arguments.manifest), arguments.steps, np.random.default_rng(0))
    write_whole(arguments.output_dir / WEIGHTS_FILE, save(network.export()))


if __name__ == "__main__":
    main()
