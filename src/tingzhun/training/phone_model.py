"""Training the phone model with the CTC loss: from manifests to its weights."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from tingzhun.acoustic.alignment import align
from tingzhun.acoustic.phone_model import Posteriors
from tingzhun.acoustic.whisper.encoder import Encoder
from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message
from tingzhun.formats.tables.manifests import Entry
from tingzhun.language.syllables import BLANK
from tingzhun.runtime.cache import cache_root
from tingzhun.training.clips import (
    Clip,
    ClipStore,
    EncodedClip,
    augmented_clip,
    load_clip,
    short_clip,
    speechless_clip,
    spread,
)
from tingzhun.training.network import PhoneNetwork, descend
from tingzhun.training.surroundings import Surroundings

# For each recording in the manifests:
_SHORT_CLIPS = 0.2
_SPEECHLESS_CLIPS = 0.08

_BATCH_FRAMES = 1500
_FEATURE_DROPOUT = 0.15
_FRAME_DROPOUT = 0.04


@dataclass(frozen=True)
class Recipe:
    epochs: int
    clean_copies: float
    augmented_copies: float
    surroundings: Surroundings
    seed: int


def train_phone_model(
    corpora: Sequence[Sequence[Entry]], encoder: Encoder, recipe: Recipe
) -> PhoneNetwork:
    """Train it. Give the encoder one thread, since a clip for each core is the fastest."""
    random = np.random.default_rng(recipe.seed)
    torch.manual_seed(recipe.seed)
    folder = cache_root() / f"training-{encoder.fingerprint}"
    store = ClipStore(encoder, folder, min(os.cpu_count() or 1, 16), recipe.seed)
    clean: list[tuple[Entry, EncodedClip]] = []
    examples: list[EncodedClip] = []
    for entries in corpora:
        order = spread(entries, random)
        clean += _clean_examples(store, order[: round(recipe.clean_copies * len(order))])
        # From the other end, so that what the clean copy left out comes first.
        examples += _varied_examples(store, order[::-1], recipe)
    if not clean:
        raise FormatError(Message("nothing_to_train_on"))
    examples += [example for _, example in clean]

    network = PhoneNetwork(examples[0].features().shape[1])
    fit(network, examples, 1, random)  # a draft, to find where syllables can be cut

    def cut(_: int, random: Generator) -> Clip | None:
        entry, example = clean[random.integers(len(clean))]
        with torch.no_grad():
            phones = Posteriors(network(*collate([example]))[0].exp().numpy())
        placed = align(phones, [[[syllable.base]] for syllable in example.syllables])
        clip = load_clip(entry)
        return clip and short_clip(clip, placed, recipe.surroundings, random)

    examples += store.encode("short", round(_SHORT_CLIPS * sum(map(len, corpora))), cut).values()
    fit(network, examples, recipe.epochs, random)
    return network


def _clean_examples(store: ClipStore, entries: Sequence[Entry]) -> list[tuple[Entry, EncodedClip]]:
    examples = store.encode("clean", len(entries), lambda index, _: load_clip(entries[index]))
    return [(entries[index], example) for index, example in examples.items()]


def _varied_examples(
    store: ClipStore, entries: Sequence[Entry], recipe: Recipe
) -> list[EncodedClip]:
    augmented = store.encode(
        "augmented",
        round(recipe.augmented_copies * len(entries)),
        lambda index, random: augmented_clip(
            entries[index % len(entries)], entries, recipe.surroundings, random
        ),
    )
    speechless = store.encode(
        "speechless",
        round(_SPEECHLESS_CLIPS * len(entries)),
        lambda _, random: speechless_clip(recipe.surroundings, random),
    )
    return [*augmented.values(), *speechless.values()]


def fit(
    network: PhoneNetwork, examples: Sequence[EncodedClip], epochs: int, random: Generator
) -> None:
    batches = [batch for _ in range(epochs) for batch in _batches(examples, random)]
    descend(network, batches, lambda batch: _loss(network, batch))


def collate(batch: Sequence[EncodedClip]) -> tuple[Tensor, Tensor]:
    """Return the features as [batch, frame, feature], and a mask of the real frames."""
    features = [torch.from_numpy(np.array(example.features())) for example in batch]
    frames = torch.nn.utils.rnn.pad_sequence(features, batch_first=True).float()
    lengths = torch.tensor([example.frames for example in batch])
    return frames, (torch.arange(frames.shape[1]) < lengths[:, None])[..., None]


def _loss(network: PhoneNetwork, batch: Sequence[EncodedClip]) -> Tensor:
    frames, present = collate(batch)
    count, length, width = frames.shape
    frames *= functional.dropout(torch.ones(count, 1, width), _FEATURE_DROPOUT)
    frames *= torch.rand(count, length, 1) > _FRAME_DROPOUT
    labels = [[unit for syllable in each.syllables for unit in syllable.units] for each in batch]
    loss = functional.ctc_loss(
        network(frames, present).transpose(0, 1),
        torch.tensor([unit for units in labels for unit in units], dtype=torch.long),
        present.sum(dim=(1, 2)),
        torch.tensor([len(units) for units in labels]),
        blank=BLANK,
        reduction="sum",
        zero_infinity=True,
    )
    return loss / present.sum()


def _batches(examples: Sequence[EncodedClip], random: Generator) -> list[list[EncodedClip]]:
    """Batch examples of about one length, so that little time is spent on padding."""
    batches: list[list[EncodedClip]] = [[]]
    for example in sorted(examples, key=lambda each: each.frames * random.uniform(0.95, 1.05)):
        if batches[-1] and (len(batches[-1]) + 1) * example.frames > _BATCH_FRAMES:
            batches.append([])
        batches[-1].append(example)
    return [batches[index] for index in random.permutation(len(batches))]
