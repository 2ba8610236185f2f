"""A lattice that keeps its arcs' separate scores, and the forward-backward algorithm on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.lattice import Lattice
from tingzhun.core.units import Ints
from tingzhun.core.weights import Weights
from tingzhun.runtime.compiled import compiled

# By the names of the fields of `Weights`. Each has a value for every arc, or for every token.
Scores: TypeAlias = Mapping[str, NDArray[np.floating]]


@dataclass(frozen=True)
class ScoredLattice:
    lattice: Lattice
    scores: Scores

    def weighted(self, weights: Weights) -> "ScoredLattice":
        acoustic, language = np.zeros((2, len(self.lattice.sources)))
        for name, values in self.scores.items():
            (acoustic if name in Weights.ACOUSTIC else language)[:] += (
                getattr(weights, name) * values
            )
        return replace(self, lattice=replace(self.lattice, acoustic=acoustic, language=language))

    def with_token_scores(self, scores: Scores) -> "ScoredLattice":
        return replace(
            self, scores={**self.scores, **sum_over_words(self.lattice.arc_tokens, scores)}
        )

    def pruned(self, min_posterior: float) -> "ScoredLattice":
        return self.select(arc_posteriors(self.lattice) >= min_posterior)

    def select(self, arcs: NDArray[Any]) -> "ScoredLattice":
        """Keep some arcs, by a mask or by indices that may repeat."""
        scores = {name: values[arcs] for name, values in self.scores.items()}
        return ScoredLattice(select_arcs(self.lattice, arcs), scores)


def select_arcs(lattice: Lattice, arcs: NDArray[Any]) -> Lattice:
    words = lattice.arc_tokens[arcs]
    used = np.zeros(len(lattice.token_texts) + 1, np.bool_)
    used[words] = True
    return Lattice(
        lattice.times,
        lattice.sources[arcs],
        lattice.targets[arcs],
        lattice.acoustic[arcs],
        lattice.language[arcs],
        np.where(words < 0, -1, np.cumsum(used)[words] - 1).astype(np.int32),
        lattice.token_texts[used[:-1]],
        lattice.token_spans[used[:-1]],
    )


def join_lattices(parts: Sequence[ScoredLattice]) -> ScoredLattice:
    """Join the arcs of lattices that have the same nodes. A score that an arc lacks is 0."""
    lattices = [part.lattice for part in parts]
    offsets = np.cumsum([0, *(len(each.token_texts) for each in lattices)], dtype=np.int32)
    width = max(each.arc_tokens.shape[1] for each in lattices)
    tokens = [
        np.pad(
            np.where(each.arc_tokens < 0, -1, each.arc_tokens + offset),
            ((0, 0), (0, width - each.arc_tokens.shape[1])),
            constant_values=-1,
        )
        for each, offset in zip(lattices, offsets, strict=False)
    ]
    order = joined_order(parts)

    def gather(name: str) -> NDArray[Any]:
        return np.concatenate([getattr(each, name) for each in lattices])

    lattice = Lattice(
        lattices[0].times,
        gather("sources")[order].astype(np.int32),
        gather("targets")[order].astype(np.int32),
        gather("acoustic")[order],
        gather("language")[order],
        np.concatenate(tokens)[order],
        gather("token_texts"),
        gather("token_spans"),
    )
    scores = {
        name: np.concatenate([p.scores.get(name, np.zeros(len(p.lattice.sources))) for p in parts])
        for name in dict.fromkeys(name for part in parts for name in part.scores)
    }
    return ScoredLattice(lattice, {name: values[order] for name, values in scores.items()})


def joined_order(parts: Sequence[ScoredLattice]) -> NDArray[np.intp]:
    """Return, for each arc of the joined lattice, its index among all the parts' arcs."""
    return np.argsort(np.concatenate([part.lattice.sources for part in parts]), kind="stable")


def sum_over_words(arc_tokens: Ints, scores: Scores) -> dict[str, NDArray[np.floating]]:
    arcs, places = np.nonzero(arc_tokens >= 0)
    tokens = arc_tokens[arcs, places]
    return {
        name: np.bincount(arcs, values[tokens], len(arc_tokens)).astype(np.float32)
        for name, values in scores.items()
    }


def arc_posteriors(lattice: Lattice) -> NDArray[np.float64]:
    scores = lattice.acoustic + lattice.language
    return forward_backward(lattice.sources, lattice.targets, scores, len(lattice.times))[0]


def first_leaving(sources: Ints, node_count: int) -> NDArray[np.intp]:
    """Index sorted arcs by node, so that a node's arcs are result[node]:result[node + 1]."""
    return np.searchsorted(sources, np.arange(node_count + 1))


def break_even_scores(lattice: Lattice, sources: Ints, targets: Ints) -> NDArray[np.float64]:
    """Return the score at which a new arc would be as likely as all the paths without it."""
    scores = lattice.acoustic + lattice.language
    forward, backward = _node_sums(lattice.sources, lattice.targets, scores, len(lattice.times))
    even: NDArray[np.float64] = forward[-1] - forward[sources] - backward[targets]
    return even


@compiled
def forward_backward(
    sources: Ints, targets: Ints, scores: NDArray[np.float64], node_count: int
) -> tuple[NDArray[np.float64], float]:
    """Return the arcs' posteriors, and the log of the summed probability of all paths."""
    forward, backward = _node_sums(sources, targets, scores, node_count)
    return np.exp(forward[sources] + scores + backward[targets] - forward[-1]), forward[-1]


@compiled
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
