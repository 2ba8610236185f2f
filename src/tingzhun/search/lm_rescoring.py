"""Rescoring the doubtful columns with the masked LM.

The sentence around a blank is not the best text but a blend of each column's candidates, so a
wrong neighbour misleads the model only as far as that neighbour is believed.
"""

from collections.abc import Container, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.lattice import Lattice
from tingzhun.core.transcript import Column
from tingzhun.core.units import Floats, Seconds
from tingzhun.core.weights import Weights
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.masked_lm import MASK, Blend, MaskedLM
from tingzhun.language.tokens import is_han
from tingzhun.search.best_path import BestPath
from tingzhun.search.columns import ConfusionNetwork, confusion_network
from tingzhun.search.punctuation import Marks, place_marks, punctuate
from tingzhun.search.scored_lattice import Scores, arc_posteriors
from tingzhun.search.state import SearchState, WordLattice
from tingzhun.search.terms.mentions import gather_rivals, spelled
from tingzhun.search.terms.spotting import Spot, arcs_leading_to

_MIN_RESCORE_POSTERIOR = 1e-8  # low, because the masked LM can lift an arc a long way
_SURE = 0.995
_SURELY_EMPTY = 0.98
# Blanks this many places apart share a pass, which makes the cost linear in the length.
_WORD_SPACING, _CHARACTER_SPACING = 3, 4
_SHARE_OF_UNKNOWN = -5.0  # log, for one character outside the masked LM's vocabulary
_NEIGHBOUR_REACH = 5  # characters
_NEIGHBOUR_FLOOR = -14.0

Predictions = dict[int, Floats]  # log probabilities, by column


def rescore_words(
    words: WordLattice,
    weights: Weights,
    spots: Sequence[Spot],
    masked_lm: MaskedLM,
    lexicon: Lexicon,
) -> tuple[WordLattice, Floats]:
    """Prune and punctuate, then rescore with whole words masked.

    Arcs that lead to the `spots` are spared. Also returns each token's log probability, for
    `rescore_characters`.
    """
    scored = words.scored.weighted(weights)
    kept = arc_posteriors(scored.lattice) >= _MIN_RESCORE_POSTERIOR
    scored = scored.select(kept | arcs_leading_to(scored.lattice, spots) if spots else kept)
    network = confusion_network(scored.lattice, lexicon)
    marks = punctuate(network.columns, words.marks, masked_lm)
    predictions = _predict_words(network.columns, marks, masked_lm, lexicon)
    by_word = _token_log_probabilities(scored.lattice, network, predictions, masked_lm)
    scored = scored.with_token_scores(_masked_scores(scored.lattice, by_word, by_word, lexicon))
    return replace(words, scored=scored, marks=marks), by_word


def rescore_characters(
    words: WordLattice, weights: Weights, by_word: Floats, masked_lm: MaskedLM, lexicon: Lexicon
) -> WordLattice:
    """Rescore again, with single characters masked."""
    lattice = words.scored.weighted(weights).lattice
    network = confusion_network(lattice, lexicon)
    predictions = _predict_characters(network.columns, words.marks, masked_lm)
    by_character = _token_log_probabilities(lattice, network, predictions, masked_lm)
    scores = _masked_scores(lattice, by_word, by_character, lexicon)
    return replace(words, scored=words.scored.with_token_scores(scores))


def rescore_neighbours(
    state: SearchState, pins: Sequence[Column], masked_lm: MaskedLM, lexicon: Lexicon
) -> SearchState:
    """Rescore the characters beside each name or pin that has changed the baseline's text.

    Scores are relative to the best candidate of the column, which therefore gets 0.
    """
    lattice = state.weighted_lattice()
    if not (changes := _changed_times(state, lattice, pins)):
        return state
    network = confusion_network(lattice, lexicon)
    best_path = BestPath(network.columns, state.marks)
    stretches = [best_path.between(start, end) for start, end in changes]
    near = {
        place
        for each in stretches
        for place in range(each.start - _NEIGHBOUR_REACH, each.stop + _NEIGHBOUR_REACH)
    }.difference(*stretches)
    asked = {index for place, index in enumerate(best_path.indices) if place in near}
    context, frequency = np.zeros((2, len(lattice.token_texts)))
    predictions = _predict_words(network.columns, state.marks, masked_lm, lexicon, asked)
    for index, prediction in predictions.items():
        tokens = network.tokens[index]
        texts = [network.columns[index].best, *lattice.token_texts[tokens].tolist()]
        numbers, frequencies = masked_lm.numbers(texts), lexicon.character_frequencies(texts)
        floored = np.logaddexp(prediction[numbers], _NEIGHBOUR_FLOOR)
        log_probabilities = np.where(numbers == masked_lm.unknown, _NEIGHBOUR_FLOOR, floored)
        context[tokens] = log_probabilities[1:] - log_probabilities[0]
        frequency[tokens] = frequencies[1:] - frequencies[0]
    scores = {"neighbour_context": context, "neighbour_character": frequency}
    return replace(state, scored=state.scored.with_token_scores(scores))


