"""A beam search over one utterance's tokens, kept close to what the phone model heard."""

from typing import NamedTuple

from tingzhun.acoustic.whisper.decoder import Node
from tingzhun.acoustic.whisper.guide import Costs, Guide
from tingzhun.acoustic.whisper.pieces import read_piece
from tingzhun.acoustic.whisper.vocabulary import Vocabulary
from tingzhun.core.units import Seconds

_WIDTH = 4
_MARGIN = 5.0  # below the best, at which a branch is not worth its row
_TOKENS_TRIED = 10
_ENDINGS_TRIED = 3
_MAX_TOKEN_RATE = 20  # a second; rarer characters take two or three tokens
_MAX_STEPS = 400  # Whisper has 448 positions, of which the prompt takes some


class _Branch(NamedTuple):
    rank: float  # the decoder's score, less the guide's cost
    node: Node
    costs: Costs
    pending: bytes  # of an unfinished character


class Beam:
    def __init__(self, root: Node, vocabulary: Vocabulary, guide: Guide, length: Seconds) -> None:
        self.explored = [root]
        self.best = root
        self._best_rank = -float("inf")
        self._live = [_Branch(0.0, root, guide.start, b"")]
        self._vocabulary = vocabulary
        self._guide = guide
        self._steps_left = min(round(10 + _MAX_TOKEN_RATE * length), _MAX_STEPS)

    def advance(self) -> list[Node]:
        """The nodes to feed next; none once the search is over."""
        self._steps_left -= 1
        for branch in self._live:
            self._try_ending(branch)
        least = self._best_rank
        choices = []
        for rank, parent, parent_costs, pending in self._live if self._steps_left >= 0 else ():
            for token, score in zip(
                parent.next_tokens[:_TOKENS_TRIED], parent.next_scores, strict=False
            ):
                piece = self._vocabulary.pieces[token]
                if piece and rank + score > least:
                    tokens, rest = read_piece(pending + piece)
                    costs = self._guide.extend(parent_costs, tokens)
                    node = Node(token, parent.text + piece, parent.score + score, parent)
                    choices.append(_Branch(node.score - float(costs.min()), node, costs, rest))
                    least = max(least, choices[-1].rank - _MARGIN)
        choices.sort(key=lambda branch: -branch.rank)
        self._live = [branch for branch in choices[:_WIDTH] if branch.rank > least]
        fresh = [branch.node for branch in self._live]
        self.explored += fresh
        return fresh

    def _try_ending(self, branch: _Branch) -> None:
        """Where the decoder wants to end, or where it loops with nothing left to account for.

        Not everywhere: in noise, any short text is likelier than the whole sentence.
        """
        node, end = branch.node, self._vocabulary.end
        wants_to = end in node.next_tokens[:_ENDINGS_TRIED]
        nothing_left = branch.costs.argmin() == len(branch.costs) - 1
        rank = node.score + node.score_of(end) - float(branch.costs[-1])
        if (wants_to or nothing_left or self._steps_left < 0) and rank > self._best_rank:
            self.best, self._best_rank = node, rank
