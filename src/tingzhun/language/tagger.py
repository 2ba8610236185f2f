"""Small heads on the masked LM, which give each token of a text one of a few tags."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from tingzhun.core.units import Floats
from tingzhun.language.masked_lm import MaskedLM
from tingzhun.runtime.checkpoint import Checkpoint
from tingzhun.runtime.graph import Graph
from tingzhun.runtime.session import Session

SIGNATURE = "bert_signature"
MAX_TOKENS = 200  # of a text; the masked LM has places for 510


class Tagger:
    def __init__(self, masked_lm: MaskedLM, checkpoint: Checkpoint) -> None:
        self._masked_lm = masked_lm
        graph = checkpoint.converted("tagger-1", _convert, checkpoint.digest)
        self._session = Session(graph / "head.onnx", threads=1)

    def log_probabilities(self, tokens: Sequence[str]) -> Floats:
        """Return those of each token's tags, as [token, tag]."""
        return np.asarray(self._session.run(states=_states(tuple(tokens), self._masked_lm))[0])


@lru_cache(4)  # the heads read one text after each other
def _states(tokens: tuple[str, ...], masked_lm: MaskedLM) -> Floats:
    parts = [tokens[first : first + MAX_TOKENS] for first in range(0, len(tokens), MAX_TOKENS)]
    return np.concatenate(masked_lm.states(parts))


def load_tagger(folder: Path, masked_lm: MaskedLM) -> Tagger | None:
    """Load a head, or return None if it was trained on another masked LM."""
    checkpoint = Checkpoint(folder)
    trained_on, own = checkpoint.tensor(SIGNATURE), masked_lm.signature
    is_same = trained_on.shape == own.shape and np.allclose(trained_on, own, atol=1e-3)
    return Tagger(masked_lm, checkpoint) if is_same else None


def _convert(checkpoint: Checkpoint, folder: Path) -> None:
    """Write the head's graph: a projection, a bidirectional LSTM, and a softmax."""
    graph = Graph(folder / "head.onnx")

    def dense(rows: str, name: str) -> str:
        return graph.op("Gemm", rows, *checkpoint.layer(name), transB=1)

    def both_ways(name: str) -> Floats:
        """Stack a tensor's two directions, with PyTorch's order of gates turned into ONNX's."""
        ways = np.stack([checkpoint.tensor(f"lstm.{name}_l0{way}") for way in ("", "_reverse")])
        entering, forgetting, cell, leaving = np.split(ways, 4, axis=1)
        return np.concatenate([entering, leaving, forgetting, cell], axis=1)

    projected = graph.gelu(dense(graph.input("states", np.float32, 2), "project"))
    recurrent = both_ways("weight_hh")
    width = recurrent.shape[2]
    hidden = graph.op(
        "LSTM",
        graph.op("Unsqueeze", projected, [1]),
        both_ways("weight_ih"),
        recurrent,
        np.concatenate([both_ways("bias_ih"), both_ways("bias_hh")], axis=1),
        direction="bidirectional",
        hidden_size=width,
    )
    logits = dense(graph.op("Reshape", hidden, [-1, 2 * width]), "output")
    graph.save(graph.op("LogSoftmax", logits, axis=-1))
