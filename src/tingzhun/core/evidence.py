"""All that listening learns of an utterance. Search needs nothing else, and can run again."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.transcript import join_text
from tingzhun.core.units import FRAME_SECONDS, Samples, Seconds


@dataclass(frozen=True, slots=True)
class ProposedToken:
    """One token of a proposer's text: a character, a Latin word or a number in digits."""

    text: str
    # What the proposer considered here, `text` included. Empty where it gives no probabilities.
    probabilities: Mapping[str, float] = field(default_factory=dict)
    mark: str = ""  # the punctuation after it
    spelling: float = 1  # of a Latin word: the probability of just these letters


@dataclass(frozen=True, slots=True)
class Evidence:
    hidden: NDArray[np.float16]  # [frame, 256]: the phone model's last hidden layer
    proposal: tuple[ProposedToken, ...] | None  # None in fast mode
    fingerprint: str  # of the models that listened
    embeddings: NDArray[np.float16]  # [embedding, width]: the speaker model's
    is_text_only: bool = False  # the proposal is another recogniser's, without probabilities
    overlaps: tuple[tuple[int, int], ...] = ()  # the frames [start, stop) in which two people speak
    first_text: str = ""  # that was proposed, if the proposal is from a second hearing

    @property
    def proposed_text(self) -> str:
        return join_text(each.text for each in self.proposal or ())

    def without_probabilities(self) -> "Evidence":
        """Return it as a proposer of text alone would have given it."""
        text = tuple(ProposedToken(each.text, mark=each.mark) for each in self.proposal or ())
        return replace(self, proposal=text, is_text_only=True)


@dataclass(frozen=True, slots=True)
class TimedEvidence:
    """An utterance's evidence, and its place in the recording."""

    start: Seconds
    speaker: str | None
    evidence: Evidence
    samples: Samples | None = field(default=None, compare=False, repr=False)  # if they were kept

    @property
    def end(self) -> Seconds:
        return self.start + len(self.evidence.hidden) * FRAME_SECONDS
