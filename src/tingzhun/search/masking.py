"""Asking the masked LM what belongs in the doubtful columns.

The sentence around a blank is not the best text but a blend of each column's candidates, so a
wrong neighbour misleads the model only as far as that neighbour is believed.
"""

from collections.abc import Container, Sequence

from tingzhun.core.transcript import Column
from tingzhun.core.units import Floats
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.masked_lm import BLANK, Blend, MaskedLM
from tingzhun.language.script import is_han
from tingzhun.search.punctuation import Marks, place_marks

_SURE = 0.995
_SURELY_EMPTY = 0.98
# Blanks this many places apart share a pass, which makes the cost linear in the length.
_WORD_SPACING, _CHARACTER_SPACING = 3, 4

Predictions = dict[int, Floats]  # log probabilities, by column


def predict_words(
    columns: Sequence[Column],
    marks: Marks,
    masked_lm: MaskedLM,
    lexicon: Lexicon,
    only: Container[int] | None = None,
) -> Predictions:
    """Blank whole words, or each half of a wrong word would vouch for the other."""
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


def predict_characters(columns: Sequence[Column], marks: Marks, masked_lm: MaskedLM) -> Predictions:
    """Columns that are probably empty get a sentence of their own, which has room for them."""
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
            sentence.append(_blend(column) if column.best else BLANK)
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
