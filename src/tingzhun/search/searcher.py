"""The cheap half of recognition, which can be repeated: from evidence to candidate columns."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tingzhun.acoustic.phone_model import PhoneModel
from tingzhun.core.evidence import Evidence
from tingzhun.core.units import Seconds
from tingzhun.core.weights import Weights
from tingzhun.domain.guidance import Guidance
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.masked_lm import MaskedLM
from tingzhun.search.anchors import place_proposal
from tingzhun.search.building import build_lattice
from tingzhun.search.columns import align_lattice
from tingzhun.search.forward_backward import arc_posteriors
from tingzhun.search.found import LEAST_TO_KEEP, Found
from tingzhun.search.guided import GuidedSearch, ways_to_spots
from tingzhun.search.masking import predict_characters, predict_words
from tingzhun.search.punctuation import place_marks, proposed_marks, punctuate
from tingzhun.search.rescoring import Rescoring
from tingzhun.search.scored import ScoredLattice
from tingzhun.search.spotting import Spot, spot_terms
from tingzhun.search.syllables import Syllables

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
TERM_WEIGHTS_FILE = WEIGHTS_FILE.with_name("term_weights.json")

_LEAST_TO_RESCORE = 1e-8  # low, because the masked LM can lift an arc a long way


class Searcher:
    def __init__(self, phone_model: PhoneModel, lexicon: Lexicon, masked_lm: MaskedLM) -> None:
        self.phone_model = phone_model
        self.lexicon = lexicon
        self.masked_lm = masked_lm
        saved = json.loads(WEIGHTS_FILE.read_bytes())
        terms = json.loads(TERM_WEIGHTS_FILE.read_bytes())
        self.weights = {m: [Weights(**stage, **terms[m]) for stage in saved[m]] for m in saved}

    def search(
        self, evidence: Evidence, start: Seconds, guidances: Sequence[Guidance | None]
    ) -> Iterator[Found]:
        """A result for each guidance. They share the costly steps, which no guidance changes."""
        first, second, last = self.weights["fast" if evidence.proposal is None else "accurate"]
        search = Search(self, evidence, start)
        guidances = [None if each is None or each.is_empty else each for each in guidances]
        spots = [search.spot(each) if each else [] for each in guidances]
        search.ask_about_words(first)
        search.ask_about_characters(second)
        for guidance, own in zip(guidances, spots, strict=True):
            if guidance is None:
                yield search.finish(last)
                continue
            weights = replace(last, term_match=last.term_match * guidance.term_weight)
            guided = search.guided(guidance, own, weights)
            guided.ask_about_names(self.masked_lm, weights)
            guided.apply_facts(weights)
            guided.ask_about_neighbours(self.masked_lm, weights)
            yield guided.finish(weights)


class Search:
    """One utterance's search. Each step first weighs the scores that are known by then, and is
    apart from the others so that its weights can be fitted.
    """

    def __init__(self, searcher: Searcher, evidence: Evidence, start: Seconds) -> None:
        self._lexicon, self._masked_lm, self._start = searcher.lexicon, searcher.masked_lm, start
        phones = searcher.phone_model.posteriors(evidence.hidden)
        anchors = place_proposal(evidence.proposal or (), phones, self._lexicon)
        self._syllables = Syllables(phones, anchors, self._lexicon)
        self.scored: ScoredLattice = build_lattice(self._syllables, self._lexicon, start)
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
