"""Weights for a user's own proposer or domain, kept only if speech that is held back agrees."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message
from tingzhun.core.transcript import Transcript
from tingzhun.core.weights import Weights
from tingzhun.domain.guidance import Guidance
from tingzhun.evaluation.scoring import Hearing, score
from tingzhun.learning.lessons import place_text
from tingzhun.learning.weight_fitting import fit_stages, fitted_part
from tingzhun.recognizer import Recognizer
from tingzhun.search.weight_files import kind_of

MIN_RECORDINGS = 12

_HELD_BACK_EVERY = 4
_RIDGE = 5.0  # towards the shipped weights, which a few minutes of speech should not overturn
_TERM_FACTORS = (1, 0.85, 1.15, 0.7, 1.3)


@dataclass(frozen=True)
class Tuning:
    weights: dict[str, list[dict[str, float]]]  # each stage's, by the kind of proposal
    errors_before: int  # in what was held back
    errors_after: int
    characters: int


def tune_weights(recognizer: Recognizer, hearings: Sequence[Hearing], guidance: Guidance) -> Tuning:
    hearings = [each for each in hearings if each.utterances and each.entry.text]
    if len(hearings) < MIN_RECORDINGS:
        raise FormatError(Message("too_few_to_tune", minimum=MIN_RECORDINGS, count=len(hearings)))
    searcher, kind = recognizer.searcher, kind_of(hearings[0].utterances[0].evidence)
    held = hearings[::_HELD_BACK_EVERY]
    taught = [each for place, each in enumerate(hearings) if place % _HELD_BACK_EVERY]
    before = searcher.weights[kind]

    def errors(stages: list[Weights], own: Sequence[Hearing]) -> int:
        searcher.weights[kind] = stages
        try:
            found = (Transcript(tuple(recognizer.search_all(h.utterances, guidance))) for h in own)
            return sum(score(h.entry.text, text).errors for h, text in zip(own, found, strict=True))
        finally:
            searcher.weights[kind] = before

    lessons = [
        lesson
        for each in taught
        for lesson in place_text(each.entry.text, [h.evidence for h in each.utterances], searcher)
    ]
    after = fit_stages([(searcher, each) for each in lessons], before, _RIDGE, stays_near=True)
    if guidance.has_terms:
        tries = ([replace(w, term_match=w.term_match * x) for w in after] for x in _TERM_FACTORS)
        after = min(tries, key=lambda stages: errors(stages, taught))
    counts = errors(before, held), errors(after, held)
    kept = after if counts[1] <= counts[0] else before
    stages = [fitted_part(each) | {"term_match": each.term_match} for each in kept]
    characters = sum(score(each.entry.text, Transcript(())).characters for each in held)
    return Tuning({kind: stages}, *counts, characters)
