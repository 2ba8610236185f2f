"""From a word lattice to columns of character candidates, by way of an alignment network.

Three constraints hold: competitors share a column, columns are in time order, and a column is
sorted by probability. The first two come from one rule. Each class of the network keeps a core,
the stretch of time that all its members share. The tokens of one path never overlap, so they
fall in different classes, in their own order.
"""

from dataclasses import dataclass, field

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


@dataclass
class _Class:
    """Tokens that compete. The likeliest of them gives `span` and `text`."""

    span: tuple[Seconds, Seconds]
    text: str
    core: tuple[Seconds, Seconds]
    tokens: list[int] = field(default_factory=list)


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
    by_span: dict[tuple[Seconds, Seconds], list[int]] = {}
    for token, (start, end) in zip(
        order.tolist(), lattice.token_spans[order].tolist(), strict=True
    ):
        by_span.setdefault((start, end), []).append(token)
    classes: list[_Class] = []
    for span, tokens in sorted(by_span.items(), key=lambda group: -posteriors[group[1]].sum()):
        text = str(lattice.token_texts[tokens[0]])
        open_classes = [
            each for each in classes if each.core[0] < span[1] and span[0] < each.core[1]
        ]
        if open_classes:
            affinities = [_affinity(each, span, text, lexicon) for each in open_classes]
            home = open_classes[affinities.index(max(affinities))]
            home.core = max(home.core[0], span[0]), min(home.core[1], span[1])
            home.tokens += tokens
        else:
            classes.append(_Class(span, text, span, tokens))
    return sorted(classes, key=lambda each: each.core)


def _affinity(home: _Class, span: tuple[Seconds, Seconds], text: str, lexicon: Lexicon) -> float:
    (earlier, later), (sooner, last) = (
        sorted((home.span[0], span[0])),
        sorted((home.span[1], span[1])),
    )
    ours, theirs = lexicon.readings_of(text), lexicon.readings_of(home.text)
    likeness = float(text == home.text)
    if ours and theirs:
        likeness = sound_similarity()[lexicon.sounds[ours[0]], lexicon.sounds[theirs[0]]]
    return (sooner - later) / (last - earlier) * (_UNRELATED + float(likeness))


def _candidates(texts: NDArray[np.str_], posteriors: NDArray[np.floating]) -> tuple[Candidate, ...]:
    merged: dict[str, float] = {}
    for text, posterior in zip(texts.tolist(), posteriors.tolist(), strict=True):
        merged[text] = merged.get(text, 0) + posterior
    merged[""] = 1 - sum(merged.values())
    ranked = sorted(merged.items(), key=lambda pair: -pair[1])[:MOST_CANDIDATES]
    return tuple(Candidate(text, min(p, 1.0)) for text, p in ranked if p >= _LEAST_CANDIDATE)


def _times(classes: list[_Class], spoken: list[bool]) -> list[tuple[Seconds, Seconds]]:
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
