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
from tingzhun.language.syllables import syllable_similarity
from tingzhun.search.scored_lattice import arc_posteriors

MAX_CANDIDATES = 10
_MIN_CANDIDATE = 1e-6
_MIN_COLUMN = 0.005  # a column that is surer than this to be empty only costs the operator time
_UNRELATED = 0.25  # lets overlap decide between syllables that have nothing in common

_Interval = tuple[Seconds, Seconds]


@dataclass
class _Cluster:
    """Tokens that compete. The likeliest of them gives `span` and `text`."""

    span: _Interval
    text: str
    core: _Interval
    tokens: list[int]


@dataclass(frozen=True)
class ConfusionNetwork:
    columns: list[Column]
    tokens: list[list[int]]  # the lattice's tokens in each column


def confusion_network(lattice: Lattice, lexicon: Lexicon) -> ConfusionNetwork:
    arcs, places = np.nonzero(lattice.arc_tokens >= 0)
    posteriors = np.bincount(
        lattice.arc_tokens[arcs, places], arc_posteriors(lattice)[arcs], len(lattice.token_texts)
    ).astype(np.float64)
    clusters = [
        each for each in _cluster(lattice, posteriors, lexicon)
        if posteriors[each.tokens].sum() >= _MIN_COLUMN
    ]  # fmt: skip
    candidates = [
        _candidates(lattice.token_texts[c.tokens], posteriors[c.tokens]) for c in clusters
    ]
    times = _times(clusters, [bool(each[0].text) for each in candidates])
    columns = [Column(*span, each) for span, each in zip(times, candidates, strict=True)]
    return ConfusionNetwork(columns, [each.tokens for each in clusters])


def _cluster(
    lattice: Lattice, posteriors: NDArray[np.floating], lexicon: Lexicon
) -> list[_Cluster]:
    order = np.argsort(-posteriors, kind="stable")
    by_span: dict[_Interval, list[int]] = {}
    for token, (start, end) in zip(
        order.tolist(), lattice.token_spans[order].tolist(), strict=True
    ):
        by_span.setdefault((start, end), []).append(token)
    clusters: list[_Cluster] = []
    for span, tokens in sorted(by_span.items(), key=lambda group: -posteriors[group[1]].sum()):
        text = str(lattice.token_texts[tokens[0]])
        met = [each for each in clusters if _overlap(each.core, span) > 0]
        free = _longest_free_stretch(span, met)
        rivals = [each for each in met if _mostly_overlap(each.span, span)]
        if _length(free) > 0 and not rivals:
            clusters.append(_Cluster(span, text, free, tokens))
            continue
        home = max(rivals or met, key=partial(_affinity, span=span, text=text, lexicon=lexicon))
        home.core = max(home.core[0], span[0]), min(home.core[1], span[1])
        home.tokens += tokens
    return sorted(clusters, key=lambda each: each.core)


def _length(span: _Interval) -> Seconds:
    return span[1] - span[0]


def _overlap(one: _Interval, other: _Interval) -> Seconds:
    return min(one[1], other[1]) - max(one[0], other[0])


def _mostly_overlap(one: _Interval, other: _Interval) -> bool:
    """Return whether they share half the shorter, so that mere neighbours do not compete."""
    return _overlap(one, other) >= min(_length(one), _length(other)) / 2


def _longest_free_stretch(span: _Interval, met: list[_Cluster]) -> _Interval:
    edges = [span[0], *sorted(time for each in met for time in each.core), span[1]]
    return max(zip(edges[::2], edges[1::2], strict=True), key=_length)


def _affinity(home: _Cluster, span: _Interval, text: str, lexicon: Lexicon) -> float:
    ours, theirs = lexicon.readings_of(text), lexicon.readings_of(home.text)
    similarity = float(text == home.text)
    if ours and theirs:
        similarity = float(
            syllable_similarity()[lexicon.syllables[ours[0]], lexicon.syllables[theirs[0]]]
        )
    shared = _overlap(home.span, span)
    return shared / (_length(home.span) + _length(span) - shared) * (_UNRELATED + similarity)


def _candidates(texts: NDArray[np.str_], posteriors: NDArray[np.floating]) -> tuple[Candidate, ...]:
    merged: dict[str, float] = {}
    for text, posterior in zip(texts.tolist(), posteriors.tolist(), strict=True):
        merged[text] = merged.get(text, 0) + posterior
    merged[""] = 1 - sum(merged.values())
    ranked = sorted(merged.items(), key=lambda pair: -pair[1])[:MAX_CANDIDATES]
    return tuple(Candidate(text, min(p, 1.0)) for text, p in ranked if p >= _MIN_CANDIDATE)


def _times(clusters: list[_Cluster], spoken: list[bool]) -> list[_Interval]:
    """Time the columns: a spoken one by its likeliest span, and an empty one by its core."""
    starts = []
    earliest = -np.inf
    for each, is_spoken in zip(clusters, spoken, strict=True):
        starts.append(max(each.span[0], earliest) if is_spoken else each.core[0])
        earliest = each.core[1] if is_spoken else earliest
    times = []
    latest = np.inf
    for each, is_spoken, start in reversed(list(zip(clusters, spoken, starts, strict=True))):
        times.append((min(start, latest), min(each.span[1], latest) if is_spoken else each.core[1]))
        latest = start if is_spoken else latest
    return times[::-1]
