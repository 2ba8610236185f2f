"""Pins: the columns that an operator has fixed, as a cost on every arc that disagrees."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.lattice import Lattice
from tingzhun.core.transcript import Column
from tingzhun.core.units import Seconds
from tingzhun.search.state import SearchState

_EARLY: Seconds = 0.03  # by which a rival may start before a deleted character


def apply_pins(state: SearchState, pins: Sequence[Column]) -> SearchState:
    """Score each arc by the pins that it breaks. A pin's best candidate is the fixed one."""
    return state.with_scores({"broken_pin": _broken_pins(state.scored.lattice, pins)})


def _broken_pins(lattice: Lattice, pins: Sequence[Column]) -> NDArray[np.float64]:
    """Count the pins that each arc goes against.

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
