"""Heads are the small networks that read a frozen encoder. Each fits only its own encoder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save

from tingzhun.core.options import WHISPERS
from tingzhun.core.units import Floats
from tingzhun.runtime.checkpoint import Checkpoint
from tingzhun.runtime.graph import Graph
from tingzhun.runtime.session import Session

SHIPPED = Path(__file__).with_name("shipped")

_SIGNATURE = "encoder_signature"
_WHISPER = "whisper"
_MIN_CORRELATION = 0.8  # between signatures; rounding costs 0.02, and another model has about 0


class EncoderIdentity(Protocol):
    """What a head needs to know of the encoder that it reads."""

    name: str
    width: int
    signature: Floats  # some of its states for a fixed sentence


class Head:
    """The hidden layers of a phone or speaker model."""

    def __init__(self, folder: Path, threads: int = 0) -> None:
        self.checkpoint = Checkpoint(folder)
        # By its content, so that a cache that cannot be written serves any installation.
        graph = self.checkpoint.converted("head-1", convert_head, self.checkpoint.digest)
        self._session = Session(graph / "head.onnx", threads)

    def hidden(self, features: Floats) -> Floats:
        """Map features [frame, feature] to hidden frames [frame, 256]."""
        return np.asarray(self._session.run(frames=features[None])[0][0])


def dump_head(tensors: Mapping[str, NDArray[np.float16]], encoder: EncoderIdentity) -> bytes:
    """Return a safetensors file that also says which encoder the head was trained on."""
    signature = encoder.signature.astype(np.float16)
    folder = Path(encoder.name)
    name = str(folder.resolve()) if folder.is_dir() else encoder.name
    return save({**tensors, _SIGNATURE: signature}, {_WHISPER: name})


def trained_on(folder: Path) -> str:
    """Return the name of a head's Whisper. A head that states none was trained on small."""
    checkpoint = Checkpoint(folder)
    with checkpoint.expecting_kind():
        return checkpoint.metadata.get(_WHISPER, WHISPERS["small"])


def fits_encoder(folder: Path, encoder: EncoderIdentity) -> bool:
    """Judge by what the encoder computes, so that a copy under another name or path fits too."""
    checkpoint = Checkpoint(folder)
    with checkpoint.expecting_kind():
        if _SIGNATURE not in checkpoint.tensor_files:
            return checkpoint.tensor("project.weight").shape[1] in (
                encoder.width,
                2 * encoder.width,
            )
        correlation = np.corrcoef(checkpoint.tensor(_SIGNATURE).ravel(), encoder.signature.ravel())
    return bool(correlation[0, 1] >= _MIN_CORRELATION)


def shipped_head(kind: str, encoder: EncoderIdentity) -> Path | None:
    """Return the folder of the shipped `phone_model` or `speaker_model` that fits, if any does."""
    folders = (SHIPPED / size / kind for size in WHISPERS)
    return next((folder for folder in folders if fits_encoder(folder, encoder)), None)


def convert_head(checkpoint: Checkpoint, folder: Path) -> None:
    """Write a head's ONNX graph.

    In: `frames` [1, frame, feature]. Out: hidden frames [1, frame, 256].
    """
    graph = Graph(folder / "head.onnx")
    blocks = sum(name.startswith("blocks.") for name in checkpoint.tensor_files) // 2

    def convolve(frames: str, name: str) -> str:
        weight, bias = checkpoint.layer(name)
        channels = graph.op("Transpose", frames, perm=[0, 2, 1])
        convolved = graph.op("Conv", channels, weight, bias, pads=[weight.shape[2] // 2] * 2)
        return graph.op("Transpose", convolved, perm=[0, 2, 1])

    hidden = convolve(graph.input("frames", np.float32, 3), "project")
    for index in range(blocks):
        normed = graph.layer_norm(hidden, *checkpoint.layer(f"norms.{index}"))
        hidden = graph.op("Add", hidden, graph.gelu(convolve(normed, f"blocks.{index}")))
    graph.save(graph.layer_norm(hidden, *checkpoint.layer(f"norms.{blocks}")))
