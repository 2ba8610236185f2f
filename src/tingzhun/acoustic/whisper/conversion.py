"""Converting Whisper's checkpoint to 8-bit ONNX graphs."""

import json
from pathlib import Path

import numpy as np

from tingzhun.acoustic.whisper.encoder_graphs import BLOCK_LAYERS
from tingzhun.acoustic.whisper.vocabulary import choose_vocabulary
from tingzhun.core.messages import Message
from tingzhun.core.units import Floats
from tingzhun.runtime.checkpoint import Checkpoint
from tingzhun.runtime.graph import Graph

HEAD_DEPTH = 64
_TOP_TOKENS = 48


class _Layers:
    """Whisper's building blocks, by their names in the checkpoint."""

    def __init__(self, checkpoint: Checkpoint, half: str, path: Path) -> None:
        config = checkpoint.json("config.json")
        self.graph = Graph(path)
        self.width: int = config["d_model"]
        self.count: int = config[f"{half}_layers"]
        self._checkpoint = checkpoint
        self._prefix = f"model.{half}"

    def tensor(self, name: str) -> Floats:
        return self._checkpoint.tensor(f"{self._prefix}.{name}")

    def parameters(self, name: str) -> tuple[Floats, Floats]:
        weight = self.tensor(f"{name}.weight")
        if name.endswith("k_proj"):
            return weight, np.zeros(len(weight), np.float32)
        scale = np.float32(HEAD_DEPTH**-0.5 if name.endswith("q_proj") else 1)
        return weight * scale, self.tensor(f"{name}.bias") * scale

    def norm(self, rows: str, name: str) -> str:
        return self.graph.layer_norm(rows, *self.parameters(name))

    def project(self, rows: str, *names: str) -> list[str]:
        """Compute several projections of the same rows, as one product."""
        weights, biases = zip(*map(self.parameters, names), strict=True)
        joined = self.graph.linear(rows, np.concatenate(weights), np.concatenate(biases))
        return self.graph.ops("Split", len(names), joined, axis=1) if len(names) > 1 else [joined]

    def head_shape(self, batch: str | list[int]) -> str:
        rest = [-1, self.width // HEAD_DEPTH, HEAD_DEPTH]
        return self.graph.op("Concat", batch, rest, axis=0)

    def own_heads(self, rows: str, layer: str, shape: str) -> tuple[str, str, str]:
        normed = self.norm(rows, f"{layer}.self_attn_layer_norm")
        queries, keys, values = self.project(
            normed, *(f"{layer}.self_attn.{x}_proj" for x in "qkv")
        )
        heads = self.graph.heads
        return heads(queries, shape), heads(keys, shape, transposed=True), heads(values, shape)

    def add_attention(self, rows: str, name: str, heads: tuple[str, str, str], bias: str) -> str:
        mixed = self.graph.attention(*heads, bias, self.width)
        return self.graph.op("Add", rows, *self.project(mixed, f"{name}.out_proj"))

    def add_feed_forward(self, rows: str, layer: str) -> str:
        [wide] = self.project(self.norm(rows, f"{layer}.final_layer_norm"), f"{layer}.fc1")
        return self.graph.op("Add", rows, *self.project(self.graph.gelu(wide), f"{layer}.fc2"))


def write_encoder_graphs(checkpoint: Checkpoint, folder: Path) -> None:
    config = checkpoint.json("config.json")
    if config.get("model_type") != "whisper":
        raise ValueError(Message("not_whisper"))
    shape = {"width": "d_model", "layers": "encoder_layers", "bands": "num_mel_bins"}
    (folder / "shape.json").write_text(json.dumps({k: config[v] for k, v in shape.items()}))
    _write_front(_Layers(checkpoint, "encoder", folder / "front.onnx"))
    for first in range(0, config["encoder_layers"], BLOCK_LAYERS):
        _write_block(_Layers(checkpoint, "encoder", folder / f"block{first}.onnx"), first)


def _write_front(layers: _Layers) -> None:
    """Write the convolutions' graph.

    In: `mel` [1, band, hop] and the wanted `positions`. Out: their states [state, width].
    """
    graph = layers.graph
    signal = graph.input("mel", np.float32, 3)
    for name, stride in (("conv1", 1), ("conv2", 2)):
        convolved = graph.op(
            "Conv", signal, *layers.parameters(name), pads=[1, 1], strides=[stride]
        )
        signal = graph.gelu(convolved)
    convolved = graph.op("Transpose", graph.op("Squeeze", signal, [0]), perm=[1, 0])
    positions = graph.input("positions", np.int64, 1)
    embedded = graph.op("Gather", layers.tensor("embed_positions.weight"), positions)
    graph.save(graph.op("Add", graph.op("Gather", convolved, positions), embedded))


def _write_block(layers: _Layers, first: int) -> None:
    """Write the graph of a block of layers.

    In: `states` [state, width], and the padding's `keys`, `values` and `bias` for these layers.
    Out: the next states, then each layer's own keys and values.
    """
    graph = layers.graph
    rows = graph.input("states", np.float32, 2)
    padding = [graph.input(name, np.float32, 4) for name in ("keys", "values", "bias")]
    # The utterance's own states follow the padding's, with a bias of 0.
    zeros = graph.op("Concat", [0] * 7, graph.op("Shape", rows, end=1), axis=0)
    shape, own = layers.head_shape([1]), []
    for index in range(first, min(first + BLOCK_LAYERS, layers.count)):
        layer = f"layers.{index}"
        more_keys, more_values, bias = (graph.op("Gather", x, [index - first]) for x in padding)
        queries, keys, values = layers.own_heads(rows, layer, shape)
        own += [keys, values]
        keys = graph.op("Concat", more_keys, keys, axis=3)
        values = graph.op("Concat", more_values, values, axis=2)
        bias = graph.op("Pad", bias, zeros)
        rows = layers.add_attention(rows, f"{layer}.self_attn", (queries, keys, values), bias)
        rows = layers.add_feed_forward(rows, layer)
    is_last = first + BLOCK_LAYERS >= layers.count
    graph.save(layers.norm(rows, "layer_norm") if is_last else rows, *own)


def cross_attention_keys(checkpoint: Checkpoint) -> Floats:
    """Return the projection [key, width] from the encoder's states to all the decoder's keys."""
    layers = range(checkpoint.json("config.json")["decoder_layers"])
    names = (f"model.decoder.layers.{index}.encoder_attn.k_proj.weight" for index in layers)
    return np.concatenate(list(map(checkpoint.tensor, names)))


def convert_decoder(checkpoint: Checkpoint, folder: Path) -> None:
    vocabulary, tokens = choose_vocabulary(checkpoint)
    vocabulary.save(folder)
    _convert_memory(checkpoint, folder)
    layers = _Layers(checkpoint, "decoder", folder / "step.onnx")
    embeddings = layers.tensor("embed_tokens.weight")[tokens]
    np.save(folder / "embeddings.npy", embeddings.astype(np.float16))
    np.save(folder / "positions.npy", layers.tensor("embed_positions.weight"))
    _convert_step(layers, embeddings[: vocabulary.rare])
    whole = Graph(folder / "whole_vocabulary.onnx")
    whole.save(*_best_tokens(whole, whole.input("rows", np.float32, 2), embeddings))


def _convert_memory(checkpoint: Checkpoint, folder: Path) -> None:
    """Write the graph of the cross-attention's memory.

    In: `states` [batch × state, width] and `batch`. Out: each layer's keys and values.
    """
    layers = _Layers(checkpoint, "decoder", folder / "memory.onnx")
    graph = layers.graph
    states = graph.input("states", np.float32, 2)
    shape = layers.head_shape(graph.input("batch", np.int64, 1))
    memory = []
    for index in range(layers.count):
        name = f"layers.{index}.encoder_attn"
        keys, values = layers.project(states, f"{name}.k_proj", f"{name}.v_proj")
        memory += [graph.heads(keys, shape, transposed=True), graph.heads(values, shape)]
    graph.save(*memory)


def _convert_step(layers: _Layers, embeddings: Floats) -> None:
    """Write the graph of one decoding step.

    In: embedded `rows` [batch × new, width], which attend as `own_bias` and `memory_bias` allow.
    Out: the best log probabilities and common tokens after the `wanted` rows, those rows' last
    states, then the longer `past`.
    """
    graph = layers.graph
    rows = graph.input("rows", np.float32, 2)
    shape = layers.head_shape(graph.input("batch", np.int64, 1))
    own_bias, memory_bias = (graph.input(f"{x}_bias", np.float32, 4) for x in ("own", "memory"))
    past = []
    for index in range(layers.count):
        layer = f"layers.{index}"
        old_keys, old_values, memory_keys, memory_values = (
            graph.input(f"{kind}{2 * index + half}", np.float32, 4)
            for kind in ("past", "memory")
            for half in (0, 1)
        )
        queries, keys, values = layers.own_heads(rows, layer, shape)
        keys = graph.op("Concat", old_keys, keys, axis=3)
        values = graph.op("Concat", old_values, values, axis=2)
        past += [keys, values]
        rows = layers.add_attention(rows, f"{layer}.self_attn", (queries, keys, values), own_bias)
        normed = layers.norm(rows, f"{layer}.encoder_attn_layer_norm")
        [queries] = layers.project(normed, f"{layer}.encoder_attn.q_proj")
        heads = graph.heads(queries, shape), memory_keys, memory_values
        rows = layers.add_attention(rows, f"{layer}.encoder_attn", heads, memory_bias)
        rows = layers.add_feed_forward(rows, layer)
    wanted = graph.op("Gather", rows, graph.input("wanted", np.int64, 1))
    normed = layers.norm(wanted, "layer_norm")
    graph.save(*_best_tokens(graph, normed, embeddings), normed, *past)


def _best_tokens(graph: Graph, rows: str, embeddings: Floats) -> list[str]:
    scores = graph.op("LogSoftmax", graph.linear(rows, embeddings), axis=-1)
    return graph.ops("TopK", 2, scores, [_TOP_TOKENS])
