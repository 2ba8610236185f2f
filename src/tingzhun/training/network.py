"""The heads in PyTorch. `acoustic/heads.py` runs the same weights without it."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from tingzhun.language.syllables import FINALS, FIRST_FINAL, TONES, UNIT_COUNT

HIDDEN_WIDTH = 256
_KERNEL = 5
# Halves the time of training. Emulated, it would multiply it.
_HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
_LEARNING_RATE = 2e-3
_WEIGHT_DECAY = 0.1
Batch = TypeVar("Batch")


class Trunk(nn.Module):
    def __init__(self, frame_width: int, blocks: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        # Convolutions of width 1 stand in for linear layers, being twice as fast on a CPU.
        self.project = nn.Conv1d(frame_width, HIDDEN_WIDTH, 1)
        self.norms = nn.ModuleList(nn.LayerNorm(HIDDEN_WIDTH) for _ in range(blocks + 1))
        self.blocks = nn.ModuleList(
            nn.Conv1d(HIDDEN_WIDTH, HIDDEN_WIDTH, _KERNEL, padding=_KERNEL // 2)
            for _ in range(blocks)
        )

    def hidden(self, frames: Tensor, present: Tensor | int = 1) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16, enabled=self.training and _HAS_BFLOAT16):
            hidden = _convolve(self.project, frames).float()
            for norm, block in zip(self.norms, self.blocks, strict=False):
                dropped = functional.dropout(norm(hidden), self.dropout, self.training)
                hidden = hidden + functional.gelu(_convolve(block, dropped * present))
        return functional.dropout(self.norms[-1](hidden), self.dropout, self.training)

    def export(self) -> dict[str, NDArray[np.float16]]:
        return {name: t.detach().half().contiguous().numpy() for name, t in self._kept().items()}

    def _kept(self) -> dict[str, Tensor]:
        return self.state_dict()


class PhoneNetwork(Trunk):
    def __init__(self, feature_width: int, blocks: int = 3, dropout: float = 0.15) -> None:
        super().__init__(feature_width, blocks, dropout)
        self.units = nn.Linear(HIDDEN_WIDTH, UNIT_COUNT)
        # Shared across tones and across finals, so that rare pairs borrow from common ones.
        self.finals = nn.Parameter(torch.zeros(len(FINALS), 1, HIDDEN_WIDTH))
        self.tones = nn.Parameter(torch.zeros(1, TONES, HIDDEN_WIDTH))

    def forward(self, frames: Tensor, present: Tensor) -> Tensor:
        """Map [batch, frame, feature] and a mask of [batch, frame, 1] to log posteriors."""
        hidden = self.hidden(frames, present)
        return functional.linear(hidden, self._output_weight(), self.units.bias).log_softmax(-1)

    def _kept(self) -> dict[str, Tensor]:
        tensors = self.state_dict() | {"units.weight": self._output_weight()}
        del tensors["finals"], tensors["tones"]
        return tensors

    def _output_weight(self) -> Tensor:
        shared = (self.finals + self.tones).reshape(-1, HIDDEN_WIDTH)
        return self.units.weight + functional.pad(shared, (0, 0, FIRST_FINAL, 0))


def _convolve(layer: nn.Module, frames: Tensor) -> Tensor:
    """Convolve the frames as a picture one pixel high, channels last, which needs no copy."""
    assert isinstance(layer, nn.Conv1d)
    picture = frames[:, None].permute(0, 3, 1, 2)
    padding = (0, layer.kernel_size[0] // 2)
    return functional.conv2d(picture, layer.weight[:, :, None], layer.bias, padding=padding)[
        :, :, 0
    ].mT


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
