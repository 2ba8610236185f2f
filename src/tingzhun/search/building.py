"""The word lattice of one utterance, with every score that is known before the masked LM runs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tingzhun.acoustic.posteriors import Posteriors
from tingzhun.core.lattice import Lattice
from tingzhun.core.units import FRAME_SECONDS, Ints, Seconds
from tingzhun.language.lexicon import LONGEST_WORD, PARTICLES, Lexicon
from tingzhun.search.anchors import Anchor
from tingzhun.search.hypotheses import Hypotheses, list_hypotheses
from tingzhun.search.scored import ScoredLattice, Scores, sum_over_words
from tingzhun.search.spans import Spans, find_spans
from tingzhun.search.words import find_words

_DOUBTED = ("sound", "tone", "added", "dropped")
_RING_FRAMES = 3  # a syllable goes on for about this long from the phone model's last mark
_LEAST_PAUSE_FRAMES = 3  # a shorter gap belongs to the syllable before it


class _Arcs(NamedTuple):
    """Arcs of one kind, with tokens of their own."""

    sources: Ints
    targets: Ints
    tokens: Ints  # [arc, LONGEST_WORD]
    scores: Scores
    texts: NDArray[np.str_] = np.empty(0, str)  # [token]
    frames: Ints = np.empty((0, 2), np.int32)  # [token, 2]


def build_lattice(
    phones: Posteriors, anchors: Sequence[Anchor], lexicon: Lexicon, start: Seconds
) -> ScoredLattice:
    """The result is not weighed yet."""
    spans = find_spans(phones, anchors, lexicon.real_sounds)
    kinds = [_pauses(spans, anchors), _foreign_words(spans, anchors)]
    if len(spans.sources):
        kinds.append(_words(spans, anchors, phones, lexicon))
    offsets = np.cumsum([0, *(len(kind.texts) for kind in kinds)], dtype=np.int32)
    tokens = [
        np.where(k.tokens < 0, -1, k.tokens + n) for k, n in zip(kinds, offsets, strict=False)
    ]
    sources = np.concatenate([kind.sources for kind in kinds])
    order = np.argsort(sources, kind="stable")
    scores = {
        name: np.concatenate([k.scores.get(name, np.zeros(len(k.sources))) for k in kinds])[order]
        for name in dict.fromkeys(name for kind in kinds for name in kind.scores)
    }
    clarity = np.exp(spans.fits)
    doubt = (clarity * (1 - spans.sounds.max(axis=1))).sum() / (clarity.sum() + 1e-9)
    scores |= {f"{name}_in_doubt": scores[name] * doubt for name in _DOUBTED if name in scores}
    lattice = Lattice(
        start + spans.boundaries * FRAME_SECONDS,
        sources[order].astype(np.int32),
        np.concatenate([kind.targets for kind in kinds])[order].astype(np.int32),
        np.zeros(len(order)),
        np.zeros(len(order)),
        np.concatenate(tokens)[order],
        np.concatenate([kind.texts for kind in kinds]),
        start + np.concatenate([kind.frames for kind in kinds]) * FRAME_SECONDS,
    )
    return ScoredLattice(lattice, scores)


def _pauses(spans: Spans, anchors: Sequence[Anchor]) -> _Arcs:
    nodes = np.arange(len(spans.boundaries), dtype=np.int32)
    covered = _covered(anchors, spans.boundaries[:-1], spans.boundaries[1:])
    scores = _fit_scores(spans.pause_fits) | _loss_scores(covered, kept=0)
    return _Arcs(nodes[:-1], nodes[1:], np.full((len(covered), LONGEST_WORD), -1, np.int32), scores)


def _foreign_words(spans: Spans, anchors: Sequence[Anchor]) -> _Arcs:
    foreign = [anchor for anchor in anchors if anchor.foreign]
    frames = np.array([(anchor.start, anchor.end) for anchor in foreign], np.int32).reshape(-1, 2)
    tokens = np.full((len(foreign), LONGEST_WORD), -1, np.int32)
    tokens[:, 0] = np.arange(len(foreign))
    sources, targets = np.searchsorted(spans.boundaries, frames.T).astype(np.int32)
    texts = np.array([anchor.text for anchor in foreign], str)
    return _Arcs(sources, targets, tokens, {"foreign": np.ones(len(foreign))}, texts, frames)


def _words(spans: Spans, anchors: Sequence[Anchor], phones: Posteriors, lexicon: Lexicon) -> _Arcs:
    starts, stops = spans.boundaries[spans.sources], spans.boundaries[spans.targets]
    covered = _covered(anchors, starts, stops)
    hypotheses = list_hypotheses(spans, covered, lexicon)
    tokens, frequencies = find_words(spans, hypotheses, lexicon)
    lengths = (tokens >= 0).sum(axis=1)
    scores = sum_over_words(tokens, _character_scores(spans, covered, hypotheses, lexicon))
    scores |= {"word": frequencies, "word_count": np.ones(len(tokens))}
    scores["long_word"] = np.maximum(lengths - 2.0, 0)
    first, last = (
        hypotheses.spans[tokens[:, 0]],
        hypotheses.spans[tokens[np.arange(len(tokens)), lengths - 1]],
    )
    frames = _sounding(phones, starts, stops)[hypotheses.spans]
    texts = lexicon.characters[hypotheses.readings]
    return _Arcs(spans.sources[first], spans.targets[last], tokens, scores, texts, frames)


def _character_scores(
    spans: Spans, covered: Sequence[Sequence[Anchor]], rows: Hypotheses, lexicon: Lexicon
) -> Scores:
    """`Weights` says what each score is."""
    anchored = np.array([bool(anchors) for anchors in covered], np.float32)[rows.spans]
    by_span = _fit_scores(spans.fits) | _loss_scores(covered, kept=1)
    particle = np.isin(lexicon.characters[rows.readings], list(PARTICLES))
    repeated = np.array([any(anchor.repeated for anchor in anchors) for anchors in covered])
    return {
        **{name: values[rows.spans] for name, values in by_span.items()},
        "sound": np.log(rows.sound + 1e-6),
        "sound_near": np.log(rows.sound + 1e-2),
        "tone": np.log(rows.tone + 0.01),
        "proposed": np.log(rows.proposed + 2e-5) * anchored,
        "proposed_near": np.log(rows.proposed + 1e-2) * anchored,
        "proposed_sound": np.log(rows.proposed_sound + 1e-3) * anchored,
        "chosen": rows.chosen,
        "chosen_colloquial": rows.chosen * (particle | repeated[rows.spans]),
        "particle": particle.astype(np.float32),
        "added": 1 - anchored,
        "reading": lexicon.log_shares[rows.readings],
        "character": lexicon.log_characters[rows.readings],
        "character_count": np.ones(len(rows.spans)),
    }


def _fit_scores(fits: NDArray[np.float64]) -> dict[str, NDArray[np.floating]]:
    return {"fit": np.logaddexp(fits, -20), "fit_near": np.logaddexp(fits, -4)}


def _loss_scores(covered: Sequence[Sequence[Anchor]], kept: int) -> dict[str, NDArray[np.floating]]:
    overruled = [
        sum(max(a.probabilities[a.text], 0.5) for a in anchors if a.foreign) for anchors in covered
    ]
    return {
        "dropped": np.array([max(len(anchors) - kept, 0) for anchors in covered], float),
        "overruled": np.array(overruled, float),
    }


def _covered(anchors: Sequence[Anchor], starts: Ints, stops: Ints) -> list[Sequence[Anchor]]:
    nuclei = [anchor.nucleus for anchor in anchors]
    ranges = zip(np.searchsorted(nuclei, starts), np.searchsorted(nuclei, stops), strict=True)
    return [anchors[first:stop] for first, stop in ranges]


def _sounding(phones: Posteriors, starts: Ints, stops: Ints) -> Ints:
    """[span, 2]: the spans without the silence at either end."""
    marks = np.concatenate([[-len(phones)], np.flatnonzero(phones.blank < 0.7), [len(phones)]])
    first, last = marks[np.searchsorted(marks, starts)], marks[np.searchsorted(marks, stops) - 1]
    first, last = np.where(first < stops, first, starts), np.maximum(last, starts)
    ends = last + _RING_FRAMES
    paused = (stops - ends >= _LEAST_PAUSE_FRAMES) | ((stops == len(phones)) & (ends < stops))
    return np.stack([first, np.where(paused, ends, stops)], axis=1).astype(np.int32)
