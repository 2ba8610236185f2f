"""From a word lattice to columns of character candidates, by way of an alignment network.

Three constraints hold: competitors share a column, columns are in time order, and a column is
sorted by probability. The first two come from one rule. Each class of the network keeps a core,
the stretch of time that all its members share. The tokens of one path never overlap, so they
fall in different classes, in their own order.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.lattice import Lattice
from tingzhun.core.transcript import Candidate, Column
from tingzhun.core.units import Seconds
from tingzhun.language.lexicon import Lexicon
from tingzhun.phonetics.units import sound_similarity
from tingzhun.search.forward_backward import arc_posteriors

MOST_CANDIDATES = 10
_LEAST_CANDIDATE = 1e-6
_LEAST_COLUMN = 0.005  # a column that is surer than this to be empty only costs the operator time
_UNRELATED = 0.25  # lets overlap decide between sounds that have nothing in common

_Span = tuple[Seconds, Seconds]


@dataclass
class _Class:
    """Tokens that compete. The likeliest of them gives `span` and `text`."""

    span: _Span
    text: str
    core: _Span
    tokens: list[int]


@dataclass(frozen=True)
class Network:
    columns: list[Column]
    tokens: list[list[int]]  # the lattice's tokens in each column


def align_lattice(lattice: Lattice, lexicon: Lexicon) -> Network:
    arcs, places = np.nonzero(lattice.arc_tokens >= 0)
    posteriors = np.bincount(
        lattice.arc_tokens[arcs, places], arc_posteriors(lattice)[arcs], len(lattice.token_texts)
    ).astype(np.float64)
    classes = [
        each for each in _cluster(lattice, posteriors, lexicon)
        if posteriors[each.tokens].sum() >= _LEAST_COLUMN
    ]  # fmt: skip
    candidates = [_candidates(lattice.token_texts[c.tokens], posteriors[c.tokens]) for c in classes]
    times = _times(classes, [bool(each[0].text) for each in candidates])
    columns = [Column(*span, each) for span, each in zip(times, candidates, strict=True)]
    return Network(columns, [each.tokens for each in classes])


def _cluster(lattice: Lattice, posteriors: NDArray[np.floating], lexicon: Lexicon) -> list[_Class]:
    order = np.argsort(-posteriors, kind="stable")
    by_span: dict[_Span, list[int]] = {}
    for token, (start, end) in zip(
        order.tolist(), lattice.token_spans[order].tolist(), strict=True
    ):
        by_span.setdefault((start, end), []).append(token)
    classes: list[_Class] = []
    for span, tokens in sorted(by_span.items(), key=lambda group: -posteriors[group[1]].sum()):
        text = str(lattice.token_texts[tokens[0]])
        met = [each for each in classes if _overlap(each.core, span) > 0]
        free = _longest_free_stretch(span, met)
        rivals = [each for each in met if _mostly_overlap(each.span, span)]
        if _length(free) > 0 and not rivals:
            classes.append(_Class(span, text, free, tokens))
            continue
        home = max(rivals or met, key=partial(_affinity, span=span, text=text, lexicon=lexicon))
        home.core = max(home.core[0], span[0]), min(home.core[1], span[1])
        home.tokens += tokens
    return sorted(classes, key=lambda each: each.core)


def _length(span: _Span) -> Seconds:
    return span[1] - span[0]


def _overlap(one: _Span, other: _Span) -> Seconds:
    return min(one[1], other[1]) - max(one[0], other[0])


def _mostly_overlap(one: _Span, other: _Span) -> bool:
    """Paths place a boundary a little differently, which must not make neighbours compete."""
    return _overlap(one, other) >= min(_length(one), _length(other)) / 2


def _longest_free_stretch(span: _Span, met: list[_Class]) -> _Span:
    edges = [span[0], *sorted(time for each in met for time in each.core), span[1]]
    return max(zip(edges[::2], edges[1::2], strict=True), key=_length)


def _affinity(home: _Class, span: _Span, text: str, lexicon: Lexicon) -> float:
    ours, theirs = lexicon.readings_of(text), lexicon.readings_of(home.text)
    likeness = float(text == home.text)
    if ours and theirs:
        likeness = float(sound_similarity()[lexicon.sounds[ours[0]], lexicon.sounds[theirs[0]]])
    shared = _overlap(home.span, span)
    return shared / (_length(home.span) + _length(span) - shared) * (_UNRELATED + likeness)


def _candidates(texts: NDArray[np.str_], posteriors: NDArray[np.floating]) -> tuple[Candidate, ...]:
    merged: dict[str, float] = {}
    for text, posterior in zip(texts.tolist(), posteriors.tolist(), strict=True):
        merged[text] = merged.get(text, 0) + posterior
    merged[""] = 1 - sum(merged.values())
    ranked = sorted(merged.items(), key=lambda pair: -pair[1])[:MOST_CANDIDATES]
    return tuple(Candidate(text, min(p, 1.0)) for text, p in ranked if p >= _LEAST_CANDIDATE)


def _times(classes: list[_Class], spoken: list[bool]) -> list[_Span]:
    """Spoken columns take their likeliest span, cut where they meet. Empty ones keep their core."""
    starts = []
    earliest = -np.inf
    for each, is_spoken in zip(classes, spoken, strict=True):
        starts.append(max(each.span[0], earliest) if is_spoken else each.core[0])
        earliest = each.core[1] if is_spoken else earliest
    times = []
    latest = np.inf
    for each, is_spoken, start in reversed(list(zip(classes, spoken, starts, strict=True))):
        times.append((min(start, latest), min(each.span[1], latest) if is_spoken else each.core[1]))
        latest = start if is_spoken else latest
    return times[::-1]
