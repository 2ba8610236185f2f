"""Fitting the search's weights to speech whose text is known.

Each stage of the search is a conditional random field over its lattices. Fitting moves probability
onto the paths with the fewest errors, so it works even where the reference is not in the lattice.
A small cost for each error, on sharpened scores, keeps wrong labels from pulling the weights.
"""

from collections.abc import Collection, Sequence
from dataclasses import asdict, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from tqdm import tqdm

from tingzhun.core.weights import Weights
from tingzhun.domain.guidance import Guidance
from tingzhun.learning.lessons import Lesson
from tingzhun.search.lm_rescoring import rescore_characters, rescore_words
from tingzhun.search.pipeline import Searcher
from tingzhun.search.scored_lattice import ScoredLattice, forward_backward

RIDGE = 0.8
_ERROR_COST = 2.5
_SHARPNESS = 1.6  # at which the unsharpened probabilities come out calibrated on dev data
NOT_FITTED = {
    "chosen_unusual",
    "foreign",
    "overruled",
    "term_match",
    "term_contradicted",
    "name_in_dictionary",
    "term_is_single",
    "term_over_latin",
    "phrase_denied",
    "respelled",
    "true_claim",
    "false_claim",
    "broken_pin",
}
TERM_WEIGHTS = {
    name
    for name in asdict(Weights())
    if name.startswith(("term", "name", "kind", "phrase", "rival", "asked", "neighbour"))
} - NOT_FITTED


def fit(
    scored: Sequence[ScoredLattice],
    lessons: Sequence[Lesson],
    start: Weights,
    fixed: Collection[str] = (),
    ridge: float = RIDGE,
    *,
    stays_near: bool = False,
) -> Weights:
    """Fit one stage's weights.

    The lattices are joined end to end, so that one forward-backward pass serves them all. Scores
    that are `fixed` count with the weights that they start with. The ridge pulls towards 0 or,
    with `stays_near`, towards the `start`.
    """
    lattices = [each.lattice for each in scored]
    offsets = np.cumsum([0, *(len(each.times) - 1 for each in lattices)], dtype=np.int32)
    sources = np.concatenate([each.sources + n for each, n in zip(lattices, offsets, strict=False)])
    targets = np.concatenate([each.targets + n for each, n in zip(lattices, offsets, strict=False)])
    errors = np.concatenate(list(map(Lesson.arc_errors, lessons, lattices)))
    names = [name for name in asdict(start) if any(np.any(s.scores.get(name, 0)) for s in scored)]
    names = [name for name in names if name not in {*NOT_FITTED, *fixed}]
    rest = replace(start, **dict.fromkeys(names, 0))
    unfitted = (each.weighted(rest).lattice for each in scored)
    base = np.concatenate([each.acoustic + each.language for each in unfitted])
    table = np.array(
        [
            np.concatenate([s.scores.get(n, np.zeros(len(s.lattice.sources))) for s in scored])
            for n in names
        ],
        np.float64,
    )

    origin = np.array([getattr(start, name) for name in names], np.float64)

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scores = _SHARPNESS * (base + weights @ table)
        believed, total = forward_backward(sources, targets, scores, offsets[-1] + 1)
        wanted, good = forward_backward(
            sources, targets, scores - _ERROR_COST * errors, offsets[-1] + 1
        )
        away = weights - origin * stays_near
        slope = _SHARPNESS * table @ (believed - wanted) + ridge * away
        return float(total - good + ridge * away @ away / 2), slope

    # The scores are strongly correlated, so search in coordinates where the curvature is even.
    gradient = loss(origin)[1]
    hessian = (
        np.array([loss(origin + step)[1] - gradient for step in 1e-4 * np.eye(len(names))]) / 1e-4
    )
    curvatures, axes = np.linalg.eigh((hessian + hessian.T) / 2)
    basis = axes / np.sqrt(np.abs(curvatures).clip(min=3))

    def even_loss(point: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        value, slope = loss(origin + basis @ point)
        return value, slope @ basis

    best = minimize(
        even_loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", options={"ftol": 1e-6}
    )
    fitted = (origin + basis @ best.x).round(3).tolist()
    return replace(start, **dict(zip(names, fitted, strict=True)))


def fit_stages(
    taught: Sequence[tuple[Searcher, Lesson]],
    start: Sequence[Weights],
    ridge: float = RIDGE,
    *,
    stays_near: bool = False,
) -> list[Weights]:
    """Fit each stage in turn. A lesson comes with the searcher that can read its evidence."""
    lessons = [lesson for _, lesson in taught]
    models = taught[0][0].masked_lm, taught[0][0].lexicon
    fit_stage = partial(fit, lessons=lessons, ridge=ridge, stays_near=stays_near)
    progress = partial(tqdm, desc="Fitting", leave=False, disable=None)

    built = [searcher.build(lesson.heard, Guidance()) for searcher, lesson in progress(taught)]
    first = fit_stage(
        [each.scored.weighted(start[0]).pruned(1e-9) for each in built], start=start[0]
    )
    once = [rescore_words(each, first, (), *models) for each in progress(built)]
    second = fit_stage([each.scored for each, _ in once], start=start[1])
    twice = [rescore_characters(each, second, by_word, *models) for each, by_word in progress(once)]
    return [first, second, fit_stage([each.scored for each in twice], start=start[2])]


def fitted_part(weights: Weights) -> dict[str, float]:
    """Return the weights that `fit_stages` has a say in, as they are saved."""
    own = asdict(weights).items()
    return {name: value for name, value in own if value and name not in NOT_FITTED | TERM_WEIGHTS}
