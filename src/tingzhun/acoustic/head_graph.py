"""A head's hidden layers as an ONNX graph. Its twin is `training/network.py`."""

from pathlib import Path

import numpy as np

from tingzhun.runtime.checkpoint import Checkpoint
from tingzhun.runtime.graph import Graph


def convert_head(checkpoint: Checkpoint, folder: Path) -> None:
    """In: `frames` [1, frame, feature]. Out: hidden frames [1, frame, 256]."""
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
