"""Fitting the shipped weights of the search, for each kind of proposal.

One set serves both shipped Whispers, so it is fitted on the evidence of both. The set for a
proposer of text alone is fitted on turbo's text, and on the right text.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from tqdm import tqdm

from tingzhun.core.evidence import ProposedToken
from tingzhun.core.units import Samples
from tingzhun.evaluation.scoring import hear
from tingzhun.formats.tables.manifests import Entry
from tingzhun.learning.lessons import Lesson, place_text
from tingzhun.learning.weight_fitting import fit_stages, fitted_part
from tingzhun.recognizer import Recognizer
from tingzhun.search.pipeline import Searcher
from tingzhun.training.augmentation import augment
from tingzhun.training.surroundings import Surroundings

WHISPERS_BY_KIND = {"accurate": ("turbo", "small"), "fast": ("small",), "text_only": ("turbo",)}

_TURBO_TEXT_EVERY = 4  # the rest get the right text, as a proposer is chosen for its few errors
_MAX_PACE = 1.5  # of a degraded copy


def lessons_of(
    recognizer: Recognizer, entry: Entry, spoil: Callable[[Samples], Samples] | None = None
) -> Iterator[Lesson]:
    """Listen to a recording, or to a spoilt copy, and place its right text on the evidence."""
    heard = [each.evidence for each in hear(recognizer, entry, spoil).utterances]
    return place_text(entry.text, heard, recognizer.searcher)


def dev_lessons(
    recognizer: Recognizer,
    entries: Sequence[Entry],
    surroundings: Surroundings,
    degraded_every: int,
    *,
    is_loose: bool,
) -> Iterator[Lesson]:
    """Yield the lessons of every recording, and those of a faster, noisier copy of some."""
    for index, entry in enumerate(tqdm(entries, "Listening", disable=None)):
        lessons = list(lessons_of(recognizer, entry))
        if index % degraded_every == 0:
            lessons += lessons_of(recognizer, entry, partial(_degraded, surroundings, index))
        yield from (replace(each, is_loose=is_loose) for each in lessons)


def fit_search_weights(
    kind: str, by_whisper: Mapping[str, tuple[Searcher, Sequence[Lesson]]]
) -> list[dict[str, float]]:
    """Return each stage's fitted weights for one kind of proposal, as they are saved."""
    taught = [
        (searcher, _as_kind(kind, lesson, number))
        for searcher, lessons in (by_whisper[size] for size in WHISPERS_BY_KIND[kind])
        for number, lesson in enumerate(lessons)
    ]
    return list(map(fitted_part, fit_stages(taught, taught[0][0].weights[kind])))


def _degraded(surroundings: Surroundings, seed: int, audio: Samples) -> Samples:
    return augment(audio.mean(axis=1), surroundings, np.random.default_rng(seed), _MAX_PACE)


def _as_kind(kind: str, lesson: Lesson, number: int) -> Lesson:
    evidence = lesson.evidence
    if kind == "fast":
        evidence = replace(evidence, proposal=None)
    elif kind == "text_only":
        evidence = evidence.without_probabilities()
        if number % _TURBO_TEXT_EVERY != 1 and not lesson.is_loose:
            right = tuple(ProposedToken(anchor.text) for anchor in lesson.anchors)
            evidence = replace(evidence, proposal=right)
    return replace(lesson, evidence=evidence)
