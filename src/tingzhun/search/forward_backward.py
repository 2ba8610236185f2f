"""Arc posteriors: the share of all paths' probability that passes through each arc."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from tingzhun.core.lattice import Lattice
from tingzhun.core.units import Ints


def arc_posteriors(lattice: Lattice) -> NDArray[np.float64]:
    scores = lattice.acoustic + lattice.language
    return forward_backward(lattice.sources, lattice.targets, scores, len(lattice.times))[0]


def first_leaving(sources: Ints, node_count: int) -> NDArray[np.intp]:
    """[node + 1]: a node's arcs are result[node]:result[node + 1]. `sources` must be sorted."""
    return np.searchsorted(sources, np.arange(node_count + 1))


def even_scores(lattice: Lattice, sources: Ints, targets: Ints) -> NDArray[np.float64]:
    """The score at which a new arc between two nodes would be as likely as all paths without it."""
    scores = lattice.acoustic + lattice.language
    forward, backward = _node_sums(lattice.sources, lattice.targets, scores, len(lattice.times))
    even: NDArray[np.float64] = forward[-1] - forward[sources] - backward[targets]
    return even


@njit(cache=True, nogil=True)
def forward_backward(
    sources: Ints, targets: Ints, scores: NDArray[np.float64], node_count: int
) -> tuple[NDArray[np.float64], float]:
    """Also gives the log of the summed probability of all paths."""
    forward, backward = _node_sums(sources, targets, scores, node_count)
    return np.exp(forward[sources] + scores + backward[targets] - forward[-1]), forward[-1]


@njit(cache=True, nogil=True)
def _node_sums(
    sources: Ints, targets: Ints, scores: NDArray[np.float64], node_count: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    forward, backward = np.full(node_count, -np.inf), np.full(node_count, -np.inf)
    forward[0] = backward[-1] = 0
    for arc in range(len(scores)):
        forward[targets[arc]] = np.logaddexp(
            forward[targets[arc]], forward[sources[arc]] + scores[arc]
        )
    for arc in range(len(scores) - 1, -1, -1):
        backward[sources[arc]] = np.logaddexp(
            backward[sources[arc]], backward[targets[arc]] + scores[arc]
        )
    return forward, backward
