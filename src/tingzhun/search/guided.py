"""The part of search that guidance adds: terms compete with the ordinary text, on its lattice."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.lattice import Lattice
from tingzhun.core.transcript import Column, GrammarMatch, Mention, Understanding
from tingzhun.core.units import Ints, Seconds
from tingzhun.core.weights import Weights
from tingzhun.domain.guidance import Guidance
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.masked_lm import MaskedLM
from tingzhun.search.columns import align_lattice
from tingzhun.search.forward_backward import arc_posteriors, even_scores, forward_backward
from tingzhun.search.found import LEAST_TO_KEEP, Found
from tingzhun.search.linking import find_links, link
from tingzhun.search.mentions import find_mentions, gather_rivals, spelled, without_blends
from tingzhun.search.neighbours import neighbour_scores
from tingzhun.search.ordinary import Reading, rival_scores
from tingzhun.search.parsing import Parse, parse
from tingzhun.search.pins import broken_pins
from tingzhun.search.punctuation import Marks, place_marks
from tingzhun.search.scored import ScoredLattice, Scores, joined, select_arcs
from tingzhun.search.spotting import Spot, spot_posteriors
from tingzhun.search.syllables import Syllables
from tingzhun.search.term_arcs import is_only_latin, sound_matches, term_arcs, term_scores
from tingzhun.search.term_context import context_scores
from tingzhun.search.understanding import find_conflicts, match_question

_LEAST_TO_LINK = 1e-7
_LEAST_WAY_IN = 1e-4


def ways_to_spots(lattice: Lattice, spots: Sequence[Spot]) -> NDArray[np.bool_]:
    """The arcs that lead to and from the spots, which pruning has to spare."""
    sources, targets = np.array([(s.source, s.target) for s in spots], np.int32).reshape(-1, 2).T
    scores = np.append(lattice.acoustic + lattice.language, even_scores(lattice, sources, targets))
    sources, targets = np.append(lattice.sources, sources), np.append(lattice.targets, targets)
    order = np.argsort(sources, kind="stable")
    posteriors = np.empty(len(order))
    nodes = len(lattice.times)
    posteriors[order] = forward_backward(sources[order], targets[order], scores[order], nodes)[0]
    return posteriors[: len(lattice.sources)] >= _LEAST_WAY_IN


class GuidedSearch:
    """Its steps are apart, like those of `Search`, so that their weights can be fitted."""

    def __init__(
        self,
        ordinary: ScoredLattice,
        marks: Marks,
        spots: Sequence[Spot],
        guidance: Guidance,
        lexicon: Lexicon,
    ) -> None:
        self._ordinary, self._marks = ordinary, marks
        self._guidance, self._lexicon = guidance, lexicon
        self._times = ordinary.lattice.times
        likely = ordinary.pruned(LEAST_TO_KEEP).lattice
        self._reading = Reading(align_lattice(likely, lexicon).columns, marks)
        text = "".join(self._reading.tokens).lower()
        self._spots = [s for s in spots if not any(w.lower() in text for w in s.form.unless)]
        self._stretches = [
            self._reading.between(*self._times[[s.source, s.target]]) for s in self._spots
        ]
        self.scored = ordinary
        self._pins: Sequence[Column] = ()
        self._arc_spots: Ints = np.full(len(ordinary.lattice.sources), -1, np.int32)

    def add_terms(self, syllables: Syllables, start: Seconds, weights: Weights) -> None:
        if not (spots := self._spots):
            return
        arcs = term_arcs(spots, syllables, start).weighed(weights)
        starts, ends = self._times[arcs.lattice.sources], self._times[arcs.lattice.targets]
        own = term_scores(spots, arcs, syllables, self._reading, self._guidance)
        rival = rival_scores(self._ordinary, weights, starts, ends)
        # The proposer's Latin words are taken on trust, and a list only says how to spell them.
        latin = np.array(list(map(is_only_latin, spots)))
        scores = {name: values * ~latin for name, values in {**own, **rival}.items()}
        scores["respelled"] = latin * (1 + sound_matches(spots) / 8)
        scores["term_acoustic"] = ~latin * (
            arcs.lattice.acoustic - weights.overruled * arcs.scores.get("overruled", 0)
        )
        scores["spot"] = np.arange(len(spots)) + 1.0
        both = joined([self._ordinary, replace(arcs, scores={**arcs.scores, **scores})])
        scores = dict(both.scores)
        self._own_spots = scores.pop("spot").astype(np.int32) - 1
        self.scored = replace(both, scores=scores)
        self._arc_spots = _spelling_spots(both.lattice, self._own_spots, spots)

    def ask_about_names(self, masked_lm: MaskedLM, weights: Weights) -> None:
        if self._spots:
            posteriors = self._posteriors(weights, self._own_spots)
            scores = context_scores(
                self._spots, self._stretches, posteriors, self._reading, masked_lm, self._lexicon
            )
            by_arc: Scores = {n: np.append(v, 0)[self._own_spots] for n, v in scores.items()}
            self.scored = replace(self.scored, scores={**self.scored.scores, **by_arc})

    def apply_facts(self, weights: Weights) -> None:
        if not (self._spots and self._guidance.knowledge):
            return
        likely = np.flatnonzero(self._posteriors(weights, self._arc_spots) >= _LEAST_TO_LINK)
        names = {n: self._spots[n] for n in likely.tolist() if self._spots[n].form.entities}
        if links := find_links(names, self._stretches, self._reading, self._guidance.knowledge):
            self.scored, self._arc_spots = link(self.scored, self._arc_spots, self._spots, links)

    def pin(self, pins: Sequence[Column]) -> None:
        if pins:
            self._pins, broken = pins, broken_pins(self.scored.lattice, pins)
            self.scored = replace(self.scored, scores={**self.scored.scores, "broken_pin": broken})

    def ask_about_neighbours(self, masked_lm: MaskedLM, weights: Weights) -> None:
        lattice, reading = self.scored.weighed(weights).lattice, self._reading
        changes = [
            (rival.start, rival.end)
            for rival in gather_rivals(lattice, self._arc_spots, self._spots, self._times)
            if rival.probability > 0.5 and spelled(rival, reading) is None
        ]
        for pin in self._pins:
            stretch = reading.between(pin.start, pin.end)
            if "".join(reading.tokens[stretch.start : stretch.stop]) != pin.best:
                changes.append((pin.start, pin.end))
        if changes:
            scores = neighbour_scores(lattice, changes, self._marks, masked_lm, self._lexicon)
            self.scored = self.scored.with_token_scores(scores)

    def finish(self, weights: Weights) -> Found:
        lattice, arc_spots = self.scored.weighed(weights).lattice, self._arc_spots
        guidance, questions, lexicon = self._guidance, self._guidance.questions, self._lexicon
        sentence = None
        if guidance.grammar:
            sentence = parse(lattice, arc_spots, self._spots, guidance.grammar, guidance.knowledge)
            lattice = _led_by(lattice, sentence) if sentence else lattice
        rivals = gather_rivals(lattice, arc_spots, self._spots, self._times)
        kept = arc_posteriors(lattice) >= LEAST_TO_KEEP
        lattice, arc_spots = select_arcs(lattice, kept), arc_spots[kept]
        columns = align_lattice(lattice, lexicon).columns
        if raised := without_blends(lattice, arc_spots, rivals, Reading(columns, self._marks)):
            lattice, columns = raised, align_lattice(raised, lexicon).columns
        reading = Reading(columns, self._marks)
        found = find_mentions(rivals, reading, lexicon)
        grammar = GrammarMatch() if guidance.grammar else None
        if sentence:
            slots: list[Mention] = [
                replace(mention, kind=kind)
                for spot, kind in sentence.slots
                for mention, rival, _ in found
                if spot in rival.spots
            ]
            grammar = GrammarMatch(sentence.rule, tuple(slots), sentence.tags)
        understanding = Understanding(
            tuple(mention for mention, *_ in found),
            tuple(find_conflicts(found, reading, guidance.knowledge) if guidance.knowledge else ()),
            match_question(found, reading, questions, lexicon) if questions else None,
            grammar,
        )
        return Found(tuple(columns), place_marks(columns, self._marks), lattice, understanding)

    def _posteriors(self, weights: Weights, arc_spots: Ints) -> NDArray[np.float64]:
        return spot_posteriors(self.scored.weighed(weights).lattice, arc_spots, len(self._spots))


def _spelling_spots(lattice: Lattice, own: Ints, spots: Sequence[Spot]) -> Ints:
    """A word of the lexicon that spells a spotted name is that name, and facts must see it."""
    names = {(s.source, s.target, s.form.text): n for n, s in enumerate(spots) if s.form.entities}
    nodes = len(lattice.times)
    wanted = [source * nodes + target for source, target, _ in names]
    arc_spots = own.copy()
    for arc in np.flatnonzero(
        np.isin(lattice.sources * nodes + lattice.targets, wanted) & (own < 0)
    ):
        key = int(lattice.sources[arc]), int(lattice.targets[arc]), lattice.word(int(arc))
        arc_spots[arc] = names.get(key, -1)
    return arc_spots


def _led_by(lattice: Lattice, sentence: Parse) -> Lattice:
    """Raise a path until it has nine tenths of the probability."""
    scores, arcs = lattice.acoustic + lattice.language, list(sentence.arcs)
    total = forward_backward(lattice.sources, lattice.targets, scores, len(lattice.times))[1]
    language = lattice.language.copy()
    language[arcs] += total - scores[arcs].sum() + np.log(9)
    return replace(lattice, language=language)
