"""The cheap half of recognition, which can be repeated: from evidence to candidate columns."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cache, partial
from itertools import groupby
from pathlib import Path

import numpy as np

from tingzhun.acoustic.phone_model import PhoneModel
from tingzhun.core.evidence import Evidence
from tingzhun.core.transcript import Column
from tingzhun.core.units import Seconds
from tingzhun.core.weights import Weights
from tingzhun.domain.guidance import Guidance
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.masked_lm import MaskedLM
from tingzhun.search.anchors import place_proposal
from tingzhun.search.building import build_lattice
from tingzhun.search.columns import align_lattice
from tingzhun.search.doubt import add_doubt
from tingzhun.search.forward_backward import arc_posteriors
from tingzhun.search.found import LEAST_TO_KEEP, Found
from tingzhun.search.guided import GuidedSearch, ways_to_spots
from tingzhun.search.masking import predict_characters, predict_words
from tingzhun.search.punctuation import place_marks, proposed_marks, punctuate
from tingzhun.search.rescoring import Rescoring
from tingzhun.search.scored import ScoredLattice
from tingzhun.search.spotting import Spot, spot_terms
from tingzhun.search.syllables import Syllables
from tingzhun.search.weight_files import kind_of, load_weights

_LEAST_MEAN_MATCH = -2.5
_LEAST_TO_RESCORE = 1e-8  # low, because the masked LM can lift an arc a long way

# The last step of a search, which is quick. It takes the columns that an operator has fixed.
Finish = Callable[[Sequence[Column]], Found]


class Searcher:
    def __init__(
        self,
        phone_model: PhoneModel,
        lexicon: Lexicon,
        masked_lm: MaskedLM,
        tuned: Path | None = None,
    ) -> None:
        self.phone_model = phone_model
        self.lexicon = lexicon
        self.masked_lm = masked_lm
        self.weights = load_weights(tuned)

    def weights_for(self, evidence: Evidence) -> list[Weights]:
        """For each stage."""
        return self.weights[kind_of(evidence)]

    def may_hold(self, evidence: Evidence, guidance: Guidance) -> bool:
        """Whether any of the terms sounds close enough to be worth a search."""
        phones = self.phone_model.posteriors(evidence.hidden)
        anchors = place_proposal(evidence.proposal or (), phones, self.lexicon)
        spots = spot_terms(Syllables(phones, anchors, self.lexicon, None), guidance)
        return any(np.mean(spot.matches) > _LEAST_MEAN_MATCH for spot in spots)

    def sketch(self, evidence: Evidence, start: Seconds) -> tuple[Column, ...]:
        """By the phone model and the lexicon alone."""
        return (
            Search(self, evidence, start, Guidance()).finish(self.weights_for(evidence)[0]).columns
        )

    def prepare(
        self, evidence: Evidence, start: Seconds, guidances: Sequence[Guidance]
    ) -> Iterator[Finish]:
        """All but the last step, for each guidance. Those for one voice share the costly steps."""
        for _, group in groupby(guidances, lambda each: (each.accent, each.gender, each.voice)):
            own = list(group)
            first, second, last = (w.trusting(own[0].voice) for w in self.weights_for(evidence))
            search = Search(self, evidence, start, own[0])
            spots = [search.spot(each) if each.has_terms else [] for each in own]
            search.ask_about_words(first)
            search.ask_about_characters(second)
            for guidance, spotted in zip(own, spots, strict=True):
                finish = self._guided(search, guidance, spotted, last)
                yield partial(_with_doubt, finish, evidence, start)

    def _guided(
        self, search: "Search", guidance: Guidance, spots: list[Spot], weights: Weights
    ) -> Finish:
        weights = replace(weights, term_match=weights.term_match * guidance.term_weight)

        @cache
        def unpinned() -> GuidedSearch:
            guided = search.guided(guidance if guidance.has_terms else Guidance(), spots, weights)
            guided.ask_about_names(self.masked_lm, weights)
            guided.apply_facts(weights)
            return guided

        def finish(pins: Sequence[Column]) -> Found:
            if not (pins or guidance.has_terms):
                return search.finish(weights)
            guided = copy(unpinned())
            guided.pin(pins)
            guided.ask_about_neighbours(self.masked_lm, weights)
            return guided.finish(weights)

        return finish


def _with_doubt(
    finish: Finish, evidence: Evidence, start: Seconds, pins: Sequence[Column]
) -> Found:
    return add_doubt(finish(pins), evidence, start, pins)


class Search:
    """One utterance's search. Each step first weighs the scores that are known by then, and is
    apart from the others so that its weights can be fitted.
    """

    def __init__(
        self, searcher: Searcher, evidence: Evidence, start: Seconds, guidance: Guidance
    ) -> None:
        self._lexicon, self._masked_lm, self._start = searcher.lexicon, searcher.masked_lm, start
        layer = searcher.phone_model.group_layer(guidance.accent, guidance.gender)
        layer += guidance.voice.layer if guidance.voice else 0
        phones = searcher.phone_model.posteriors(evidence.hidden, layer)
        anchors = place_proposal(evidence.proposal or (), phones, self._lexicon)
        self._syllables = Syllables(phones, anchors, self._lexicon, guidance.voice)
        self.scored: ScoredLattice = build_lattice(
            self._syllables, self._lexicon, start, is_plain=evidence.is_plain
        )
        self._marks = proposed_marks(anchors, start)
        self._spots: list[Spot] = []

    def spot(self, guidance: Guidance) -> list[Spot]:
        """Before any pruning. The masked LM then judges the ordinary text as if there were no
        terms, so that a wrong one can never spoil its neighbours' context.
        """
        spots = spot_terms(self._syllables, guidance)
        self._spots += spots
        return spots

    def ask_about_words(self, weights: Weights) -> None:
        self.scored = self.scored.weighed(weights)
        kept = arc_posteriors(self.scored.lattice) >= _LEAST_TO_RESCORE
        if self._spots:
            kept |= ways_to_spots(self.scored.lattice, self._spots)
        self.scored = self.scored.only(kept)
        network = align_lattice(self.scored.lattice, self._lexicon)
        self._marks = punctuate(network.columns, self._marks, self._masked_lm)
        self._rescoring = Rescoring(self.scored.lattice, self._masked_lm, self._lexicon)
        predictions = predict_words(network.columns, self._marks, self._masked_lm, self._lexicon)
        self.scored = self.scored.with_token_scores(self._rescoring.add_round(network, predictions))

    def ask_about_characters(self, weights: Weights) -> None:
        network = align_lattice(self.scored.weighed(weights).lattice, self._lexicon)
        predictions = predict_characters(network.columns, self._marks, self._masked_lm)
        self.scored = self.scored.with_token_scores(self._rescoring.add_round(network, predictions))

    def guided(self, guidance: Guidance, spots: list[Spot], weights: Weights) -> GuidedSearch:
        ordinary = self.scored.weighed(weights)
        guided = GuidedSearch(ordinary, self._marks, spots, guidance, self._lexicon)
        guided.add_terms(self._syllables, self._start, weights)
        return guided

    def finish(self, weights: Weights) -> Found:
        lattice = self.scored.weighed(weights).pruned(LEAST_TO_KEEP).lattice
        columns = align_lattice(lattice, self._lexicon).columns
        return Found(tuple(columns), place_marks(columns, self._marks), lattice)
