"""Choices that an operator has fixed, as a cost on every path that does otherwise."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.lattice import Lattice
from tingzhun.core.transcript import Column

_EARLY = 0.03  # seconds by which a rival may start before a deleted character


def broken_pins(lattice: Lattice, pins: Sequence[Column]) -> NDArray[np.float64]:
    """[arc]: how many it goes against. A pin is a column whose best candidate is fixed.

    A typed character that no arc has is broken by every path alike, and so changes nothing.
    """
    starts, ends = lattice.token_spans.T
    first, last = lattice.times[lattice.sources], lattice.times[lattice.targets]
    broken = np.zeros(len(first))
    for pin in pins:
        if pin.best:
            tokens = (
                (starts <= pin.moment) & (pin.moment < ends) & (lattice.token_texts == pin.best)
            )
        else:
            tokens = (pin.start - _EARLY <= starts) & (starts <= pin.moment)
        having = np.append(tokens, False)[lattice.arc_tokens].any(axis=1)
        broken += (first <= pin.moment) & (pin.moment < last) & ~having if pin.best else having
    return broken
