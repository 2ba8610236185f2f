"""Asking the masked LM whether a name fits where it was spotted. The name is blanked whole."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.units import Floats
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.masked_lm import BLANK, Blend, MaskedLM
from tingzhun.search.ordinary import Reading
from tingzhun.search.scored import Scores
from tingzhun.search.spotting import Spot

_WINDOW = 12  # characters on either side
_LEAST_POSTERIOR = 2e-3
_SURE = 0.999
_MOST_QUESTIONS = 6
_MOST_SURPRISE = 6.0


def context_scores(
    spots: Sequence[Spot],
    stretches: Sequence[range],
    posteriors: NDArray[np.float64],
    reading: Reading,
    masked_lm: MaskedLM,
    lexicon: Lexicon,
) -> Scores:
    """Only names that contest the ordinary text are asked about. The others score 0."""
    contests = defaultdict(list)
    for index, (spot, stretch) in enumerate(zip(spots, stretches, strict=True)):
        if spot.form.entities and spot.form.tokens != reading.tokens[stretch.start : stretch.stop]:
            contests[stretch, len(spot.form.tokens)].append(index)
    open_ones = [
        (stretch, length, members)
        for (stretch, length), members in contests.items()
        if _LEAST_POSTERIOR < posteriors[members].max() < _SURE
    ]
    open_ones.sort(key=lambda contest: -posteriors[contest[2]].max())
    scores = np.zeros((4, len(spots)))
    for stretch, length, members in open_ones[:_MOST_QUESTIONS]:
        before, after = reading.around(stretch)
        left: list[Blend] = [{character: 1} for character in before[-_WINDOW:]]
        sentence = [*left, *[BLANK] * length, *({character: 1} for character in after[:_WINDOW])]
        [predictions] = masked_lm.predict(sentence, [[len(left), len(left) + length - 1]])
        rivals = reading.tokens[stretch.start : stretch.stop]
        for index in members:
            form = spots[index].form
            own, rival = ([{t[0]: 1.0}, {t[-1]: 1.0}] for t in (form.tokens, rivals or form.tokens))
            scores[3, index] = _likelihood(predictions, rivals, masked_lm)
            scores[:3, index] = [
                _gain(predictions, edges, masked_lm, lexicon)
                for edges in (own, spots[index].library.edges[form.kinds[0]], rival)
            ]
    names = "name_context", "kind_context", "rival_context", "rival_expected"
    return dict(zip(names, scores, strict=True))


def _likelihood(predictions: Floats, tokens: Sequence[str], masked_lm: MaskedLM) -> float:
    """How far the context alone foretells the first and last tokens: 0 unless it nearly does."""
    if not tokens:
        return 0
    numbers = masked_lm.numbers([tokens[0], tokens[-1]])
    return float((predictions[[0, 1], numbers] + _MOST_SURPRISE).clip(min=0).sum())


def _gain(
    predictions: Floats, edges: Sequence[Blend], masked_lm: MaskedLM, lexicon: Lexicon
) -> float:
    """How much likelier the context makes these first and last characters than usual."""
    total = 0.0
    for prediction, shares in zip(predictions, edges, strict=True):
        numbers = masked_lm.numbers(shares)
        gains = prediction[numbers] - lexicon.character_frequencies(shares)
        gains = np.where(
            numbers == masked_lm.unknown, 0, gains.clip(-_MOST_SURPRISE, _MOST_SURPRISE)
        )
        total += np.log(np.average(np.exp(gains), weights=list(shares.values())))
    return total
