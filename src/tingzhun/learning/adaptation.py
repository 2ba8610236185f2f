"""A speaker's voice from their corrected utterances, tried on some that it was not fitted to."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from tingzhun.core.weights import Voice
from tingzhun.domain.guidance import Guidance, Wording
from tingzhun.learning.confusions import Confusions, confusion_tables, count_confusions
from tingzhun.learning.layers import fit_layer
from tingzhun.learning.lessons import Lesson, is_verbatim, proposed_syllables
from tingzhun.search.pipeline import Searcher
from tingzhun.search.result import SearchResult, read_result
from tingzhun.search.scored_lattice import forward_backward
from tingzhun.search.state import SearchState

MIN_LESSONS = 8

_MAX_TRIED = 30  # the latest lessons, each of which is held back once
_MAX_FOLDS = 4
_RIDGE = 8.0
# Of the phone model and of the proposer, which a strong accent misleads the most.
_TRUSTS = ((1, 1), (1, 0.7), (1, 0.5), (1, 0.3), (1, 0.15), (0.8, 1.15), (0.6, 1.3))
_TRUST_RIDGE = 0.7
_SHARPNESS = 2  # brings the expected errors closer to those of the best path

Taught = tuple[Lesson, Confusions]


@dataclass(frozen=True)
class Adaptation:
    voice: Voice | None  # None if there was too little to learn from, or it did harm
    lessons: int  # whose text matched their audio
    errors_before: int = 0  # on those that were held back
    errors_after: int = 0
    uses_wording: bool = False  # the speaker's phrases did no harm there either
    uses_examples: bool = False  # hearing some of their phrases before others removed errors


class _Case(NamedTuple):
    """A lesson that is held back, with what the others taught."""

    lesson: Lesson
    voice: Voice
    wording: Guidance
    state: SearchState  # with that voice


def verbatim_among(lessons: Iterable[Lesson], searcher: Searcher, groups: Guidance) -> list[Taught]:
    """Return the lessons whose text is what was said, each with its confusions."""
    layer = searcher.phone_model.group_layer(groups.accent, groups.gender)
    verbatim = []
    for lesson in lessons:
        phones = searcher.phone_model.posteriors(lesson.evidence.hidden, layer)
        written = proposed_syllables(lesson, phones, searcher.lexicon)
        if is_verbatim(lesson, phones, written):
            verbatim.append((lesson, count_confusions(lesson, phones, written)))
    return verbatim


def adapt(verbatim: list[Taught], searcher: Searcher, groups: Guidance) -> Adaptation:
    """Fit a voice, and cross-validate it on the latest lessons.

    `groups` has the speaker's accent and gender, and nothing that was learned.
    """
    phone_model = searcher.phone_model
    start = phone_model.group_layer(groups.accent, groups.gender)
    if (count := len(verbatim)) < MIN_LESSONS:
        return Adaptation(None, count)

    def fitted(taught: Sequence[Taught]) -> Voice:
        own, confusions = zip(*taught, strict=True)
        initials, finals, tones = confusion_tables(confusions)
        return Voice(fit_layer(own, phone_model, start, _RIDGE), initials, finals, tones)

    cases, size = [], math.ceil(count / _MAX_FOLDS)
    for first in range(max(count - _MAX_TRIED, 0), count, size):
        taught = verbatim[:first] + verbatim[first + size :]
        texts = ["".join(lesson.tokens) for lesson, _ in taught]
        wording = replace(groups, wording=(Wording.of(texts, searcher.lexicon),))
        voice = fitted(taught)
        for lesson, _ in verbatim[first : first + size]:
            state = searcher.prepare(lesson.heard, replace(groups, voice=voice))
            cases.append(_Case(lesson, voice, wording, state))
    trust = _best_trust(cases)
    cases = [case._replace(voice=case.voice.with_trust(*trust)) for case in cases]
    before = _errors(cases, (searcher.search(case.lesson.heard, groups) for case in cases))
    lattices = (
        case.state.scored.weighted(case.state.weights.trusting(case.voice)) for case in cases
    )
    after = _errors(cases, (read_result(each, {}, searcher.lexicon) for each in lattices))
    is_kept = after <= before
    worded = (
        searcher.search(
            case.lesson.heard, replace(case.wording, voice=case.voice if is_kept else None)
        )
        for case in cases
    )
    uses_wording = _errors(cases, worded) <= min(before, after)
    kept = fitted(verbatim).with_trust(*trust) if is_kept else None
    return Adaptation(kept, count, before, after, uses_wording)


def _best_trust(cases: Sequence[_Case]) -> tuple[float, float]:
    """Return the trust with the fewest expected errors. It is drawn towards 1."""
    losses = _TRUST_RIDGE * np.square(np.log(_TRUSTS)).sum(axis=1)
    for lesson, voice, _, state in cases:
        errors = lesson.arc_errors(state.scored.lattice)
        for number, trust in enumerate(_TRUSTS):
            own = state.scored.weighted(state.weights.trusting(voice.with_trust(*trust))).lattice
            scores = _SHARPNESS * (own.acoustic + own.language)
            losses[number] += (
                forward_backward(own.sources, own.targets, scores, len(own.times))[0] @ errors
            )
    return _TRUSTS[losses.argmin()]


def _errors(cases: Sequence[_Case], results: Iterable[SearchResult]) -> int:
    texts = ([column.best.lower() for column in each.columns if column.best] for each in results)
    return sum(map(Levenshtein.distance, (case.lesson.tokens for case in cases), texts))
