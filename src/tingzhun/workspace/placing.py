"""Putting a person's text on the sound that was heard."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.evidence import Heard, Proposed
from tingzhun.core.units import FRAME_SECONDS, Seconds
from tingzhun.search.anchors import place_proposal
from tingzhun.search.searcher import Searcher
from tingzhun.workspace.retyping import Said


class Frames(NamedTuple):
    """Of several utterances, one after another, without the pauses between them."""

    hidden: NDArray[np.float16]  # [frame, width]
    times: NDArray[np.floating]  # [frame]

    @classmethod
    def of(cls, heard: Sequence[Heard]) -> Self:
        hidden = [each.evidence.hidden for each in heard]
        times = [
            each.start + FRAME_SECONDS * np.arange(len(each.evidence.hidden)) for each in heard
        ]
        return cls(np.concatenate(hidden), np.concatenate(times))

    def between(self, start: Seconds, end: Seconds) -> "Frames":
        own = (start <= self.times) & (self.times < end)
        return Frames(self.hidden[own], self.times[own])

    def place(self, searcher: Searcher, tokens: Sequence[str]) -> list[Said]:
        """A token for which there is no room gets no syllables."""
        said: list[Said] = [[] for _ in tokens]
        if len(self.times):
            phones = searcher.phone_model.posteriors(self.hidden)
            for anchor in place_proposal([*map(Proposed, tokens)], phones, searcher.lexicon):
                said[anchor.token].append((anchor.text, float(self.times[anchor.start])))
        return said
