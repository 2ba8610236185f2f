"""A lattice that remembers the separate scores of its arcs, so that they can be weighed again."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.lattice import Lattice
from tingzhun.core.units import Ints
from tingzhun.core.weights import Weights
from tingzhun.search.forward_backward import arc_posteriors

# By the names of the fields of `Weights`. Each has a value for every arc, or for every token.
Scores: TypeAlias = Mapping[str, NDArray[np.floating]]


@dataclass(frozen=True)
class ScoredLattice:
    lattice: Lattice
    scores: Scores

    def weighed(self, weights: Weights) -> "ScoredLattice":
        acoustic, language = np.zeros((2, len(self.lattice.sources)))
        for name, values in self.scores.items():
            (language if name in Weights.LANGUAGE else acoustic)[:] += (
                getattr(weights, name) * values
            )
        return replace(self, lattice=replace(self.lattice, acoustic=acoustic, language=language))

    def with_token_scores(self, scores: Scores) -> "ScoredLattice":
        return replace(
            self, scores={**self.scores, **sum_over_words(self.lattice.arc_tokens, scores)}
        )

    def pruned(self, least_posterior: float) -> "ScoredLattice":
        lattice = self.lattice
        arcs = arc_posteriors(lattice) >= least_posterior
        words = lattice.arc_tokens[arcs]
        tokens = np.unique(words[words >= 0])
        smaller = Lattice(
            lattice.times,
            lattice.sources[arcs],
            lattice.targets[arcs],
            lattice.acoustic[arcs],
            lattice.language[arcs],
            np.where(words < 0, -1, np.searchsorted(tokens, words)).astype(np.int32),
            lattice.token_texts[tokens],
            lattice.token_spans[tokens],
        )
        return ScoredLattice(smaller, {name: values[arcs] for name, values in self.scores.items()})


def sum_over_words(arc_tokens: Ints, scores: Scores) -> dict[str, NDArray[np.floating]]:
    arcs, places = np.nonzero(arc_tokens >= 0)
    tokens = arc_tokens[arcs, places]
    return {
        name: np.bincount(arcs, values[tokens], len(arc_tokens)).astype(np.float32)
        for name, values in scores.items()
    }
