"""The whole of `tingzhun train`: from a manifest to a folder that holds a phone model."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from safetensors.numpy import save

from tingzhun.acoustic.alignment import align
from tingzhun.acoustic.encoder import Encoder
from tingzhun.acoustic.posteriors import Posteriors
from tingzhun.core.errors import FormatError
from tingzhun.formats.manifest import Entry, read_manifest
from tingzhun.runtime.cache import cache_root
from tingzhun.runtime.checkpoint import Checkpoint
from tingzhun.training.clips import augmented_clip, short_clip, speechless_clip
from tingzhun.training.corpus import Clip, Example, ExampleStore, load_clip
from tingzhun.training.fitting import collate, fit
from tingzhun.training.network import Network

# For each recording in the manifest:
_SHORT_CLIPS = 0.25
_SPEECHLESS_CLIPS = 0.08


@dataclass(frozen=True)
class Recipe:
    epochs: int
    augmented_copies: float
    seed: int


def train(manifest: Path, whisper: Checkpoint, recipe: Recipe) -> bytes:
    """Return the weights as a safetensors file."""
    entries = read_manifest(manifest)
    random = np.random.default_rng(recipe.seed)
    torch.manual_seed(recipe.seed)
    store = example_store(whisper, recipe.seed)
    clean = store.encode("clean", len(entries), lambda index, _: load_clip(entries[index]))
    if not clean:
        raise FormatError(
            f"{manifest}: no recording has speech under 20 s with text in characters alone"
        )
    examples = [*clean.values(), *_varied_examples(store, entries, recipe)]

    network = Network(examples[0].features().shape[1])
    fit(network, list(clean.values()), 1, random)  # a draft, to find where syllables can be cut

    def cut(_: int, random: Generator) -> Clip | None:
        index = int(random.choice(list(clean)))
        clip, example = load_clip(entries[index]), clean[index]
        with torch.no_grad():
            phones = Posteriors(network(*collate([example]))[0].exp().numpy())
        placed = align(phones, [[[syllable.sound]] for syllable in example.syllables])
        return clip and short_clip(clip, placed, random)

    examples += store.encode("short", round(_SHORT_CLIPS * len(entries)), cut).values()
    fit(network, examples, recipe.epochs, random)
    return save(network.export())


def example_store(whisper: Checkpoint, seed: int) -> ExampleStore:
    # One thread for each clip keeps more cores busy than all threads on one clip.
    encoder = Encoder(whisper, threads=1)
    folder = cache_root() / f"training-{encoder.fingerprint}"
    return ExampleStore(encoder, folder, min(os.cpu_count() or 1, 16), seed)


def _varied_examples(
    store: ExampleStore, entries: Sequence[Entry], recipe: Recipe
) -> list[Example]:
    order = np.random.default_rng(recipe.seed).permutation(len(entries))
    augmented = store.encode(
        "augmented",
        round(recipe.augmented_copies * len(entries)),
        lambda index, random: augmented_clip(entries[order[index % len(entries)]], entries, random),
    )
    speechless = store.encode(
        "speechless",
        round(_SPEECHLESS_CLIPS * len(entries)),
        lambda _, random: speechless_clip(random),
    )
    return [*augmented.values(), *speechless.values()]
