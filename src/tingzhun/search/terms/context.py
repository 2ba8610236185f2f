"""Rescoring names with the masked LM, which judges each in its context, masked whole."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from tingzhun.core.units import Floats
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.masked_lm import MASK, Blend, MaskedLM
from tingzhun.search.best_path import BestPath
from tingzhun.search.state import SearchState
from tingzhun.search.terms.arcs import is_only_latin
from tingzhun.search.terms.spotting import spot_posteriors

_WINDOW = 10  # characters on either side
_MIN_POSTERIOR = 0.01
_MAX_QUESTIONS = 5
_MAX_SURPRISE = 6.0
_MAX_LINKS = 5  # of a rival's characters
_MIN_LINK = -12.0
_FLUENT_LINK = -3.0

CONTEXT_SCORES = "asked_odds asked_prior name_context kind_context rival_chain rival_fluent".split()


def rescore_names(state: SearchState, masked_lm: MaskedLM, lexicon: Lexicon) -> SearchState:
    """Add the masked LM's scores for the likely names that contest the baseline path."""
    spots, baseline = state.spots, state.baseline_path
    if not spots:
        return state
    contests = defaultdict(list)
    for index, (spot, stretch) in enumerate(zip(spots, state.spot_stretches(), strict=True)):
        rival = baseline.tokens[stretch.start : stretch.stop]
        if spot.is_scored_as_name and spot.form.tokens != rival and not is_only_latin(spot):
            contests[stretch].append(index)
    posteriors = spot_posteriors(state.weighted_lattice(), state.arc_spots, len(spots))
    shares = {stretch: min(posteriors[own].sum(), 1) for stretch, own in contests.items()}
    scores = np.zeros((len(CONTEXT_SCORES), len(spots) + 1))  # the last is for arcs with no spot
    for stretch in sorted(shares, key=lambda each: -shares[each])[:_MAX_QUESTIONS]:
        if shares[stretch] < _MIN_POSTERIOR:
            break
        blanked, links = _predict(stretch, baseline, masked_lm)
        odds = np.log((shares[stretch] + 1e-4) / (1 - shares[stretch] + 1e-4))
        fluency = links.sum(), max((links - _FLUENT_LINK).sum(), 0)
        gains: dict[int, float] = {}
        for index in contests[stretch]:
            form, prior = spots[index].form, spots[index].prior
            kind = spots[index].library.edges[form.kinds[0]]
            if id(kind) not in gains:
                gains[id(kind)] = _gain(blanked, kind, masked_lm, lexicon)
            own = _gain(blanked, [{form.tokens[0]: 1}, {form.tokens[-1]: 1}], masked_lm, lexicon)
            scores[:, index] = odds, prior, own, gains[id(kind)], *fluency
    return state.with_scores(dict(zip(CONTEXT_SCORES, scores[:, state.arc_spots], strict=True)))


def _predict(stretch: range, best_path: BestPath, masked_lm: MaskedLM) -> tuple[Floats, Floats]:
    """Return predictions for the two ends of the mask, and the rival's chain of probabilities.

    The chain has the log probability of each of its characters given those before it. Together
    these tell a fluent phrase from a misspelled name.
    """
    before, after = best_path.around(stretch)
    rival = best_path.tokens[stretch.start : stretch.stop]
    left, middle = before[-_WINDOW:], rival or [*MASK, *MASK]
    sentence: list[Blend] = [{token: 1} for token in (*left, *middle, *after[:_WINDOW])]
    stop = len(left) + len(middle)
    passes = [range(len(left) + n, stop) for n in range(max(min(len(rival), _MAX_LINKS), 1))]
    answers = masked_lm.predict(sentence, passes)
    numbers = masked_lm.numbers(rival)
    links = [
        _MIN_LINK if number == masked_lm.unknown else max(rows[0, number], _MIN_LINK)
        for rows, number in zip(answers, numbers, strict=False)
    ]
    return answers[0][[0, -1]], np.array(links, np.float32)


def _gain(
    predictions: Floats, edges: Sequence[Blend], masked_lm: MaskedLM, lexicon: Lexicon
) -> float:
    """Return how much likelier the context makes these first and last characters than usual."""
    total = 0.0
    for prediction, shares in zip(predictions, edges, strict=True):
        numbers = masked_lm.numbers(shares)
        gains = prediction[numbers] - lexicon.character_frequencies(shares)
        gains = np.where(numbers == masked_lm.unknown, 0, gains.clip(-_MAX_SURPRISE, _MAX_SURPRISE))
        total += np.log(np.average(np.exp(gains), weights=list(shares.values())))
    return total
