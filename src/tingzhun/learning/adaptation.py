"""A speaker's voice from their corrected utterances, tried on some that it was not fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from rapidfuzz.distance import Levenshtein

from tingzhun.core.units import Floats
from tingzhun.core.weights import Voice, Weights
from tingzhun.domain.compiling import wording_library
from tingzhun.domain.guidance import Guidance
from tingzhun.language.syllables import FINALS, INITIALS
from tingzhun.learning.layers import fit_layer
from tingzhun.learning.lessons import ERROR_COST, Lesson, is_verbatim, proposed_syllables
from tingzhun.search.pipeline import Searcher
from tingzhun.search.result import MIN_ARC_POSTERIOR
from tingzhun.search.scored_lattice import forward_backward
from tingzhun.search.state import SearchState, WordLattice
from tingzhun.search.terms.arcs import add_terms
from tingzhun.search.terms.spotting import spot_terms
from tingzhun.search.terms.understanding import read_guided_result
from tingzhun.search.weight_files import kind_of

MIN_LESSONS = 8

_HELD_BACK_EVERY = 5
_MAX_HELD_BACK = 30
_CONFUSION_PRIOR = 5  # times that each unit is assumed to have been written rightly
# One source gains what the other loses. Left free, both rise, as the loss rewards being sure.
_TRUSTS = (0.8, 0.9, 1, 1.12, 1.25)
_TRUST_RIDGE = 25.0


@dataclass(frozen=True)
class Adaptation:
    voice: Voice | None  # None if there was too little to learn from, or the update was worse
    lessons: int  # whose text matched their audio
    errors_before: int = 0  # on those that were held back
    errors_after: int = 0
    uses_wording: bool = False  # the speaker's phrases did no harm there either


def adapt(lessons: Sequence[Lesson], searcher: Searcher, current: Guidance) -> Adaptation:
    """Fit a voice, and try it on lessons that are held back.

    `current` has the speaker's groups, and any voice that the new one must be as good as. Lessons
    keep their order from one call to the next, so what is held back stays held back.
    """
    phone_model = searcher.phone_model
    groups = phone_model.group_layer(current.accent, current.gender)
    taught, held_back, pairs = [], [], []
    for number, lesson in enumerate(lessons):
        phones = phone_model.posteriors(lesson.evidence.hidden, groups)
        written = proposed_syllables(lesson, phones, searcher.lexicon)
        if not is_verbatim(lesson, phones, written):
            continue
        if number % _HELD_BACK_EVERY == 2 and number < _HELD_BACK_EVERY * _MAX_HELD_BACK:
            held_back.append(lesson)
            continue
        taught.append(lesson)
        both = zip(written, lesson.syllables, strict=True)
        pairs += [(base, said.base) for base, said in both if said and base is not None]
    count = len(taught) + len(held_back)
    if count < MIN_LESSONS or not (taught and held_back):
        return Adaptation(None, count)
    initials, finals = _confusions(pairs)
    voice = Voice(fit_layer(taught, phone_model, groups), initials, finals)
    before, after = (
        _Trial(held_back, searcher, each) for each in (current, replace(current, voice=voice))
    )
    voice = min(
        (replace(voice, phone_trust=trust, proposer_trust=1 / trust) for trust in _TRUSTS),
        key=after.loss,
    )
    errors = before.errors(current.voice), after.errors(voice)
    is_better = errors[1] <= errors[0]
    trial, kept = (after, voice) if is_better else (before, current.voice)
    wording = wording_library(("".join(lesson.tokens) for lesson in taught), searcher.lexicon)
    uses_wording = trial.errors(kept, Guidance(wording=(wording,))) <= min(errors)
    return Adaptation(voice if is_better else None, count, *errors, uses_wording)


def _confusions(pairs: Sequence[tuple[int, int]]) -> list[Floats]:
    """Return the confusion tables [written, said] of initials and of finals."""
    tables = []
    units = np.divmod(np.array(pairs, np.intp).reshape(-1, 2).T, len(FINALS))
    for (written, said), size in zip(units, (len(INITIALS), len(FINALS)), strict=True):
        counts = _CONFUSION_PRIOR * np.eye(size, dtype=np.float32)
        np.add.at(counts, (written, said), 1)
        tables.append(counts / counts.sum(axis=1, keepdims=True))
    return tables


class _Trial:
    """Searches lessons without the masked LM, which costs too much and which no voice changes."""

    def __init__(self, lessons: Sequence[Lesson], searcher: Searcher, guidance: Guidance) -> None:
        self._lexicon = searcher.lexicon
        self._cases: list[tuple[Lesson, WordLattice, Weights, Floats]] = []
        for lesson in lessons:
            weights = searcher.weights[kind_of(lesson.evidence)][0]
            words = searcher.build(lesson.heard, guidance)
            words = replace(words, scored=words.scored.weighted(weights).pruned(MIN_ARC_POSTERIOR))
            costs = ERROR_COST * np.array(lesson.arc_errors(words.scored.lattice), np.float32)
            self._cases.append((lesson, words, weights, costs))

    def loss(self, voice: Voice) -> float:
        """Return how much probability goes to paths with errors. Trust is drawn towards 1."""
        total = _TRUST_RIDGE * ((voice.phone_trust - 1) ** 2 + (voice.proposer_trust - 1) ** 2)
        for _, words, weights, costs in self._cases:
            lattice = words.scored.weighted(weights.trusting(voice)).lattice
            scores, nodes = lattice.acoustic + lattice.language, len(lattice.times)
            total += forward_backward(lattice.sources, lattice.targets, scores, nodes)[1]
            total -= forward_backward(lattice.sources, lattice.targets, scores - costs, nodes)[1]
        return total

    def errors(self, voice: Voice | None, wording: Guidance | None = None) -> int:
        """Count the token errors with that voice's trust, and with the phrases of `wording`."""
        total = 0
        for lesson, words, weights, _ in self._cases:
            state = SearchState.of(
                words, wording or Guidance(), weights.trusting(voice), self._lexicon
            )
            result = state.baseline
            if wording:
                state = add_terms(state, spot_terms(words.spans, wording), words.spans)
                result = read_guided_result(state, self._lexicon)
            tokens = [column.best.lower() for column in result.columns if column.best]
            total += Levenshtein.distance(lesson.tokens, tokens)
        return total
