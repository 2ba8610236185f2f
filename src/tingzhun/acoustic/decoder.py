"""Whisper's decoder, growing a tree of tokens for each utterance in a batch."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from tingzhun.acoustic.encoder import Encoding
from tingzhun.acoustic.vocabulary import Vocabulary
from tingzhun.runtime.checkpoint import Checkpoint
from tingzhun.runtime.session import Session

_HIDDEN = np.float32(-1e9)
_LETTERS_LIKELY = -5.0  # log probability


@dataclass(slots=True, eq=False)
class Node:
    """A token, with the text up to and including it."""

    token: int
    text: bytes
    score: float  # log probability of the text
    parent: "Node | None"
    # Filled in when the node is fed to the decoder:
    visible: list[int] = field(default_factory=list)  # places of itself and its ancestors
    next_tokens: list[int] = field(default_factory=list)  # the likeliest first
    next_scores: list[float] = field(default_factory=list)


class Decoder:
    def __init__(self, whisper: Checkpoint, threads: int = 0) -> None:
        folder = whisper.converted("decoder-1", "tingzhun.acoustic.whisper_graphs:convert_decoder")
        self.vocabulary = Vocabulary.load(folder)
        self.memory = Session(folder / "memory.onnx", threads)
        self.step = Session(folder / "step.onnx", threads)
        self.whole_vocabulary = Session(folder / "whole_vocabulary.onnx", threads)
        self.embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        self.positions = np.load(folder / "positions.npy", mmap_mode="r")


class Decoding:
    """One batch under way.

    All branches of an utterance share one cache, in which each sees only its own ancestors. So a
    beam never copies or reorders keys, and reads the utterance's encoding once for all branches.
    """

    def __init__(self, decoder: Decoder, encodings: Sequence[Encoding]) -> None:
        self._decoder = decoder
        count, longest = len(encodings), max(len(encoding.bias) for encoding in encodings)
        states = np.zeros((count, longest, encodings[0].states.shape[1]), np.float32)
        self._memory_bias = np.full((count, 1, 1, longest), _HIDDEN)
        for row, encoding in enumerate(encodings):
            states[row, : len(encoding.bias)] = encoding.states
            self._memory_bias[row, 0, 0, : len(encoding.bias)] = encoding.bias
        self._memory = decoder.memory.run(
            states=states.reshape(count * longest, -1), batch=np.array([count])
        )
        self._past = [
            part[:, :, :0] if index % 2 else part[..., :0]
            for index, part in enumerate(self._memory)
        ]
        self._utterances = list(range(count))

    def start(self) -> list[Node]:
        """Feed the prompt, and return each utterance's root."""
        chains: list[list[Node]] = [[] for _ in self._utterances]
        for chain in chains:
            for token in self._decoder.vocabulary.prefix:
                chain.append(Node(token, b"", 0.0, chain[-1] if chain else None))
        self.feed(chains, only_last=True)
        return [chain[-1] for chain in chains]

    def feed(self, nodes: Sequence[Sequence[Node]], *, only_last: bool = False) -> None:
        """Find what may follow each utterance's new nodes. One that has none is over for good."""
        self._drop_finished(nodes)
        count, width, used = len(self._utterances), max(map(len, nodes)), self._past[0].shape[3]
        tokens, depths = np.zeros((2, count, width), np.int64)
        own_bias = np.full((count, 1, width, used + width), _HIDDEN)
        wanted: dict[int, Node] = {}
        for row, utterance in enumerate(self._utterances):
            for place, node in enumerate(nodes[utterance]):
                node.visible = [*(node.parent.visible if node.parent else ()), used + place]
                own_bias[row, 0, place, node.visible] = 0
                tokens[row, place], depths[row, place] = node.token, len(node.visible) - 1
                if not only_last or node is nodes[utterance][-1]:
                    wanted[row * width + place] = node
        scores, choices, states, *self._past = self._decoder.step.run(
            rows=self._decoder.embeddings[tokens.ravel()] + self._decoder.positions[depths.ravel()],
            batch=np.array([count]),
            own_bias=own_bias,
            memory_bias=self._memory_bias,
            wanted=np.array(list(wanted)),
            **{f"past{index}": part for index, part in enumerate(self._past)},
            **{f"memory{index}": part for index, part in enumerate(self._memory)},
        )
        # The rare tokens are a fifth of a step's weights, and only matter where letters are likely.
        spelling = [
            any(map(self._decoder.vocabulary.has_letter, best[likely]))
            for best, likely in zip(choices, scores > _LETTERS_LIKELY, strict=True)
        ]
        if any(spelling):
            scores[spelling], choices[spelling] = self._decoder.whole_vocabulary.run(
                rows=states[spelling]
            )
        for index, node in enumerate(wanted.values()):
            node.next_tokens, node.next_scores = choices[index].tolist(), scores[index].tolist()

    def _drop_finished(self, nodes: Sequence[Sequence[Node]]) -> None:
        rows = [row for row, utterance in enumerate(self._utterances) if nodes[utterance]]
        if len(rows) > 0.75 * len(self._utterances):  # copying the caches costs about two steps
            return
        self._utterances = [self._utterances[row] for row in rows]
        self._memory_bias = self._memory_bias[rows]
        for cache in (self._memory, self._past):
            for index, part in enumerate(cache):
                cache[index] = part[rows]
