"""The masked language model: what fits a blank in a sentence."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from pathlib import Path

import numpy as np

from tingzhun.core.units import Floats, Ints
from tingzhun.language.tokens import is_han
from tingzhun.runtime.checkpoint import Checkpoint
from tingzhun.runtime.graph import Graph
from tingzhun.runtime.session import Session

# What stands at one place in a sentence: tokens with their shares, which add up to 1.
Blend = Mapping[str, float]
MASK: Blend = {"[MASK]": 1.0}

_MAX_ROWS = 512  # in one call, to bound its memory
_STATE_LAYERS = 5  # whose mean is a token's state; the last layer is not among them


class MaskedLM:
    def __init__(self, bert: Checkpoint, threads: int = 0) -> None:
        folder = bert.converted("bert-2", convert_bert)
        self._session = Session(folder / "bert.onnx", threads)
        self._embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        vocabulary = json.loads((folder / "vocabulary.json").read_bytes())
        self._numbers: dict[str, int] = {
            token: number for number, token in enumerate(vocabulary["tokens"])
        }
        self._numbers["幺"] = self._numbers["一"]  # said for 1, but hardly ever written
        self._predicted: int = vocabulary["predicted"]
        self.unknown = self._numbers["[UNK]"]
        self._preceding: list[Blend] = []

    def after(self, tokens: Sequence[str]) -> "MaskedLM":
        """Return one whose predictions follow that text."""
        twin = copy(self)
        twin._preceding = [{token: 1} for token in tokens]
        return twin

    def numbers(self, tokens: Iterable[str]) -> Ints:
        """Return the indices of characters and marks in a prediction."""
        numbers = np.array([self._numbers.get(token, self.unknown) for token in tokens], np.int32)
        return np.where(numbers < self._predicted, numbers, np.int32(self.unknown))

    def predict(self, sentence: Sequence[Blend], passes: Sequence[Sequence[int]]) -> list[Floats]:
        """Mask each pass's places together, and return log probabilities [place, token]."""
        rows, offset = self._rows([*self._preceding, *sentence]), len(self._preceding) + 1
        predictions: list[Floats] = []
        step = max(_MAX_ROWS // len(rows), 1)
        for group in (passes[first : first + step] for first in range(0, len(passes), step)):
            batch = np.tile(rows, (len(group), 1))
            wanted = [
                n * len(rows) + place + offset for n, places in enumerate(group) for place in places
            ]
            batch[wanted] = self._embed(MASK)
            scores, _ = self._session.run(
                rows=batch.reshape(len(group), len(rows), -1), wanted=np.array(wanted)
            )
            predictions += np.split(
                scores, np.cumsum([len(places) for places in group[:-1]], dtype=int)
            )
        return predictions

    def states(self, sentences: Sequence[Sequence[str]]) -> list[Floats]:
        """Return each sentence's hidden states, as [token, width]."""
        by_length, found = defaultdict(list), dict[int, Floats]()
        for number, tokens in enumerate(sentences):
            by_length[len(tokens) + 2].append(number)
        for length, numbers in by_length.items():
            step = max(_MAX_ROWS // length, 1)
            for group in (numbers[first : first + step] for first in range(0, len(numbers), step)):
                rows = np.array([self._rows([{t: 1} for t in sentences[n]]) for n in group])
                _, states = self._session.run(rows=rows, wanted=np.zeros(1, np.int64))
                found.update(zip(group, states.reshape(rows.shape)[:, 1:-1], strict=True))
        return [found[number] for number in range(len(sentences))]

    @property
    def signature(self) -> Floats:
        """One word's embedding, by which a head knows the weights that it was trained on."""
        return self._embed({"的": 1})

    def _rows(self, sentence: Sequence[Blend]) -> Floats:
        return np.array([self._embed(blend) for blend in ({"[CLS]": 1}, *sentence, {"[SEP]": 1})])

    def _embed(self, blend: Blend) -> Floats:
        numbers = [
            self._numbers.get(t) or self._numbers.get(t.lower(), self.unknown) for t in blend
        ]
        shares = np.array(list(blend.values()), np.float32)
        embedded: Floats = (self._embeddings[numbers] * shares[:, None]).sum(axis=0)
        return embedded


def convert_bert(checkpoint: Checkpoint, folder: Path) -> None:
    """Write BERT's 8-bit graph.

    In: word embeddings `rows` [batch, place, width] and the `wanted` rows, counted flat. Out: log
    probabilities [wanted, token] over characters and marks, which lead the vocabulary; and
    the states of all rows.
    """
    config = checkpoint.json("config.json")
    width, head_count = config["hidden_size"], config["num_attention_heads"]
    graph = Graph(folder / "bert.onnx")

    # The hub's file keeps TensorFlow's names, and a copy saved by transformers does not.
    original = "bert.embeddings.LayerNorm.gamma" in checkpoint.tensor_files
    norm_parts = ("gamma", "beta") if original else ("weight", "bias")

    def norm(rows: str, name: str) -> str:
        gain, bias = (checkpoint.tensor(f"{name}.LayerNorm.{part}") for part in norm_parts)
        return graph.layer_norm(rows, gain, bias, config["layer_norm_eps"])

    def add_dense(rows: str, values: str, name: str) -> str:
        return norm(
            graph.op("Add", rows, graph.linear(values, *checkpoint.layer(f"{name}.dense"))), name
        )

    words = graph.input("rows", np.float32, 3)
    places = checkpoint.tensor("bert.embeddings.position_embeddings.weight")
    places += checkpoint.tensor("bert.embeddings.token_type_embeddings.weight")[0]
    used = graph.op("Slice", places, [0], graph.op("Shape", words, start=1, end=2))
    rows = norm(graph.op("Reshape", graph.op("Add", words, used), [-1, width]), "bert.embeddings")
    shape = graph.op("Concat", graph.op("Shape", words, end=2), [head_count, -1], axis=0)
    inputs = []  # of each layer
    for index in range(config["num_hidden_layers"]):
        inputs.append(rows)
        layer = f"bert.encoder.layer.{index}"
        parts = [checkpoint.layer(f"{layer}.attention.self.{x}") for x in ("query", "key", "value")]
        for tensor in parts[0]:
            tensor *= (width / head_count) ** -0.5
        joined = graph.linear(rows, *map(np.concatenate, zip(*parts, strict=True)))
        queries, keys, values = graph.ops("Split", 3, joined, axis=1)
        heads = (
            graph.heads(queries, shape),
            graph.heads(keys, shape, transposed=True),
            graph.heads(values, shape),
        )
        mixed = graph.attention(*heads, None, width)
        if index == config["num_hidden_layers"] - 1:  # from here on, only the masked rows matter
            wanted = graph.input("wanted", np.int64, 1)
            rows, mixed = graph.op("Gather", rows, wanted), graph.op("Gather", mixed, wanted)
        rows = add_dense(rows, mixed, f"{layer}.attention.output")
        wide = graph.gelu(graph.linear(rows, *checkpoint.layer(f"{layer}.intermediate.dense")))
        rows = add_dense(rows, wide, f"{layer}.output")
    head = "cls.predictions.transform"
    rows = norm(graph.gelu(graph.linear(rows, *checkpoint.layer(f"{head}.dense"))), head)

    vocabulary = checkpoint.file("vocab.txt").read_text("utf-8").removesuffix("\n").split("\n")
    predicted = [
        n
        for n, t in enumerate(vocabulary)
        if t == "[UNK]" or (len(t) == 1 and (is_han(t) or not t.isalnum()))
    ]
    order = predicted + sorted(set(range(len(vocabulary))) - set(predicted))
    embeddings = checkpoint.tensor("bert.embeddings.word_embeddings.weight")
    np.save(folder / "embeddings.npy", embeddings[order].astype(np.float16))
    saved = {"tokens": [vocabulary[n] for n in order], "predicted": len(predicted)}
    (folder / "vocabulary.json").write_text(json.dumps(saved), "ascii")
    logits = graph.linear(
        rows, embeddings[predicted], checkpoint.tensor("cls.predictions.bias")[predicted]
    )
    graph.save(graph.op("LogSoftmax", logits, axis=-1), graph.op("Mean", *inputs[-_STATE_LAYERS:]))
