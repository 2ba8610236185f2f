"""A timed word lattice."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.units import Ints


@dataclass(frozen=True)
class Lattice:
    """Paths run from the first node to the last. Every arc leads to a later node, and arcs are
    sorted by their source.

    An arc's word is a run of tokens, each a character or a Latin word with a time span of its
    own. An arc with no tokens is silence. Scores are natural logarithms, already weighted.
    """

    times: NDArray[np.float64]  # [node], seconds
    sources: Ints  # [arc]
    targets: Ints  # [arc]
    acoustic: NDArray[np.float64]  # [arc]
    language: NDArray[np.float64]  # [arc]
    arc_tokens: Ints  # [arc, place in the word]: an index into the tokens, or -1 past its end
    token_texts: NDArray[np.str_]  # [token]
    token_spans: NDArray[np.float64]  # [token, 2]: start and end, seconds

    def word(self, arc: int) -> str:
        tokens = self.arc_tokens[arc]
        return "".join(self.token_texts[tokens[tokens >= 0]])
