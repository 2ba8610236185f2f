"""Training the speaker model, with every voice in many rooms and microphones."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.linalg import eigh
from scipy.ndimage import binary_closing
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from tingzhun.acoustic.speaker_model import EMBEDDING_LAYER
from tingzhun.acoustic.whisper.encoder import Encoder
from tingzhun.audio.decoding import decode
from tingzhun.audio.segmentation import find_segments
from tingzhun.core.units import SAMPLES_PER_FRAME, Samples, to_samples
from tingzhun.formats.tables.manifests import Entry, read_manifest
from tingzhun.runtime.cache import cached_folder
from tingzhun.training.augmentation import change_speed, change_tempo, record
from tingzhun.training.network import HIDDEN_WIDTH, Trunk, descend
from tingzhun.training.surroundings import Surroundings, looped

# Each speed makes a new voice of an old one, behind the same microphone. The high ones stand in
# for the women that the corpus lacks.
_SPEEDS = (1.0, 0.89, 1.11, 1.23, 1.36)
_CLIPS_A_VOICE = 8
_MIXTURES = 2000
_CLIP_FRAMES, _MIN_CROP_FRAMES = 60, 20
_WIDTH = 96
_BATCH, _MIXTURE_BATCH = 80, 16
_MARGIN, _SHARPNESS = 0.15, 24
_OVERLAP_WEIGHT = 4


class SpeakerClips(NamedTuple):
    """Each clip has a room, a noise and a microphone of its own, so none can stand for a voice."""

    single: NDArray[Any]  # [clip, frame, feature]
    voices: NDArray[Any]  # [clip]
    mixed: NDArray[Any]  # [clip, frame, feature]: two voices in turn, or at once
    overlaps: NDArray[Any]  # [clip, frame]


class SpeakerNetwork(Trunk):
    def __init__(self, frame_width: int) -> None:
        super().__init__(frame_width, blocks=2, dropout=0.1)
        self.embeddings = nn.Linear(HIDDEN_WIDTH, _WIDTH)
        self.overlap = nn.Linear(HIDDEN_WIDTH, 1)

    def _kept(self) -> dict[str, Tensor]:
        return {n.replace("embeddings", EMBEDDING_LAYER): t for n, t in self.state_dict().items()}


def _speech_by_speaker(entries: Sequence[Entry]) -> list[Samples]:
    parts: dict[str, list[Samples]] = defaultdict(list)
    margin = to_samples(0.2)
    for entry in entries:
        if len(parts[entry.speaker]) < _CLIPS_A_VOICE:
            segments = find_segments(decode(entry.path))
            parts[entry.speaker] += [
                each.samples[margin:-margin] / each.samples.std() for each in segments
            ]
    return [np.concatenate(own) for own in parts.values() if own]


def _excerpt(speech: Samples, speed: float, random: Generator) -> Samples:
    """Return a clip at the voice's pitch and a random pace."""
    length, pace = _CLIP_FRAMES * SAMPLES_PER_FRAME, random.uniform(0.95, 1.5)
    audio = change_speed(looped(speech, round(1.05 * pace * length), random), speed)
    return np.resize(change_tempo(audio, pace / speed), length)


def _mixture(speech: Sequence[Samples], random: Generator) -> tuple[Samples, NDArray[Any]]:
    """Return one voice giving way to another, and the frames in which both are heard."""
    pair = random.choice(len(speech), 2, replace=False)
    sounds = np.array([_excerpt(speech[n], random.choice(_SPEEDS), random) for n in pair])
    sounds = sounds.reshape(2, _CLIP_FRAMES, SAMPLES_PER_FRAME)
    middle, reach = random.integers(10, _CLIP_FRAMES - 10), random.integers(-4, 28)
    sounds[0, middle + reach :] = sounds[1, : max(middle - reach, 0)] = 0
    are_heard = [binary_closing(each.std(axis=1) > 0.25, np.ones(5)) for each in sounds]
    sounds[1] *= 10 ** (random.normal(0, 3.5) / 20)
    return sounds.sum(axis=0).ravel(), are_heard[0] & are_heard[1]


