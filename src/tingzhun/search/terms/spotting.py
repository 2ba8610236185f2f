"""Spotting terms: walking each library's trie over the spans, by how well the syllables match."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from tingzhun.core.lattice import Lattice
from tingzhun.core.units import Floats, Ints
from tingzhun.domain.guidance import Guidance
from tingzhun.domain.library import Form, FormTrie, Library, latin_key
from tingzhun.language.syllables import BASE_SYLLABLE_COUNT, FINALS, INITIALS, unit_similarity
from tingzhun.runtime.compiled import compiled
from tingzhun.search.anchors import Anchor
from tingzhun.search.scored_lattice import (
    arc_posteriors,
    break_even_scores,
    first_leaving,
    forward_backward,
)
from tingzhun.search.spans import SpanEvidence

CHANCE = -5.0  # about the match of a syllable that is neither evidence for a term nor against it

_PRIOR_SHARE = 0.6
_MIN_PRUNING_SCORE = -4.5
_FIRST_ALLOWANCE, _ALLOWANCE = 9.5, 2.5  # how badly a path may match: at first, and more a symbol
_MAX_SYMBOLS = 200
_MAX_PATHS = 20_000
_SPOTS_PER_NODE = 6
_MIN_ACCESS_POSTERIOR = 1e-4

_PROPOSER_SHARE = 0.35
_TEMPER = 0.6  # the phone model is far too sure of itself
_NEAR, _FAR = 0.12, 0.004  # that a unit is heard as a near one, or as any other
_CTC_SHARE = 0.4
_MAX_LATIN_WORDS = 6
_LETTERS_PER_SLIP = 5
_SLIP = -2.0


class Latin(NamedTuple):
    """Proposed Latin words that spell one of a library's symbols."""

    source: int
    target: int
    symbol: int
    match: float
    frames: tuple[int, int]
    word_count: int


class Spot(NamedTuple):
    """A form, matched to a path of spans and Latin words."""

    form: Form
    library: Library
    prior: float  # log share among all the lists' names
    source: int
    target: int
    path: list[int | Latin]
    symbols: list[int]  # which differ from the form's where another reading was tried
    matches: list[float]
    pruning_score: float

    @property
    def is_scored_as_name(self) -> bool:
        return bool(self.form.entities) or self.library.is_wording


def spot_posteriors(lattice: Lattice, arc_spots: Ints, spot_count: int) -> NDArray[np.float64]:
    """Sum the arcs' posteriors by spot. `arc_spots` has each arc's spot, or -1."""
    sums = np.bincount(arc_spots + 1, arc_posteriors(lattice), spot_count + 1)
    return sums[1:].astype(np.float64)


def spot_terms(evidence: SpanEvidence, guidance: Guidance) -> list[Spot]:
    """Find the best path for each text between each two nodes, at most a few for each node."""
    if not guidance.has_terms:
        return []
    table = match_syllables(evidence)
    maximum = _SPOTS_PER_NODE * len(evidence.spans.boundaries)
    spots: list[Spot] = []
    wording = tuple(each.phrases for each in guidance.wording)
    for libraries in (guidance.libraries, guidance.learned, wording, guidance.phrases):
        found = [
            spot
            for library in libraries
            for spot in _spot_library(evidence, table, library, -np.log(len(libraries)), maximum)
        ]
        best: dict[tuple[str, int, int, bool], Spot] = {}
        for spot in sorted(found, key=lambda spot: -spot.pruning_score):
            # Letters are scored in another way, so a better match of sounds must not hide them.
            has_latin = any(isinstance(edge, Latin) for edge in spot.path)
            best.setdefault((spot.form.text, spot.source, spot.target, has_latin), spot)
        spots += list(best.values())[:maximum]
    return spots


def _spot_library(
    evidence: SpanEvidence, table: Floats, library: Library, share: float, maximum: int
) -> Iterator[Spot]:
    spans = evidence.spans
    latin = list(match_latin(evidence.anchors, spans.boundaries, library))
    # A pause may follow a Latin word, but a span always begins where the word ends.
    edges: Sequence[int | Latin] = [*range(len(table)), *latin]
    sources = np.array([*spans.sources, *(each.source for each in latin)], np.int32)
    targets = np.array([*spans.targets, *(each.target for each in latin)], np.int32)
    order = np.argsort(sources, kind="stable")
    leaving = first_leaving(sources[order], len(spans.boundaries))
    spelled = np.array([(each.symbol, each.match) for each in latin], np.float64).reshape(-1, 2)
    words, paths, symbols, pruning_scores = _walk_library(
        library.trie, table, spelled, order, leaving, targets
    )
    for index in np.argsort(-pruning_scores, kind="stable")[: 2 * maximum].tolist():
        numbers = [edge for edge in paths[index].tolist() if edge >= 0]
        path = [edges[number] for number in numbers]
        said = symbols[index, : len(path)].tolist()
        matches = [
            edge.match if isinstance(edge, Latin) else float(table[edge, symbol])
            for edge, symbol in zip(path, said, strict=True)
        ]
        yield Spot(
            library.form(words[index]),
            library,
            float(library.trie.word_priors[words[index]]) + share,
            int(sources[numbers[0]]),
            int(targets[numbers[-1]]),
            path,
            said,
            matches,
            float(pruning_scores[index]),
        )


