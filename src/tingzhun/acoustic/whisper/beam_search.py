"""Beam search over an utterance's tokens, constrained by what the phone model heard."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tingzhun.acoustic.alignment import align
from tingzhun.acoustic.phone_model import Posteriors
from tingzhun.acoustic.whisper.decoder import Node
from tingzhun.acoustic.whisper.vocabulary import SPELLED, Vocabulary, read_piece
from tingzhun.core.units import Seconds
from tingzhun.language.lexicon import PARTICLES, Lexicon
from tingzhun.language.syllables import BASE_SYLLABLE_COUNT

_WIDTH = 4
_MARGIN = 5.0  # below the best, at which a branch is not worth its row
_TOKENS_TRIED = 10
_ENDINGS_TRIED = 3
_MAX_TOKEN_RATE = 20  # a second; rarer characters take two or three tokens
_POSITIONS = 448  # Whisper's, of which the prompt takes some

# In the decoder's own log probabilities:
_GAP = 1.5  # for a character that was not heard, or a clear syllable that is passed over
_SWALLOWED_GAP = 0.4  # for one that speakers often swallow
_SPELLED_GAP = 0.2  # for a syllable that a Latin word or a number accounts for
_MISMATCH_WEIGHT = 0.25
_MAX_SPELLED = 4  # syllables for one piece of a word or number
# The mean clarity of the heard syllables, and the share of its costs that the constraint charges.
_CLARITIES, _TRUSTS = (0.3, 0.8), (0.25, 1)
_SWALLOWED = frozenset(PARTICLES + "了的儿")

Costs: TypeAlias = NDArray[np.floating]  # [n]: of the text against the first n syllables


class PhoneConstraint:
    def __init__(self, phones: Posteriors, lexicon: Lexicon, *, is_english: bool = False) -> None:
        """Find the syllables to hold the decoder to. In English there are none."""
        heard = [] if is_english else align(phones, [], extra=0)
        likelihoods = np.zeros((len(heard), BASE_SYLLABLE_COUNT), np.float32)
        for row, each in zip(likelihoods, heard, strict=True):
            initials = phones.initials[each.start : each.nucleus].max(axis=0)
            finals = phones.finals[each.nucleus : each.end].max(axis=0)
            row[:] = np.outer(initials + 0.02, finals + 0.02).ravel()
        clarity = likelihoods.max(axis=1)
        self._trust = float(np.interp(clarity.mean(), _CLARITIES, _TRUSTS)) if heard else 1
        self.start: Costs = self._trust * np.cumsum([0, *(_GAP * (0.3 + 0.7 * clarity))])
        # [base syllable, heard syllable]
        self._mismatches = self._trust * _MISMATCH_WEIGHT * np.log(clarity / likelihoods.T)
        self._lexicon = lexicon

    def extend(self, costs: Costs, tokens: Sequence[str]) -> Costs:
        for token in tokens:
            if token != SPELLED:
                # A character that the lexicon lacks is mostly noise in the decoder's bytes.
                rows = self._mismatches[self._lexicon.syllables[self._lexicon.readings_of(token)]]
                mismatches = rows.min(axis=0, initial=np.inf)
                after = costs + self._trust * (_SWALLOWED_GAP if token in _SWALLOWED else _GAP)
                after[1:] = np.minimum(after[1:], costs[:-1] + mismatches)
            else:
                after = costs.copy()
                for count in range(1, _MAX_SPELLED + 1):
                    after[count:] = np.minimum(
                        after[count:], costs[:-count] + count * self._trust * _SPELLED_GAP
                    )
            costs = np.minimum.accumulate(after - self.start) + self.start
        return costs


class _Branch(NamedTuple):
    rank: float  # the decoder's score, less the constraint's cost
    node: Node
    costs: Costs
    pending: bytes  # of an unfinished character


class Beam:
    def __init__(
        self, root: Node, vocabulary: Vocabulary, constraint: PhoneConstraint, length: Seconds
    ) -> None:
        self.explored = [root]
        self.best = root
        self._best_rank = -float("inf")
        self._live = [_Branch(0.0, root, constraint.start, b"")]
        self._vocabulary = vocabulary
        self._constraint = constraint
        self._steps_left = min(round(10 + _MAX_TOKEN_RATE * length), _POSITIONS - len(root.visible))

    def advance(self) -> list[Node]:
        """Take one step, and return the nodes to feed next. None are left at the end."""
        self._steps_left -= 1
        for branch in self._live:
            self._try_ending(branch)
        minimum = self._best_rank
        choices = []
        for rank, parent, parent_costs, pending in self._live if self._steps_left >= 0 else ():
            for token, score in zip(
                parent.next_tokens[:_TOKENS_TRIED], parent.next_scores, strict=False
            ):
                piece = self._vocabulary.pieces[token]
                if piece and rank + score > minimum:
                    tokens, rest = read_piece(pending + piece)
                    costs = self._constraint.extend(parent_costs, tokens)
                    node = Node(token, parent.text + piece, parent.score + score, parent)
                    choices.append(_Branch(node.score - float(costs.min()), node, costs, rest))
                    minimum = max(minimum, choices[-1].rank - _MARGIN)
        choices.sort(key=lambda branch: -branch.rank)
        self._live = [branch for branch in choices[:_WIDTH] if branch.rank > minimum]
        fresh = [branch.node for branch in self._live]
        self.explored += fresh
        return fresh

    def _try_ending(self, branch: _Branch) -> None:
        """End the branch where the decoder wants to, or where no syllable is left.

        Ending is not tried everywhere, because in noise any short text is likelier than the whole
        sentence.
        """
        node, end = branch.node, self._vocabulary.end
        wants_to = end in node.next_tokens[:_ENDINGS_TRIED]
        nothing_left = branch.costs.argmin() == len(branch.costs) - 1
        rank = node.score + node.score_of(end) - float(branch.costs[-1])
        if (wants_to or nothing_left or self._steps_left < 0) and rank > self._best_rank:
            self.best, self._best_rank = node, rank