def load_speaker_clips(manifest: Path, sounds: Path, encoder: Encoder) -> SpeakerClips:
    def fill(folder: Path) -> None:
        speech, surroundings = (
            _speech_by_speaker(read_manifest(manifest)),
            Surroundings.load(sounds),
        )
        random = np.random.default_rng(0)

        def encode(audio: Samples, seed: int) -> NDArray[Any]:
            recorded = record(audio, surroundings, np.random.default_rng(seed))
            return encoder.encode_early(recorded).astype(np.float16)

        def encode_all(clips: Iterator[Samples] | Sequence[Samples], count: int) -> NDArray[Any]:
            with ThreadPoolExecutor(torch.get_num_threads()) as pool:
                encoded = pool.map(encode, clips, random.integers(1 << 62, size=count))
                return np.array(list(tqdm(encoded, "Encoding", count, mininterval=10)))

        voices = list(product(speech, _SPEEDS))
        labels = np.repeat(np.arange(len(voices)), _CLIPS_A_VOICE)
        single = encode_all((_excerpt(*voices[n], random) for n in labels), len(labels))
        mixed, overlaps = zip(*(_mixture(speech, random) for _ in range(_MIXTURES)), strict=True)
        clips = SpeakerClips(single, labels, encode_all(mixed, _MIXTURES), np.array(overlaps))
        for name, array in clips._asdict().items():
            np.save(folder / f"{name}.npy", array)

    key = hashlib.sha256(f"{encoder.fingerprint} {sounds}".encode() + manifest.read_bytes())
    folder = cached_folder(f"training-speakers/{key.hexdigest()[:16]}", fill)
    return SpeakerClips(
        *(np.load(folder / f"{name}.npy", mmap_mode="r") for name in SpeakerClips._fields)
    )


def _crops(clips: NDArray[Any], chosen: NDArray[Any], random: Generator) -> Tensor:
    length = random.integers(_MIN_CROP_FRAMES, _CLIP_FRAMES)
    starts = random.integers(_CLIP_FRAMES - length + 1, size=len(chosen))
    parts = [clips[n, start : start + length] for n, start in zip(chosen, starts, strict=True)]
    return torch.from_numpy(np.stack(parts)).float()


def train_speaker_model(clips: SpeakerClips, steps: int, random: Generator) -> SpeakerNetwork:
    network = SpeakerNetwork(clips.single.shape[2])
    voices = nn.Linear(_WIDTH, clips.voices.max() + 1, bias=False)

    def hidden(frames: Tensor) -> Tensor:
        kept = functional.dropout(torch.ones(len(frames), 1, frames.shape[2]), 0.1)
        return network.hidden(frames * kept)

    def loss(batch: NDArray[Any]) -> Tensor:
        single = hidden(_crops(clips.single, batch, random))
        labels = torch.tensor(clips.voices[batch])
        embeddings = functional.normalize(network.embeddings(single.mean(dim=1)))
        cosines = embeddings @ functional.normalize(voices.weight).T
        handicap = _MARGIN * functional.one_hot(labels, len(voices.weight))
        chosen = random.integers(len(clips.mixed), size=_MIXTURE_BATCH)
        mixed = hidden(torch.tensor(clips.mixed[chosen]).float())
        overlap_loss = functional.binary_cross_entropy_with_logits(
            network.overlap(mixed)[..., 0], torch.tensor(clips.overlaps[chosen]).float()
        )
        overlap_loss += functional.softplus(network.overlap(single)).mean()
        voice_loss = functional.cross_entropy(_SHARPNESS * (cosines - handicap), labels)
        return voice_loss + _OVERLAP_WEIGHT * overlap_loss

    batches = random.integers(len(clips.single), size=(steps, _BATCH))
    descend(nn.ModuleList([network, voices]), list(batches), loss)
    _whiten(network, clips, random)
    return network


@torch.no_grad()
def _whiten(network: SpeakerNetwork, clips: SpeakerClips, random: Generator) -> None:
    """Fit the last layer again as a discriminant, so that a voice varies alike every way."""
    batches = np.array_split(np.arange(len(clips.single)), len(clips.single) // _BATCH)
    means = [network.hidden(_crops(clips.single, each, random)).mean(dim=1) for each in batches]
    pooled = torch.cat(means).double().numpy().reshape(-1, _CLIPS_A_VOICE, HIDDEN_WIDTH)
    centres = pooled.mean(axis=1)
    within = np.cov((pooled - centres[:, None]).reshape(-1, HIDDEN_WIDTH).T)
    within += 0.02 * np.trace(within) / len(within) * np.eye(len(within))
    axes = eigh(np.cov(centres.T), within)[1][:, : -_WIDTH - 1 : -1]
    network.embeddings.weight[:] = torch.from_numpy(axes.T.copy())
    network.embeddings.bias[:] = torch.from_numpy(-centres.mean(axis=0) @ axes)
