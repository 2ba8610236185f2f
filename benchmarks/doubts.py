"""How well a column's probability tells its errors."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein
from tables import interval, judged

from tingzhun import Column
from tingzhun.evaluation.metrics import normalise

MIN_CAUGHT = 0.85
PAGE_MARKS_BELOW = 0.7  # as in the page's cells.js


def places_of_errors(reference: str, columns: Sequence[Column]) -> list[range]:
    """For each error, the columns at which a mark would show it: a lost character has two sides."""
    letters = [(n, letter) for n, column in enumerate(columns) for letter in normalise(column.best)]
    places = [0, *(n for n, _ in letters), len(columns) - 1]
    return [
        range(places[edit.dest_pos + (edit.tag != "delete")], places[edit.dest_pos + 1] + 1)
        for edit in Levenshtein.editops(normalise(reference), "".join(x for _, x in letters))
    ]


def describe_doubts(
    references: Sequence[str], columns: Sequence[Sequence[Column]], has_target: bool
) -> list[str]:
    errors = list(map(places_of_errors, references, columns))
    sure = [np.array([column.candidates[0].probability for column in own]) for own in columns]
    counts, pooled = list(map(len, errors)), np.concatenate(sure)

    def caught(limit: float) -> list[int]:
        return [
            sum((own[each] < limit).any() for each in places)
            for own, places in zip(sure, errors, strict=True)
        ]

    wrong = np.array(
        [
            any(n in each for each in places)
            for own, places in zip(sure, errors, strict=True)
            for n in range(len(own))
        ]
    )
    twice = caught(np.sort(pooled)[min(2 * sum(counts), len(pooled) - 1)])
    share = sum(twice) / sum(counts)
    return [
        judged(f"{share:.1%}", share >= MIN_CAUGHT or not has_target),
        "{:.1%} to {:.1%}".format(*interval(twice, counts)),
        f"{_normalised_cross_entropy(columns, errors):.2f}",
        f"{wrong[pooled < PAGE_MARKS_BELOW].mean():.0%}",
        f"{sum(caught(PAGE_MARKS_BELOW)) / sum(counts):.0%}",
    ]


def _normalised_cross_entropy(
    columns: Sequence[Sequence[Column]], errors: Sequence[list[range]]
) -> float:
    """NIST's, over the characters that were written. 0 is no better than their overall accuracy."""
    written = [
        (column.candidates[0].probability, range(n, n + 1) not in places)
        for own, places in zip(columns, errors, strict=True)
        for n, column in enumerate(own)
        if column.best
    ]
    sure, right = np.array(written).T

    def entropy(stated: np.ndarray | float) -> float:
        return -np.log(np.where(right, stated, 1 - stated).clip(min=1e-4)).sum()

    return 1 - entropy(sure) / entropy(right.mean())
