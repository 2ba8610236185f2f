"""Fitting how much the text, the pauses and the proposer each count towards a mark."""

from collections.abc import Iterable

import numpy as np

from tingzhun.domain.guidance import Guidance
from tingzhun.evaluation.punctuation import marked, wanted_marks
from tingzhun.evaluation.scoring import Hearing
from tingzhun.search.final_marks import FEATURES, break_features
from tingzhun.search.pipeline import Searcher
from tingzhun.search.punctuation import marks_by_place
from tingzhun.training.regression import fit_logistic

_DECAY = 0.3


def fit_mark_weights(hearings: Iterable[Hearing], searcher: Searcher) -> dict[str, float]:
    """Fit a logistic regression. Each gap also counts once as if its proposer wrote no marks."""
    assert searcher.punctuation_model
    rows, labels = [], list[bool]()
    for hearing in (each for each in hearings if len(each.utterances) == 1):
        [heard] = hearing.utterances
        spoken = [c for c in searcher.prepare(heard, Guidance()).baseline.columns if c.best]
        if len(tokens := [column.best for column in spoken]) < 2:
            continue
        scores = searcher.punctuation_model.log_probabilities(tokens)
        wanted, _ = wanted_marks(marked(hearing.entry.text), tokens)
        for given in (marks_by_place(spoken, searcher.build(heard, Guidance()).marks), {}):
            rows.append(break_features(spoken, given, scores))
            labels += map(bool, wanted[:-1])
    weights = fit_logistic(np.concatenate(rows), labels, _DECAY)
    return dict(zip(FEATURES, np.round(weights, 3).tolist(), strict=True))
