"""The masked LM's predictions as scores on a lattice's tokens."""

import numpy as np

from tingzhun.core.lattice import Lattice
from tingzhun.core.units import Floats
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.masked_lm import MaskedLM
from tingzhun.search.columns import Network
from tingzhun.search.masking import Predictions
from tingzhun.search.scored import Scores

_SHARE_OF_UNKNOWN = -5.0  # for one character outside the masked LM's vocabulary


class Rescoring:
    """Gathers both rounds of predictions for one lattice."""

    def __init__(self, lattice: Lattice, masked_lm: MaskedLM, lexicon: Lexicon) -> None:
        texts = lattice.token_texts.tolist()
        self._is_character = np.array([bool(lexicon.readings_of(text)) for text in texts], bool)
        self._frequencies = lexicon.character_frequencies(texts)
        self._numbers = masked_lm.numbers(texts)
        self._shares = np.where(self._numbers == masked_lm.unknown, _SHARE_OF_UNKNOWN, 0)
        self._rounds: list[Floats] = []

    def add_round(self, network: Network, predictions: Predictions) -> Scores:
        """Return all scores so far. A token that one round missed takes the other's."""
        values = np.full(len(self._numbers), np.nan, np.float32)
        for index, prediction in predictions.items():
            tokens = network.tokens[index]
            values[tokens] = prediction[self._numbers[tokens]] + self._shares[tokens]
        self._rounds.append(values)
        first, last = self._rounds[0], self._rounds[-1]
        masked = self._is_character & ~(np.isnan(first) & np.isnan(last))
        by_word = np.nan_to_num(np.where(np.isnan(first), last, first))
        by_character = np.nan_to_num(np.where(np.isnan(last), first, last))
        return {
            "word_context": np.logaddexp(by_word, -16) * masked,
            "context": np.logaddexp(by_character, -16) * masked,
            "masked_count": masked.astype(np.float32),
            "masked_character": self._frequencies * masked,
        }
