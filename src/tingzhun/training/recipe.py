"""Training the phone model: from manifests to its weights."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator

from tingzhun.acoustic.alignment import align
from tingzhun.acoustic.posteriors import Posteriors
from tingzhun.acoustic.whisper.encoder import Encoder
from tingzhun.core.errors import FormatError
from tingzhun.formats.manifest import Entry
from tingzhun.runtime.cache import cache_root
from tingzhun.training.clips import augmented_clip, short_clip, speechless_clip
from tingzhun.training.corpus import Clip, Example, ExampleStore, load_clip, spread
from tingzhun.training.fitting import collate, fit
from tingzhun.training.network import Network
from tingzhun.training.surroundings import Surroundings

# For each recording in the manifests:
_SHORT_CLIPS = 0.2
_SPEECHLESS_CLIPS = 0.08


@dataclass(frozen=True)
class Recipe:
    epochs: int
    clean_copies: float
    augmented_copies: float
    surroundings: Surroundings
    seed: int


def train(corpora: Sequence[Sequence[Entry]], encoder: Encoder, recipe: Recipe) -> Network:
    """The encoder should have one thread: a clip for each core is faster than sharing one clip."""
    random = np.random.default_rng(recipe.seed)
    torch.manual_seed(recipe.seed)
    folder = cache_root() / f"training-{encoder.fingerprint}"
    store = ExampleStore(encoder, folder, min(os.cpu_count() or 1, 16), recipe.seed)
    clean: list[tuple[Entry, Example]] = []
    examples: list[Example] = []
    for entries in corpora:
        order = spread(entries, random)
        clean += _clean_examples(store, order[: round(recipe.clean_copies * len(order))])
        # From the other end, so that what the clean copy left out comes first.
        examples += _varied_examples(store, order[::-1], recipe)
    if not clean:
        raise FormatError("no recording has speech under 20 s with text in characters alone")
    examples += [example for _, example in clean]

    network = Network(examples[0].features().shape[1])
    fit(network, examples, 1, random)  # a draft, to find where syllables can be cut

    def cut(_: int, random: Generator) -> Clip | None:
        entry, example = clean[random.integers(len(clean))]
        with torch.no_grad():
            phones = Posteriors(network(*collate([example]))[0].exp().numpy())
        placed = align(phones, [[[syllable.sound]] for syllable in example.syllables])
        clip = load_clip(entry)
        return clip and short_clip(clip, placed, recipe.surroundings, random)

    examples += store.encode("short", round(_SHORT_CLIPS * sum(map(len, corpora))), cut).values()
    fit(network, examples, recipe.epochs, random)
    return network


def _clean_examples(store: ExampleStore, entries: Sequence[Entry]) -> list[tuple[Entry, Example]]:
    examples = store.encode("clean", len(entries), lambda index, _: load_clip(entries[index]))
    return [(entries[index], example) for index, example in examples.items()]


def _varied_examples(
    store: ExampleStore, entries: Sequence[Entry], recipe: Recipe
) -> list[Example]:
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
