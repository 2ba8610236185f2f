"""Whisper's decoder, growing a tree of tokens for each utterance in a batch."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from tingzhun.acoustic.whisper.conversion import convert_decoder
from tingzhun.acoustic.whisper.encoder import EncoderStates
from tingzhun.acoustic.whisper.vocabulary import Vocabulary, lacking_bytes
from tingzhun.core.units import Floats
from tingzhun.runtime.checkpoint import Checkpoint
from tingzhun.runtime.session import Session

_HIDDEN = np.float32(-1e9)
_INVALID = -40.0  # the log probability of a token that would break a character
_MIN_VALID_SHARE = 0.02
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
    unlisted_score: float = _INVALID  # the most that any other token has

    def score_of(self, token: int) -> float:
        """Return the log probability that it follows."""
        if token in self.next_tokens:
            return self.next_scores[self.next_tokens.index(token)]
        return self.unlisted_score


class Decoder:
    def __init__(self, whisper: Checkpoint, threads: int = 0) -> None:
        folder = whisper.converted("decoder-2", convert_decoder)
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

    def __init__(self, decoder: Decoder, encodings: Sequence[EncoderStates]) -> None:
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

    def start(self, opening: Sequence[int]) -> list[Node]:
        """Feed each utterance the opening, and return the nodes from which their texts grow."""
        chains = [_chain(opening) for _ in self._utterances]
        roots = [chain[-1] for chain in chains]
        self.feed(chains, set(roots))
        return roots

    def feed(self, nodes: Sequence[Sequence[Node]], asked: Container[Node] | None = None) -> None:
        """Find what may follow each utterance's new nodes, or just those that are `asked` about.

        An utterance that has no new nodes is over for good.
        """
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
                if asked is None or node in asked:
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
        self._fill(list(wanted.values()), choices, scores)

    def _fill(self, nodes: list[Node], choices: NDArray[np.int64], scores: Floats) -> None:
        """Give nodes their next tokens. Within a character, share out those that would break it.

        Turbo often begins a rare character twice, or ends the text in the middle of one.
        """
        lacking = np.array([[lacking_bytes(node.text)] for node in nodes])
        valid = np.where(self._decoder.vocabulary.may_follow[lacking, choices], scores, _INVALID)
        broken = np.exp(scores).sum(axis=1, where=valid == _INVALID, keepdims=True)
        valid -= np.log((1 - broken).clip(min=_MIN_VALID_SHARE))
        for node, tokens, own, floor in zip(nodes, choices, valid, scores[:, -1], strict=True):
            node.unlisted_score = _INVALID if lacking_bytes(node.text) else float(floor)
            order = np.argsort(-own, kind="stable")
            node.next_tokens, node.next_scores = tokens[order].tolist(), own[order].tolist()

    def _drop_finished(self, nodes: Sequence[Sequence[Node]]) -> None:
        rows = [row for row, utterance in enumerate(self._utterances) if nodes[utterance]]
        if len(rows) > 0.75 * len(self._utterances):  # copying the caches costs about two steps
            return
        self._utterances = [self._utterances[row] for row in rows]
        self._memory_bias = self._memory_bias[rows]
        for cache in (self._memory, self._past):
            for index, part in enumerate(cache):
                cache[index] = part[rows]


def _chain(tokens: Sequence[int]) -> list[Node]:
    chain: list[Node] = []
    for token in tokens:
        chain.append(Node(token, b"", 0.0, chain[-1] if chain else None))
    return chain
