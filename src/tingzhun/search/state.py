"""What one step of a search hands to the next."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tingzhun.core.evidence import TimedEvidence
from tingzhun.core.lattice import Lattice
from tingzhun.core.units import Ints, Seconds
from tingzhun.core.weights import Weights
from tingzhun.domain.guidance import Guidance
from tingzhun.language.lexicon import Lexicon
from tingzhun.search.best_path import BestPath
from tingzhun.search.punctuation import Marks
from tingzhun.search.result import SearchResult, read_result
from tingzhun.search.scored_lattice import ScoredLattice, Scores
from tingzhun.search.spans import SpanEvidence
from tingzhun.search.terms.spotting import Spot


@dataclass(frozen=True)
class WordLattice:
    """An utterance's lattice before any terms join it."""

    heard: TimedEvidence
    spans: SpanEvidence
    scored: ScoredLattice
    marks: Marks


@dataclass(frozen=True)
class SearchState:
    """A search that lacks only the operator's pins. It can be finished any number of times."""

    heard: TimedEvidence
    guidance: Guidance
    weights: Weights  # of the last stage
    scored: ScoredLattice
    marks: Marks
    baseline: SearchResult  # with neither terms nor pins, and so the rival that each has to beat
    baseline_path: BestPath
    spots: Sequence[Spot]
    arc_spots: Ints  # [arc]: an index into `spots`, or -1
    final_marks: Marks | None = None  # those that are written, in place of `marks`
    digit_times: Sequence[tuple[Seconds, Seconds]] = ()  # of what the proposer wrote as digits

    @classmethod
    def of(cls, words: WordLattice, guidance: Guidance, weights: Weights, lexicon: Lexicon) -> Self:
        """Return the state of a search to which no terms have been added yet."""
        scored = words.scored.weighted(weights)
        baseline = read_result(scored, words.marks, lexicon)
        return cls(
            words.heard,
            guidance if guidance.has_terms else Guidance(),
            weights,
            scored,
            words.marks,
            baseline,
            BestPath(baseline.columns, words.marks),
            spots=(),
            arc_spots=np.full(len(scored.lattice.sources), -1, np.int32),
        )

    def weighted_lattice(self) -> Lattice:
        return self.scored.weighted(self.weights).lattice

    def with_scores(self, scores: Scores) -> Self:
        """Return it with more scores, each of which has a value for every arc."""
        return replace(self, scored=replace(self.scored, scores={**self.scored.scores, **scores}))

    def spot_times(self) -> list[tuple[Seconds, Seconds]]:
        """Return each spot's start and end."""
        times = self.baseline.lattice.times  # facts split the nodes of `scored`
        return [(times[spot.source], times[spot.target]) for spot in self.spots]

    def spot_stretches(self) -> list[range]:
        """Return, for each spot, the tokens of the baseline path that it competes with."""
        return [self.baseline_path.between(*times) for times in self.spot_times()]
