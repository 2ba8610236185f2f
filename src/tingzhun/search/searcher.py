"""The cheap half of recognition, which can be repeated: from evidence to candidate columns."""

import json
from dataclasses import dataclass
from pathlib import Path

from tingzhun.acoustic.phone_model import PhoneModel
from tingzhun.core.evidence import Evidence
from tingzhun.core.lattice import Lattice
from tingzhun.core.transcript import Column
from tingzhun.core.units import Seconds
from tingzhun.core.weights import Weights
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.masked_lm import MaskedLM
from tingzhun.search.anchors import place_proposal
from tingzhun.search.building import build_lattice
from tingzhun.search.columns import align_lattice
from tingzhun.search.masking import predict_characters, predict_words
from tingzhun.search.punctuation import place_marks, proposed_marks, punctuate
from tingzhun.search.rescoring import Rescoring
from tingzhun.search.scored import ScoredLattice

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

_LEAST_TO_RESCORE = 1e-8  # low, because the masked LM can lift an arc a long way
_LEAST_TO_KEEP = 1e-7


@dataclass(frozen=True)
class Found:
    columns: tuple[Column, ...]
    marks: dict[int, str]  # the punctuation after a column, by its index
    lattice: Lattice


class Searcher:
    def __init__(self, phone_model: PhoneModel, lexicon: Lexicon, masked_lm: MaskedLM) -> None:
        self.phone_model = phone_model
        self.lexicon = lexicon
        self.masked_lm = masked_lm
        saved = json.loads(WEIGHTS_FILE.read_bytes())
        self.weights = {mode: [Weights(**stage) for stage in saved[mode]] for mode in saved}

    def search(self, evidence: Evidence, start: Seconds) -> Found:
        first, second, last = self.weights["fast" if evidence.proposal is None else "accurate"]
        search = Search(self, evidence, start)
        search.ask_about_words(first)
        search.ask_about_characters(second)
        return search.finish(last)


class Search:
    """One utterance's search. Each step first weighs the scores that are known by then, and is
    apart from the others so that its weights can be fitted.
    """

    def __init__(self, searcher: Searcher, evidence: Evidence, start: Seconds) -> None:
        self._lexicon, self._masked_lm = searcher.lexicon, searcher.masked_lm
        phones = searcher.phone_model.posteriors(evidence.hidden)
        anchors = place_proposal(evidence.proposal or (), phones, self._lexicon)
        self.scored: ScoredLattice = build_lattice(phones, anchors, self._lexicon, start)
        self._marks = proposed_marks(anchors, start)

    def ask_about_words(self, weights: Weights) -> None:
        self.scored = self.scored.weighed(weights).pruned(_LEAST_TO_RESCORE)
        network = align_lattice(self.scored.lattice, self._lexicon)
        self._marks = punctuate(network.columns, self._marks, self._masked_lm)
        self._rescoring = Rescoring(self.scored.lattice, self._masked_lm, self._lexicon)
        predictions = predict_words(network.columns, self._marks, self._masked_lm, self._lexicon)
        self.scored = self.scored.with_token_scores(self._rescoring.add_round(network, predictions))

    def ask_about_characters(self, weights: Weights) -> None:
        network = align_lattice(self.scored.weighed(weights).lattice, self._lexicon)
        predictions = predict_characters(network.columns, self._marks, self._masked_lm)
        self.scored = self.scored.with_token_scores(self._rescoring.add_round(network, predictions))

    def finish(self, weights: Weights) -> Found:
        lattice = self.scored.weighed(weights).pruned(_LEAST_TO_KEEP).lattice
        columns = align_lattice(lattice, self._lexicon).columns
        return Found(tuple(columns), place_marks(columns, self._marks), lattice)
