"""Asking the masked LM again about the characters beside a name or a pick that changed the text."""

from collections.abc import Sequence

import numpy as np

from tingzhun.core.lattice import Lattice
from tingzhun.core.units import Seconds
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.masked_lm import MaskedLM
from tingzhun.search.columns import align_lattice
from tingzhun.search.masking import predict_words
from tingzhun.search.ordinary import Reading
from tingzhun.search.punctuation import Marks
from tingzhun.search.scored import Scores

_REACH = 5  # characters
_FLOOR = -14.0


def neighbour_scores(
    lattice: Lattice,
    changes: Sequence[tuple[Seconds, Seconds]],
    marks: Marks,
    masked_lm: MaskedLM,
    lexicon: Lexicon,
) -> Scores:
    """For each token, relative to the best in its column, which therefore scores 0."""
    network = align_lattice(lattice, lexicon)
    reading = Reading(network.columns, marks)
    stretches = [reading.between(start, end) for start, end in changes]
    near = {place for s in stretches for place in range(s.start - _REACH, s.stop + _REACH)}
    near -= {place for stretch in stretches for place in stretch}
    asked = {index for place, index in enumerate(reading.indices) if place in near}
    scores = np.zeros((2, len(lattice.token_texts)))
    for index, row in predict_words(network.columns, marks, masked_lm, lexicon, asked).items():
        tokens = network.tokens[index]
        texts = [network.columns[index].best, *lattice.token_texts[tokens].tolist()]
        numbers, frequencies = masked_lm.numbers(texts), lexicon.character_frequencies(texts)
        fits = np.where(numbers == masked_lm.unknown, _FLOOR, np.logaddexp(row[numbers], _FLOOR))
        scores[:, tokens] = fits[1:] - fits[0], frequencies[1:] - frequencies[0]
    return {"neighbour_context": scores[0], "neighbour_character": scores[1]}