@compiled
def _walk_library(
    trie: FormTrie,
    table: Floats,
    spelled: NDArray[np.float64],
    order: NDArray[np.intp],
    leaving: NDArray[np.intp],
    targets: Ints,
) -> tuple[Ints, Ints, Ints, NDArray[np.float64]]:
    """Walk the trie over the spans of `table` and the Latin words of `spelled` (symbol, match)."""
    words, pruning_scores = np.empty(_MAX_PATHS, np.int32), np.empty(_MAX_PATHS)
    paths = np.empty((_MAX_PATHS, _MAX_SYMBOLS), np.int32)
    said = np.empty((_MAX_PATHS, _MAX_SYMBOLS), np.int32)
    path, symbols = np.zeros(_MAX_SYMBOLS, np.int32), np.zeros(_MAX_SYMBOLS, np.int32)
    count = 0
    # Depth first, so `path` and `symbols` always hold what led to the entry being looked at.
    stack = [(0, -1, 0, 0.0)]
    while stack and count < _MAX_PATHS:
        node, edge, depth, score = stack.pop()
        first, stop = 0, len(order)
        if depth:
            path[depth - 1], symbols[depth - 1] = edge, trie.symbols[node]
            first, stop = leaving[targets[edge]], leaving[targets[edge] + 1]
        for word in range(trie.words[node], trie.words[node + 1]):
            pruning_score = score - CHANCE * depth + _PRIOR_SHARE * trie.word_priors[word]
            if (pruning_score > _MIN_PRUNING_SCORE or score > -depth) and count < _MAX_PATHS:
                words[count], pruning_scores[count] = word, pruning_score
                paths[count], said[count] = path, symbols
                paths[count, depth:] = -1
                count += 1
        minimum = -_FIRST_ALLOWANCE - _ALLOWANCE * depth - score
        for following in order[first : stop if depth < _MAX_SYMBOLS else first]:
            for child in range(trie.children[node], trie.children[node + 1]):
                symbol, match = trie.symbols[child], -np.inf
                if following < len(table) and symbol < BASE_SYLLABLE_COUNT:
                    match = table[following, symbol]
                elif following >= len(table) and symbol == spelled[following - len(table), 0]:
                    match = spelled[following - len(table), 1]
                if match > minimum:
                    stack.append((child, following, depth + 1, score + match))
    return words[:count], paths[:count], said[:count], pruning_scores[:count]


def match_syllables(evidence: SpanEvidence) -> Floats:
    """Return [span, syllable]: a log probability for the initial plus one for the final.

    They are judged apart, so that a syllable which is half right counts for half.
    """
    spans, shape = evidence.spans, (-1, len(INITIALS), len(FINALS))
    heard, proposed = spans.syllables.reshape(shape), evidence.proposed_syllables.reshape(shape)
    parts = []
    for axis, similarity in zip((2, 1), unit_similarity(), strict=True):
        own = heard.sum(axis=axis) ** _TEMPER
        own /= own.sum(axis=1, keepdims=True) + 1e-9
        mixed = (1 - _PROPOSER_SHARE) * own + _PROPOSER_SHARE * proposed.sum(axis=axis)
        mixed /= mixed.sum(axis=1, keepdims=True) + 1e-9
        near = np.einsum("su,uv->sv", mixed, (similarity == 0.5).astype(np.float32))
        parts.append(np.log(mixed + _NEAR * near + _FAR))
    is_anchored = np.array([len(anchors) == 1 for anchors in evidence.covered], bool)
    log_likelihoods = _CTC_SHARE * np.where(
        is_anchored, np.logaddexp(spans.log_likelihoods, -6), spans.log_likelihoods
    )
    table = parts[0][:, :, None] + parts[1][:, None, :] + log_likelihoods[:, None, None]
    return np.asarray(table.reshape(-1, BASE_SYLLABLE_COUNT), np.float32)


def match_latin(anchors: Sequence[Anchor], boundaries: Ints, library: Library) -> Iterator[Latin]:
    for first in range(len(anchors) if library.latin else 0):
        for last, anchor in enumerate(anchors[first : first + _MAX_LATIN_WORDS], first):
            if not anchor.foreign:
                break
            key = latin_key(each.text for each in anchors[first : last + 1])
            frames = anchors[first].start, anchor.end
            source, target = np.searchsorted(boundaries, frames).tolist()
            for spelling, slips in _spellings(key, library):
                symbol = library.latin[spelling]
                yield Latin(source, target, symbol, _SLIP * slips, frames, last + 1 - first)


def _spellings(key: str, library: Library) -> list[tuple[str, int]]:
    """Return the listed spellings near a key, with their edit distances.

    A slip is forgiven within a word. At either end it makes another word (locker, pythons).
    """
    if key in library.latin:
        return [(key, 0)]
    near = process.extract(
        key,
        library.latin.keys(),
        scorer=Levenshtein.distance,
        score_cutoff=len(key) // _LETTERS_PER_SLIP,
    )
    return [
        (word, int(slips))
        for word, slips, _ in near
        if word[0] == key[0] and word[-1] == key[-1] and _digits(word) == _digits(key)
    ]


def _digits(word: str) -> list[str]:
    return list(filter(str.isdigit, word))


def arcs_leading_to(lattice: Lattice, spots: Sequence[Spot]) -> NDArray[np.bool_]:
    """Mark the arcs that lead to and from the spots, which pruning has to spare."""
    sources, targets = np.array([(s.source, s.target) for s in spots], np.int32).reshape(-1, 2).T
    scores = np.append(
        lattice.acoustic + lattice.language, break_even_scores(lattice, sources, targets)
    )
    sources, targets = np.append(lattice.sources, sources), np.append(lattice.targets, targets)
    order = np.argsort(sources, kind="stable")
    posteriors = np.empty(len(order))
    nodes = len(lattice.times)
    posteriors[order] = forward_backward(sources[order], targets[order], scores[order], nodes)[0]
    return posteriors[: len(lattice.sources)] >= _MIN_ACCESS_POSTERIOR
