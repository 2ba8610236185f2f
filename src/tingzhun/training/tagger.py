"""Training a tagger on text, over the masked LM's frozen states."""

import hashlib
import logging
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import save
from torch import nn
from tqdm import tqdm

from tingzhun.language.masked_lm import MaskedLM
from tingzhun.language.tagger import SIGNATURE
from tingzhun.runtime.cache import cached_folder

_BATCH = 48
_PART = 2000  # passages whose states are cached together

logger = logging.getLogger(__name__)


class Passage(NamedTuple):
    tokens: list[str]
    tags: list[int]  # one for each


class Example(NamedTuple):
    states: NDArray[np.float16]
    tags: list[int]


class Network(nn.Module):
    def __init__(self, width: int, hidden: int, tag_count: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, 2 * hidden)
        self.lstm = nn.LSTM(2 * hidden, hidden, batch_first=True, bidirectional=True)
        self.output = nn.Linear(2 * hidden, tag_count)
        self.dropout = nn.Dropout(0.2)

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        hidden, _ = self.lstm(self.dropout(nn.functional.gelu(self.project(states))))
        logits: torch.Tensor = self.output(self.dropout(hidden))
        return logits


def encode(passages: Sequence[Passage], masked_lm: MaskedLM) -> list[Example]:
    """Run the masked LM on them, or take its states from the cache."""
    examples = []
    for first in tqdm(range(0, len(passages), _PART), "Encoding"):
        part = passages[first : first + _PART]
        key = hashlib.sha256(f"{[each.tokens for each in part]} {masked_lm.signature}".encode())

        def fill(folder: Path, part: Sequence[Passage] = part) -> None:
            states = masked_lm.states([each.tokens for each in part])
            np.save(folder / "states.npy", np.concatenate(states, dtype=np.float16))

        folder = cached_folder(f"training-taggers/{key.hexdigest()[:16]}", fill)
        edges = np.cumsum([len(each.tokens) for each in part])[:-1]
        states = np.split(np.load(folder / "states.npy"), edges)
        examples += [Example(own, each.tags) for own, each in zip(states, part, strict=True)]
    return examples


def train_tagger(
    examples: Sequence[Example], masked_lm: MaskedLM, epochs: int, hidden: int = 128, seed: int = 0
) -> bytes:
    """Train a head, and return it as a safetensors file."""
    torch.manual_seed(seed)
    tag_count = 1 + max(max(each.tags) for each in examples)
    chance, network = random.Random(seed), Network(examples[0].states.shape[1], hidden, tag_count)
    rounds = [list(_batches(examples, chance)) for _ in range(epochs)]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 3e-3, sum(map(len, rounds)), pct_start=0.1
    )
    for epoch, batches in enumerate(rounds, 1):
        total = 0.0
        for batch in batches:
            states = torch.from_numpy(np.stack([each.states for each in batch])).float()
            tags = torch.tensor([each.tags for each in batch])
            loss = nn.functional.cross_entropy(network(states).transpose(1, 2), tags)
            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimiser.step()
            schedule.step()
            total += loss.item()
        logger.info("Epoch %d: loss %.4f", epoch, total / len(batches))
    tensors = {name: each.numpy().astype(np.float16) for name, each in network.state_dict().items()}
    return save(tensors | {SIGNATURE: masked_lm.signature})


def _batches(examples: Sequence[Example], chance: random.Random) -> Iterator[list[Example]]:
    """Yield batches of one length each, so that the LSTM needs no padding."""
    by_length: dict[int, list[Example]] = {}
    for example in chance.sample(examples, len(examples)):
        by_length.setdefault(len(example.tags), []).append(example)
    batches = [
        own[n : n + _BATCH] for own in by_length.values() for n in range(0, len(own), _BATCH)
    ]
    yield from chance.sample(batches, len(batches))
