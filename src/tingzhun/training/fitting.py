"""Fitting the network to examples with the CTC loss."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from tingzhun.phonetics.units import BLANK
from tingzhun.training.corpus import Example
from tingzhun.training.network import Network

_BATCH_FRAMES = 1500
_LEARNING_RATE = 2e-3
_WEIGHT_DECAY = 0.1
_FEATURE_DROPOUT = 0.15
_FRAME_DROPOUT = 0.04

Batch = TypeVar("Batch")


def fit(network: Network, examples: Sequence[Example], epochs: int, random: Generator) -> None:
    batches = [batch for _ in range(epochs) for batch in _batches(examples, random)]
    descend(network, batches, lambda batch: _loss(network, batch))


def descend(
    network: torch.nn.Module, batches: Sequence[Batch], loss_of: Callable[[Batch], Tensor]
) -> None:
    optimiser = torch.optim.AdamW(
        network.parameters(), _LEARNING_RATE, (0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=True
    )
    network.train()
    progress = tqdm(batches, "Training", mininterval=2)
    recent_loss = 0.0
    for step, batch in enumerate(progress):
        share = float(np.interp((step + 0.5) / len(batches), [0, 0.04, 0.3, 1], [0, 1, 1, 0]))
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * share
        loss = loss_of(batch)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        recent_loss += (loss.item() - recent_loss) / min(step + 1, 100)
        progress.set_postfix(loss=f"{recent_loss:.3f}", refresh=False)
    network.eval()


def collate(batch: Sequence[Example]) -> tuple[Tensor, Tensor]:
    """Return the features as [batch, frame, feature], and a mask of the real frames."""
    features = [torch.from_numpy(np.array(example.features())) for example in batch]
    frames = torch.nn.utils.rnn.pad_sequence(features, batch_first=True).float()
    lengths = torch.tensor([example.frames for example in batch])
    return frames, (torch.arange(frames.shape[1]) < lengths[:, None])[..., None]


def _loss(network: Network, batch: Sequence[Example]) -> Tensor:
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


def _batches(examples: Sequence[Example], random: Generator) -> list[list[Example]]:
    """Examples of about one length go together, so that little time is spent on padding."""
    batches: list[list[Example]] = [[]]
    for example in sorted(examples, key=lambda each: each.frames * random.uniform(0.95, 1.05)):
        if batches[-1] and (len(batches[-1]) + 1) * example.frames > _BATCH_FRAMES:
            batches.append([])
        batches[-1].append(example)
    return [batches[index] for index in random.permutation(len(batches))]
