"""Joining the votes of a character that the lattice places at either of two times.

A short word in quick speech may fit a pause as well as its own frames. Each place then gets a
column, and in both the word can lose to nothing at all.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.lattice import Lattice
from tingzhun.core.transcript import Column
from tingzhun.language.lexicon import Lexicon
from tingzhun.search.columns import confusion_network
from tingzhun.search.scored_lattice import arc_posteriors

_MIN_VOTE = 0.05
_NEARLY_ALL = 0.9
_EXCLUDED = -20.0  # added to an arc's score


def with_votes_joined(lattice: Lattice, lexicon: Lexicon) -> tuple[Lattice, list[Column]]:
    """Return the lattice with each such character at its likelier time, and its columns."""
    network, joined = confusion_network(lattice, lexicon), lattice
    for one, other in pairwise(zip(network.columns, network.tokens, strict=True)):
        if text := _shared_text(one[0], other[0]):
            arcs = (_arcs_with(lattice, tokens, text) for _, tokens in (one, other))
            joined = _moved(joined, *arcs)
    return joined, (network if joined is lattice else confusion_network(joined, lexicon)).columns


def _shared_text(one: Column, other: Column) -> str:
    """Return the character that each of two columns has where the other has nothing, or ""."""
    first, second = ({c.text: c.probability for c in each.candidates} for each in (one, other))
    text = next(filter(None, first), "")
    is_shared = all(
        own.get(text, 0) >= _MIN_VOTE and theirs.get("", 0) >= _NEARLY_ALL * own[text]
        for own, theirs in ((first, second), (second, first))
    )
    return text if is_shared else ""


def _arcs_with(lattice: Lattice, tokens: list[int], text: str) -> NDArray[np.intp]:
    own = [token for token in tokens if lattice.token_texts[token] == text]
    return np.flatnonzero(np.isin(lattice.arc_tokens, own).any(axis=1))


def _moved(lattice: Lattice, one: NDArray[np.intp], other: NDArray[np.intp]) -> Lattice:
    """Give the likelier arcs the others' probability, unless likely paths have both (a repeat)."""
    posteriors = arc_posteriors(lattice)
    weaker, stronger = sorted((one, other), key=lambda arcs: posteriors[arcs].sum())
    lesser, greater = posteriors[weaker].sum(), posteriors[stronger].sum()
    language = lattice.language.copy()
    language[weaker] += _EXCLUDED
    language[stronger] += np.log1p(lesser / greater)
    moved = replace(lattice, language=language)
    gain = arc_posteriors(moved)[stronger].sum() - greater
    return moved if gain >= _NEARLY_ALL * lesser else lattice
