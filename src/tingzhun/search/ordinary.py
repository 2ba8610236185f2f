"""What search made of an utterance without guidance: the rival that every term has to beat."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.transcript import Column
from tingzhun.core.units import Seconds
from tingzhun.core.weights import Weights
from tingzhun.search.forward_backward import arc_posteriors
from tingzhun.search.punctuation import Marks, place_marks
from tingzhun.search.scored import ScoredLattice, Scores

_MASKED_SCORES = ("word_context", "context", "masked_count", "masked_character")


class Reading:
    """The best text of some columns, looked up by time."""

    def __init__(self, columns: Sequence[Column], marks: Marks) -> None:
        following = place_marks(columns, marks)
        self.indices = [index for index, column in enumerate(columns) if column.best]
        self.columns = [columns[index] for index in self.indices]
        self.tokens = [column.best for column in self.columns]
        self.marks = [following.get(index, "") for index in self.indices]
        self._times = [column.moment for column in self.columns]
        self._marked = "".join(map(str.__add__, self.tokens, self.marks))
        lengths = (len(token + mark) for token, mark in zip(self.tokens, self.marks, strict=True))
        self._offsets = list(accumulate(lengths, initial=0))

    def between(self, start: Seconds, end: Seconds) -> range:
        return range(bisect_left(self._times, start), bisect_left(self._times, end))

    def around(self, *stretches: range) -> list[str]:
        """The text before, between and after them, with its punctuation."""
        stops = [self._offsets[each.start] for each in stretches]
        starts = [
            self._offsets[each.stop] - (len(self.marks[each.stop - 1]) if each else 0)
            for each in stretches
        ]
        return [self._marked[a:b] for a, b in zip([0, *starts], [*stops, None], strict=True)]


def rival_scores(
    ordinary: ScoredLattice,
    weights: Weights,
    starts: NDArray[np.float64],
    ends: NDArray[np.float64],
) -> Scores:
    """The scores that ordinary paths are expected to gather from each start to its end."""
    lattice, scores = ordinary.lattice, ordinary.scores
    zero = np.zeros(len(lattice.sources))
    masked = sum((getattr(weights, name) * scores.get(name, zero) for name in _MASKED_SCORES), zero)
    by_arc = {
        "rival_acoustic": lattice.acoustic,
        "rival_masked": masked,
        "rival_masked_count": scores.get("masked_count", zero),
        "rival_character": scores.get("character", zero),
    }
    # An arc's scores are shared among its tokens, or lie at its start if it has none.
    lengths = (lattice.arc_tokens >= 0).sum(axis=1).clip(min=1)
    arcs, places = np.nonzero(np.arange(lattice.arc_tokens.shape[1]) < lengths[:, None])
    token_starts = np.append(lattice.token_spans[:, 0], 0)[lattice.arc_tokens[arcs, places]]
    times = np.maximum(token_starts, lattice.times[lattice.sources[arcs]]) + 1e-6
    order = np.argsort(times)
    shares = (arc_posteriors(lattice) / lengths)[arcs[order]]
    first, stop = np.searchsorted(times[order], starts), np.searchsorted(times[order], ends)
    sums = {n: np.append(0, np.cumsum(shares * v[arcs[order]])) for n, v in by_arc.items()}
    return {name: running[stop] - running[first] for name, running in sums.items()}
