"""How alike two wordings are: half by the masked LM's states, and half by their characters."""

import hashlib
import logging
import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from tingzhun.core.messages import Message
from tingzhun.core.units import Floats
from tingzhun.domain.asking.intents import NAME, common_wordings
from tingzhun.domain.index_cache import Arrays, cached_index
from tingzhun.language.masked_lm import MaskedLM
from tingzhun.language.tokens import TOKEN
from tingzhun.runtime.progress import reporting

_STAND_IN = "这里"  # for a name, which the masked LM would otherwise take for the topic
_MAX_TOKENS = 100
_MAX_UNANNOUNCED = 500  # wordings that are encoded without a word of the wait
_BUCKETS = 2**17 - 1  # a prime, for hashing characters and their pairs
_PAIR_WEIGHT = 0.7

logger = logging.getLogger(__name__)


class Vectors(NamedTuple):
    """Each wording has a row of unit length in both."""

    states: Floats
    grams: csr_array

    def similarity(self, other: "Vectors") -> Floats:
        """Return cosines, as [own wording, other wording]."""
        shared = (other.grams @ self.grams.T).toarray().T
        return np.asarray((self.states @ other.states.T + shared) / 2, np.float32)

    def joined(self, other: "Vectors") -> "Vectors":
        states = np.concatenate([self.states, other.states])
        return Vectors(states, vstack([self.grams, other.grams], "csr"))


class Encoder:
    def __init__(self, masked_lm: MaskedLM) -> None:
        self._masked_lm = masked_lm
        wordings = common_wordings(with_residual=True)
        self._counts = Counter(gram for each in wordings for gram in _grams(each))
        self._total = len(wordings)
        self._weights = hashlib.sha256(masked_lm.signature.tobytes()).hexdigest()

        states = self._cached_states(wordings)
        self._centre, self._spread = states.mean(axis=0), states.std(axis=0)
        self.common = self._vectors(wordings, states)
        self._state = lru_cache(256)(lambda wording: self._mean_states([wording])[0])

    def encode(self, wordings: Sequence[str]) -> Vectors:
        """Encode a turn's wordings. Each goes alone, as a batch changes 8-bit sums a little."""
        return self._vectors(wordings, np.array(list(map(self._state, wordings))))

    def encode_examples(self, wordings: Sequence[str]) -> Vectors:
        """Encode a pack's wordings, which are cached as its index is."""
        return self._vectors(wordings, self._cached_states(wordings))

    def _cached_states(self, wordings: Sequence[str]) -> Floats:
        def build() -> Arrays:
            if len(wordings) > _MAX_UNANNOUNCED:
                logger.info(Message("preparing_questions"))
            with reporting("preparing", "questions"):
                return {"states": self._mean_states(wordings)}

        return cached_index([], build, f"{self._weights} {wordings}")["states"]

    def _mean_states(self, wordings: Sequence[str]) -> Floats:
        sentences = (TOKEN.findall(each.replace(NAME, _STAND_IN)) for each in wordings)
        states = self._masked_lm.states([each[:_MAX_TOKENS] or ["。"] for each in sentences])
        return np.array([each.mean(axis=0) for each in states])

    def _vectors(self, wordings: Sequence[str], states: Floats) -> Vectors:
        states = (states - self._centre) / self._spread
        weights, buckets, starts = list[float](), list[int](), [0]
        for grams in map(_grams, wordings):
            own = list(map(self._weight, grams))
            weights += np.divide(own, math.hypot(*own) or 1).tolist()
            buckets += (int.from_bytes(gram.encode()) % _BUCKETS for gram in grams)
            starts.append(len(buckets))
        return Vectors(
            states / np.linalg.norm(states, axis=1, keepdims=True),
            csr_array((weights, buckets, starts), (len(wordings), _BUCKETS), np.float32),
        )

    def _weight(self, gram: str) -> float:
        return math.log(self._total / (self._counts[gram] + 3)) * _PAIR_WEIGHT ** (len(gram) - 1)


def _grams(wording: str) -> list[str]:
    return sorted({*wording, *map(str.__add__, wording, wording[1:])})
