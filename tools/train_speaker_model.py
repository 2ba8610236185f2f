"""Train the speaker model of one Whisper, and write it into src/tingzhun/acoustic/shipped.

    pip install -e ".[train]"
    python tools/train_speaker_model.py MANIFEST turbo|small --sounds SOUNDS

The manifest needs a `speaker` column. The encoded clips, 2 GB on turbo, are kept in the cache.
"""

import argparse
import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from scipy.linalg import eigh
from scipy.ndimage import binary_closing
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from tingzhun.acoustic.heads import SHIPPED, dump_head
from tingzhun.acoustic.whisper.encoder import Encoder, open_whisper
from tingzhun.audio.decoding import decode
from tingzhun.audio.segments import find_segments
from tingzhun.core.options import WHISPERS
from tingzhun.core.units import SAMPLES_PER_FRAME, Samples, to_samples
from tingzhun.formats.manifest import Entry, read_manifest
from tingzhun.formats.output_folder import write_whole
from tingzhun.runtime.cache import cached_folder
from tingzhun.runtime.checkpoint import WEIGHTS_FILE
from tingzhun.training.augmentation import change_speed, change_tempo, record
from tingzhun.training.fitting import descend
from tingzhun.training.network import HIDDEN_WIDTH, Trunk
from tingzhun.training.surroundings import Surroundings, looped

# Each speed makes a new voice of an old one, behind the same microphone. The high ones stand in
# for the women that the corpus lacks.
SPEEDS = (1.0, 0.89, 1.11, 1.23, 1.36)
CLIPS_A_VOICE = 8
MIXTURES = 2000
CLIP_FRAMES, MIN_CROP_FRAMES = 60, 20
WIDTH = 96
BATCH, MIXTURE_BATCH = 80, 16
MARGIN, SHARPNESS = 0.15, 24
OVERLAP_WEIGHT = 4


class Clips(NamedTuple):
    """Each clip has a room, a noise and a microphone of its own, so none can stand for a voice."""

    single: np.ndarray  # [clip, frame, feature]
    voices: np.ndarray  # [clip]
    mixed: np.ndarray  # [clip, frame, feature]: two voices in turn, or at once
    overlaps: np.ndarray  # [clip, frame]


class SpeakerNetwork(Trunk):
    def __init__(self, frame_width: int) -> None:
        super().__init__(frame_width, blocks=2, dropout=0.1)
        self.prints = nn.Linear(HIDDEN_WIDTH, WIDTH)
        self.overlap = nn.Linear(HIDDEN_WIDTH, 1)


def speech_by_speaker(entries: Sequence[Entry]) -> list[Samples]:
    parts, margin = defaultdict(list), to_samples(0.2)
    for entry in entries:
        if len(parts[entry.speaker]) < CLIPS_A_VOICE:
            segments = find_segments(decode(entry.path))
            parts[entry.speaker] += [
                each.samples[margin:-margin] / each.samples.std() for each in segments
            ]
    return [np.concatenate(own) for own in parts.values() if own]


def excerpt(speech: Samples, speed: float, random: Generator) -> Samples:
    """Return a clip at the voice's pitch and a random pace."""
    length, pace = CLIP_FRAMES * SAMPLES_PER_FRAME, random.uniform(0.95, 1.5)
    sound = change_speed(looped(speech, round(1.05 * pace * length), random), speed)
    return np.resize(change_tempo(sound, pace / speed), length)


def mixture(speech: Sequence[Samples], random: Generator) -> tuple[Samples, np.ndarray]:
    """Return one voice giving way to another, and the frames in which both are heard."""
    pair = random.choice(len(speech), 2, replace=False)
    sounds = np.array([excerpt(speech[n], random.choice(SPEEDS), random) for n in pair])
    sounds = sounds.reshape(2, CLIP_FRAMES, SAMPLES_PER_FRAME)
    middle, reach = random.integers(10, CLIP_FRAMES - 10), random.integers(-4, 28)
    sounds[0, middle + reach :] = sounds[1, : max(middle - reach, 0)] = 0
    are_heard = [binary_closing(each.std(axis=1) > 0.25, np.ones(5)) for each in sounds]
    sounds[1] *= 10 ** (random.normal(0, 3.5) / 20)
    return sounds.sum(axis=0).ravel(), are_heard[0] & are_heard[1]


