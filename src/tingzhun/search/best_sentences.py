"""The likeliest texts of a lattice."""

import heapq

import numpy as np

from tingzhun.core.lattice import Lattice


def best_sentences(lattice: Lattice, count: int) -> dict[str, float]:
    """Return up to that many with their log scores, the likeliest first."""
    reached: list[dict[str, float]] = [{} for _ in lattice.times]
    reached[0][""], scores = 0, lattice.acoustic + lattice.language
    for arc, (source, target) in enumerate(zip(lattice.sources, lattice.targets, strict=True)):
        own, ahead, word = reached[source], reached[target], lattice.word(arc)
        for text in heapq.nlargest(count, own, key=own.__getitem__):
            earlier = ahead.get(text + word, -np.inf)
            ahead[text + word] = np.logaddexp(earlier, own[text] + scores[arc])
    return dict(heapq.nlargest(count, reached[-1].items(), key=lambda each: each[1]))