def _changed_times(
    state: SearchState, lattice: Lattice, pins: Sequence[Column]
) -> list[tuple[Seconds, Seconds]]:
    """Return where a leading name or a pin differs from the baseline path."""
    baseline = state.baseline_path
    changes = [
        (rival.start, rival.end)
        for rival in gather_rivals(state, lattice)
        if rival.probability > 0.5 and spelled(rival, baseline) is None
    ]
    for pin in pins:
        stretch = baseline.between(pin.start, pin.end)
        if "".join(baseline.tokens[stretch.start : stretch.stop]) != pin.best:
            changes.append((pin.start, pin.end))
    return changes


def _token_log_probabilities(
    lattice: Lattice, network: ConfusionNetwork, predictions: Predictions, masked_lm: MaskedLM
) -> Floats:
    """Look up each token in its column's prediction. It is NaN where the column has none."""
    numbers = masked_lm.numbers(lattice.token_texts.tolist())
    shares = np.where(numbers == masked_lm.unknown, _SHARE_OF_UNKNOWN, 0)
    values = np.full(len(numbers), np.nan, np.float32)
    for index, prediction in predictions.items():
        tokens = network.tokens[index]
        values[tokens] = prediction[numbers[tokens]] + shares[tokens]
    return values


def _masked_scores(
    lattice: Lattice, by_word: Floats, by_character: Floats, lexicon: Lexicon
) -> Scores:
    """Return each token's scores from both rounds. One that a round missed takes the other's."""
    texts = lattice.token_texts.tolist()
    is_character = np.array([bool(lexicon.readings_of(text)) for text in texts], bool)
    masked = is_character & ~(np.isnan(by_word) & np.isnan(by_character))

    def score(own: Floats, other: Floats) -> NDArray[np.floating]:
        values = np.nan_to_num(np.where(np.isnan(own), other, own))
        return np.asarray(np.logaddexp(values, -16) * masked)

    return {
        "word_context": score(by_word, by_character),
        "context": score(by_character, by_word),
        "masked_count": masked.astype(np.float32),
        "masked_character": lexicon.character_frequencies(texts) * masked,
    }


def _predict_words(
    columns: Sequence[Column],
    marks: Marks,
    masked_lm: MaskedLM,
    lexicon: Lexicon,
    only: Container[int] | None = None,
) -> Predictions:
    """Predict with whole words masked, or each half of a wrong word would vouch for the other."""
    spoken = [index for index, column in enumerate(columns) if column.best]
    groups: list[list[int]] = []
    lone = None  # the place of a one-character word that the next such word may join
    for word in lexicon.segment([columns[index].best for index in spoken]):
        for part in [word] if len(word) <= 3 else (word[n : n + 2] for n in range(0, len(word), 2)):
            group = [spoken[place] for place in part if _is_doubtful(columns[spoken[place]])]
            group = [index for index in group if only is None or index in only]
            if group and len(word) == 1 and lone == word.start - 1:
                groups[-1] += group
            elif group:
                groups.append(group)
                lone = word.start if len(word) == 1 else None
    return _predict(columns, marks, masked_lm, groups, _WORD_SPACING)


def _predict_characters(
    columns: Sequence[Column], marks: Marks, masked_lm: MaskedLM
) -> Predictions:
    """Predict each doubtful character. Probably empty columns get a sentence of their own."""
    doubtful = [[index] for index, column in enumerate(columns) if _is_doubtful(column)]
    empty = [
        [index]
        for index, column in enumerate(columns)
        if not column.best and column.candidates[0].probability < _SURELY_EMPTY
    ]
    spoken = _predict(columns, marks, masked_lm, doubtful, _CHARACTER_SPACING)
    return spoken | _predict(columns, marks, masked_lm, empty, spacing=1)


def _is_doubtful(column: Column) -> bool:
    return is_han(column.best) and column.candidates[0].probability < _SURE


def _predict(
    columns: Sequence[Column],
    marks: Marks,
    masked_lm: MaskedLM,
    groups: list[list[int]],
    spacing: int,
) -> Predictions:
    if not groups:
        return {}
    asked = {index for group in groups for index in group}
    following = place_marks(columns, marks)
    sentence: list[Blend] = []
    places = {}
    for index, column in enumerate(columns):
        if column.best or index in asked:
            places[index] = len(sentence)
            sentence.append(_blend(column) if column.best else MASK)
        if index in following:
            sentence.append({following[index]: 1})
    passes: list[list[int]] = []
    for group in groups:
        idlest = min(passes, key=lambda each: each[-1], default=None)
        if idlest and places[group[0]] - places[idlest[-1]] >= spacing:
            idlest += group
        else:
            passes.append(list(group))
    answers = masked_lm.predict(sentence, [[places[index] for index in each] for each in passes])
    return {
        index: row
        for each, rows in zip(passes, answers, strict=True)
        for index, row in zip(each, rows, strict=True)
    }


def _blend(column: Column) -> Blend:
    total = sum(candidate.probability for candidate in column.candidates if candidate.text)
    return {c.text: c.probability / total for c in column.candidates if c.text}
