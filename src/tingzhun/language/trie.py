"""Tries as arrays, which Numba can walk and a file can hold."""

from collections.abc import Sequence

import numpy as np

from tingzhun.core.units import Ints


def trie_arrays(words: Sequence[tuple[int, ...]]) -> tuple[Ints, Ints, Ints]:
    """The `sounds`, `children` and `words` of `lexicon.Trie`. Nodes are in breadth-first order, so
    a node's children are a range. So are its words, which must be sorted by length, then sound.
    """
    prefixes = {()} | {word[:length] for word in words for length in range(1, len(word) + 1)}
    nodes = sorted(sorted(prefixes), key=len)
    number = {prefix: index for index, prefix in enumerate(nodes)}
    everyone = np.arange(len(nodes) + 1)
    parents = [number[prefix[:-1]] for prefix in nodes[1:]]
    return (
        np.array([-1] + [node[-1] for node in nodes[1:]], np.int32),
        (np.searchsorted(parents, everyone) + 1).astype(np.int32),
        np.searchsorted([number[word] for word in words], everyone).astype(np.int32),
    )
