"""Walking each library's trie over the spans, to find where its names may have been said."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from tingzhun.core.lattice import Lattice
from tingzhun.core.units import Floats, Ints
from tingzhun.domain.guidance import Guidance
from tingzhun.domain.library import Form, FormTrie, Library
from tingzhun.phonetics.units import SOUND_COUNT
from tingzhun.search.forward_backward import arc_posteriors, first_leaving
from tingzhun.search.matching import Latin, match_latin, match_sounds
from tingzhun.search.syllables import Syllables

CHANCE = -5.0  # about the match of a syllable that is neither evidence for a term nor against it

_PRIOR_SHARE = 0.6
_LEAST_PROMISE = -4.5
_FIRST_ALLOWANCE, _ALLOWANCE = 9.5, 2.5  # how badly a path may match: at first, and more a symbol
_MOST_SYMBOLS = 200
_MOST_PATHS = 20_000
_SPOTS_PER_NODE = 6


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
    promise: float

    @property
    def is_weighed_as_name(self) -> bool:
        return bool(self.form.entities) or self.library.is_wording


def spot_posteriors(lattice: Lattice, arc_spots: Ints, spot_count: int) -> NDArray[np.float64]:
    """`arc_spots` has each arc's spot, or -1."""
    sums = np.bincount(arc_spots + 1, arc_posteriors(lattice), spot_count + 1)
    return sums[1:].astype(np.float64)


def spot_terms(syllables: Syllables, guidance: Guidance) -> list[Spot]:
    """The best path for each text between each two nodes, at most a few for each node."""
    table = match_sounds(syllables)
    most = _SPOTS_PER_NODE * len(syllables.spans.boundaries)
    spots: list[Spot] = []
    for libraries in (guidance.libraries, guidance.learned, guidance.wording, guidance.phrases):
        found = [
            spot
            for library in libraries
            for spot in _spot(syllables, table, library, -np.log(len(libraries)), most)
        ]
        best: dict[tuple[str, int, int], Spot] = {}
        for spot in sorted(found, key=lambda spot: -spot.promise):
            best.setdefault((spot.form.text, spot.source, spot.target), spot)
        spots += list(best.values())[:most]
    return spots


def _spot(
    syllables: Syllables, table: Floats, library: Library, share: float, most: int
) -> Iterator[Spot]:
    spans = syllables.spans
    latin = list(match_latin(syllables.anchors, spans.boundaries, library))
    # A pause may follow a Latin word, but a span always begins where the word ends.
    edges: Sequence[int | Latin] = [*range(len(table)), *latin]
    sources = np.array([*spans.sources, *(each.source for each in latin)], np.int32)
    targets = np.array([*spans.targets, *(each.target for each in latin)], np.int32)
    order = np.argsort(sources, kind="stable")
    leaving = first_leaving(sources[order], len(spans.boundaries))
    spelled = np.array([(each.symbol, each.match) for each in latin], np.float64).reshape(-1, 2)
    words, paths, symbols, promises = _walk(library.trie, table, spelled, order, leaving, targets)
    for index in np.argsort(-promises, kind="stable")[: 2 * most].tolist():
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
            float(promises[index]),
        )


@njit(cache=True, nogil=True)
def _walk(
    trie: FormTrie,
    table: Floats,
    spelled: NDArray[np.float64],
    order: NDArray[np.intp],
    leaving: NDArray[np.intp],
    targets: Ints,
) -> tuple[Ints, Ints, Ints, NDArray[np.float64]]:
    """Edges are the spans of `table`, then the Latin words of `spelled` (symbol, match)."""
    words, promises = np.empty(_MOST_PATHS, np.int32), np.empty(_MOST_PATHS)
    paths = np.empty((_MOST_PATHS, _MOST_SYMBOLS), np.int32)
    said = np.empty((_MOST_PATHS, _MOST_SYMBOLS), np.int32)
    path, symbols = np.zeros(_MOST_SYMBOLS, np.int32), np.zeros(_MOST_SYMBOLS, np.int32)
    count = 0
    # Depth first, so `path` and `symbols` always hold what led to the entry being looked at.
    stack = [(0, -1, 0, 0.0)]
    while stack and count < _MOST_PATHS:
        node, edge, depth, score = stack.pop()
        first, stop = 0, len(order)
        if depth:
            path[depth - 1], symbols[depth - 1] = edge, trie.symbols[node]
            first, stop = leaving[targets[edge]], leaving[targets[edge] + 1]
        for word in range(trie.words[node], trie.words[node + 1]):
            promise = score - CHANCE * depth + _PRIOR_SHARE * trie.word_priors[word]
            if (promise > _LEAST_PROMISE or score > -depth) and count < _MOST_PATHS:
                words[count], promises[count] = word, promise
                paths[count], said[count] = path, symbols
                paths[count, depth:] = -1
                count += 1
        least = -_FIRST_ALLOWANCE - _ALLOWANCE * depth - score
        for following in order[first : stop if depth < _MOST_SYMBOLS else first]:
            for child in range(trie.children[node], trie.children[node + 1]):
                symbol, match = trie.symbols[child], -np.inf
                if following < len(table) and symbol < SOUND_COUNT:
                    match = table[following, symbol]
                elif following >= len(table) and symbol == spelled[following - len(table), 0]:
                    match = spelled[following - len(table), 1]
                if match > least:
                    stack.append((child, following, depth + 1, score + match))
    return words[:count], paths[:count], said[:count], promises[:count]
