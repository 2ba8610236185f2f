"""The cheap half of recognition, which can be repeated: from evidence to candidate columns."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tingzhun.acoustic.phone_model import PhoneModel, Posteriors
from tingzhun.core.evidence import Evidence, ProposedToken, TimedEvidence
from tingzhun.core.transcript import Column
from tingzhun.core.units import FRAME_SECONDS, Floats
from tingzhun.core.weights import Weights
from tingzhun.domain.guidance import Guidance
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.masked_lm import MaskedLM
from tingzhun.language.name_model import NAME_HEAD
from tingzhun.language.punctuation_model import PUNCTUATION_HEAD
from tingzhun.language.tagger import Tagger, load_tagger
from tingzhun.search.anchors import Anchor, digit_frames, place_proposal
from tingzhun.search.final_marks import final_marks, mark_between
from tingzhun.search.lattice_builder import build_lattice
from tingzhun.search.lm_rescoring import rescore_characters, rescore_neighbours, rescore_words
from tingzhun.search.pins import apply_pins
from tingzhun.search.preceding import Preceding, related, without_rivals
from tingzhun.search.punctuation import closed_as_question, place_marks, proposed_marks
from tingzhun.search.result import SearchResult, add_doubt, read_result
from tingzhun.search.spans import SpanEvidence
from tingzhun.search.spellings import Speller
from tingzhun.search.state import SearchState, WordLattice
from tingzhun.search.terms.arcs import add_terms, label_spelled_names
from tingzhun.search.terms.context import rescore_names
from tingzhun.search.terms.facts import apply_facts
from tingzhun.search.terms.spotting import spot_terms
from tingzhun.search.terms.understanding import read_guided_result
from tingzhun.search.weight_files import kind_of, load_weights

_MIN_MEAN_MATCH = -2.5


class Searcher:
    """Holds the models and weights. All else that a step needs is passed to it."""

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
        self.punctuation_model = load_tagger(PUNCTUATION_HEAD, masked_lm)
        self.weights = load_weights(tuned)

    @cached_property
    def name_model(self) -> Tagger | None:
        return load_tagger(NAME_HEAD, self.masked_lm)

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.lexicon, self.name_model)

    def search(
        self, heard: TimedEvidence, guidance: Guidance, preceding: Preceding = ()
    ) -> SearchResult:
        return self.finish(self.prepare(heard, guidance, preceding))

    def prepare(
        self, heard: TimedEvidence, guidance: Guidance, preceding: Preceding = ()
    ) -> SearchState:
        """Run every step that does not depend on the operator's pins."""
        lexicon = self.lexicon
        first, second, last = self.stage_weights(heard.evidence, guidance)
        words = self.build(heard, guidance)
        spots, proposed = spot_terms(words.spans, guidance), words.marks
        passage = related([anchor.text for anchor in words.spans.anchors], guidance)
        masked_lm = self.masked_lm.after(without_rivals(passage + preceding, spots, lexicon))
        # The punctuation model sets the mark that is written.
        if guidance.has_terms and guidance.questions and self.punctuation_model:
            words = replace(words, marks=closed_as_question(words.marks, words.spans.anchors))
        # Terms join after both rounds, so that a wrong one cannot spoil its neighbours' context.
        words, by_word = rescore_words(words, first, spots, masked_lm, lexicon)
        words = rescore_characters(words, second, by_word, masked_lm, lexicon)
        state = SearchState.of(words, guidance, last, lexicon)
        state = add_terms(state, spots, words.spans)
        state = rescore_names(state, self.masked_lm, lexicon)
        state = label_spelled_names(state)
        model, frames = (
            self.punctuation_model,
            digit_frames(words.spans.anchors, heard.evidence.proposal or ()),
        )
        return replace(
            apply_facts(state),
            final_marks=final_marks(state.baseline.columns, proposed, model) if model else None,
            digit_times=[
                (heard.start + a * FRAME_SECONDS, heard.start + b * FRAME_SECONDS)
                for a, b in frames
            ],
        )

    def finish(self, state: SearchState, pins: Sequence[Column] = ()) -> SearchResult:
        """Run the last steps, which are quick. `pins` are the columns that an operator fixed."""
        result = state.baseline
        if pins or state.guidance.has_terms:
            state = apply_pins(state, pins)
            state = rescore_neighbours(state, pins, self.masked_lm, self.lexicon)
            result = read_guided_result(state, self.lexicon)
        marks = place_marks(result.columns, state.final_marks or state.marks)
        in_digits = frozenset(
            index
            for index, column in enumerate(result.columns)
            if any(start <= column.moment < end for start, end in state.digit_times)
        )
        ending = proposal[-1].mark if (proposal := state.heard.evidence.proposal) else ""
        result = replace(result, marks=marks, in_digits=in_digits, proposed_ending=ending)
        return add_doubt(result, state.heard, pins)

    def mark_between(self, before: SearchResult, after: SearchResult) -> str | None:
        """Return the mark that joins two utterances, or None if the first ends its sentence."""
        model = self.punctuation_model
        if not model:
            return None
        return mark_between(before.columns, before.proposed_ending, after.columns, model)

    def build(self, heard: TimedEvidence, guidance: Guidance) -> WordLattice:
        """Build the word lattice, with the layers of the speaker's groups and voice."""
        evidence, voice = heard.evidence, guidance.voice
        layer = self.phone_model.group_layer(guidance.accent, guidance.gender)
        spans = self._find_spans(evidence, guidance, layer + voice.layer if voice else layer)
        scored = build_lattice(spans, self.lexicon, heard.start, is_text_only=evidence.is_text_only)
        return WordLattice(heard, spans, scored, proposed_marks(spans.anchors, heard.start))

    def stage_weights(self, evidence: Evidence, guidance: Guidance) -> list[Weights]:
        """Return the weights before, between and after the masked LM's two rounds."""
        stages = (each.trusting(guidance.voice) for each in self.weights[kind_of(evidence)])
        return [replace(w, term_match=w.term_match * guidance.term_weight) for w in stages]

    def sketch(self, heard: TimedEvidence) -> tuple[Column, ...]:
        """Return rough columns, from the phone model and the lexicon alone."""
        words = self.build(heard, Guidance())
        scored = words.scored.weighted(self.weights[kind_of(heard.evidence)][0])
        return read_result(scored, words.marks, self.lexicon).columns

    def may_hold(self, evidence: Evidence, guidance: Guidance) -> bool:
        """Return whether any of the terms sounds close enough to be worth a search."""
        spots = spot_terms(self._find_spans(evidence, guidance), guidance)
        return any(np.mean(spot.matches) > _MIN_MEAN_MATCH for spot in spots)

    def align(
        self,
        hidden: NDArray[np.float16],
        text: Sequence[ProposedToken],
        layer: Floats | None = None,
    ) -> tuple[Posteriors, list[Anchor]]:
        """Return the phone posteriors of hidden frames, and a text's anchors on them."""
        phones = self.phone_model.posteriors(hidden, layer)
        return phones, place_proposal(text, phones, self.lexicon)

    def _find_spans(
        self, evidence: Evidence, guidance: Guidance, layer: Floats | None = None
    ) -> SpanEvidence:
        phones, anchors = self.align(evidence.hidden, evidence.proposal or (), layer)
        return SpanEvidence(phones, anchors, self.lexicon, guidance.voice, guidance.accent)