def load_clips(manifest: Path, sounds: Path, encoder: Encoder) -> Clips:
    def fill(folder: Path) -> None:
        speech, surroundings = speech_by_speaker(read_manifest(manifest)), Surroundings.load(sounds)
        random = np.random.default_rng(0)

        def encode(sound: Samples, seed: int) -> np.ndarray:
            recorded = record(sound, surroundings, np.random.default_rng(seed))
            return encoder.encode_early(recorded).astype(np.float16)

        def encode_all(clips: Iterator[Samples] | Sequence[Samples], count: int) -> np.ndarray:
            with ThreadPoolExecutor(torch.get_num_threads()) as pool:
                encoded = pool.map(encode, clips, random.integers(1 << 62, size=count))
                return np.array(list(tqdm(encoded, "Encoding", count, mininterval=10)))

        voices = list(product(speech, SPEEDS))
        labels = np.repeat(np.arange(len(voices)), CLIPS_A_VOICE)
        single = encode_all((excerpt(*voices[n], random) for n in labels), len(labels))
        mixed, overlaps = zip(*(mixture(speech, random) for _ in range(MIXTURES)), strict=True)
        clips = Clips(single, labels, encode_all(mixed, MIXTURES), np.array(overlaps))
        for name, array in clips._asdict().items():
            np.save(folder / f"{name}.npy", array)

    key = hashlib.sha256(f"{encoder.fingerprint} {sounds}".encode() + manifest.read_bytes())
    folder = cached_folder(f"training-speakers/{key.hexdigest()[:16]}", fill)
    return Clips(*(np.load(folder / f"{name}.npy", mmap_mode="r") for name in Clips._fields))


def crops(clips: np.ndarray, chosen: np.ndarray, random: Generator) -> Tensor:
    length = random.integers(MIN_CROP_FRAMES, CLIP_FRAMES)
    starts = random.integers(CLIP_FRAMES - length + 1, size=len(chosen))
    parts = [clips[n, start : start + length] for n, start in zip(chosen, starts, strict=True)]
    return torch.from_numpy(np.stack(parts)).float()


def train(clips: Clips, steps: int, random: Generator) -> SpeakerNetwork:
    network = SpeakerNetwork(clips.single.shape[2])
    voices = nn.Linear(WIDTH, clips.voices.max() + 1, bias=False)

    def hidden(frames: Tensor) -> Tensor:
        kept = functional.dropout(torch.ones(len(frames), 1, frames.shape[2]), 0.1)
        return network.hidden(frames * kept)

    def loss(batch: np.ndarray) -> Tensor:
        single = hidden(crops(clips.single, batch, random))
        labels = torch.tensor(clips.voices[batch])
        prints = functional.normalize(network.prints(single.mean(dim=1)))
        cosines = prints @ functional.normalize(voices.weight).T
        handicap = MARGIN * functional.one_hot(labels, len(voices.weight))
        chosen = random.integers(len(clips.mixed), size=MIXTURE_BATCH)
        mixed = hidden(torch.tensor(clips.mixed[chosen]).float())
        overlap_loss = functional.binary_cross_entropy_with_logits(
            network.overlap(mixed)[..., 0], torch.tensor(clips.overlaps[chosen]).float()
        )
        overlap_loss += functional.softplus(network.overlap(single)).mean()
        voice_loss = functional.cross_entropy(SHARPNESS * (cosines - handicap), labels)
        return voice_loss + OVERLAP_WEIGHT * overlap_loss

    batches = random.integers(len(clips.single), size=(steps, BATCH))
    descend(nn.ModuleList([network, voices]), list(batches), loss)
    whiten(network, clips, random)
    return network


@torch.no_grad()
def whiten(network: SpeakerNetwork, clips: Clips, random: Generator) -> None:
    """Fit the last layer again as a discriminant, so that a voice varies alike every way."""
    batches = np.array_split(np.arange(len(clips.single)), len(clips.single) // BATCH)
    means = [network.hidden(crops(clips.single, each, random)).mean(dim=1) for each in batches]
    pooled = torch.cat(means).double().numpy().reshape(-1, CLIPS_A_VOICE, HIDDEN_WIDTH)
    centres = pooled.mean(axis=1)
    within = np.cov((pooled - centres[:, None]).reshape(-1, HIDDEN_WIDTH).T)
    within += 0.02 * np.trace(within) / len(within) * np.eye(len(within))
    axes = eigh(np.cov(centres.T), within)[1][:, : -WIDTH - 1 : -1]
    network.prints.weight[:] = torch.from_numpy(axes.T.copy())
    network.prints.bias[:] = torch.from_numpy(-centres.mean(axis=0) @ axes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifest", type=Path)
    parser.add_argument("whisper", choices=WHISPERS)
    parser.add_argument("--sounds", type=Path, required=True, help="recorded rooms and noise")
    parser.add_argument("--steps", type=int, default=2000)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    encoder = Encoder(open_whisper(arguments.whisper), threads=1)
    clips = load_clips(arguments.manifest, arguments.sounds, encoder)
    network = train(clips, arguments.steps, np.random.default_rng(0))
    path = SHIPPED / arguments.whisper / "speaker_model" / WEIGHTS_FILE
    write_whole(path, dump_head(network.export(), encoder))


if __name__ == "__main__":
    main()
