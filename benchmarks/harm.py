"""What guidance that has nothing to do with the speech costs, by a paired bootstrap."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein
from tables import judged

from tingzhun.evaluation.metrics import normalise


def print_harm(
    title: str,
    references: Sequence[str],
    plain: Sequence[str],
    guided: Sequence[str],
    maximum: float,
) -> None:
    before, after = (
        np.array([Levenshtein.distance(normalise(r), normalise(t)) for r, t in pairs])
        for pairs in (zip(references, texts, strict=True) for texts in (plain, guided))
    )
    lengths, added = np.array([len(normalise(text)) for text in references]), after - before
    draws = np.random.default_rng(0).integers(len(added), size=(2000, len(added)))
    low, high = np.percentile(100 * added[draws].sum(1) / lengths[draws].sum(1), [2.5, 97.5])
    points = 100 * added.sum() / lengths.sum()
    is_met = points <= maximum if maximum else low <= 0  # "no worse" is judged by the interval
    print(
        f"{title} add {judged(f'{points:.2f} points', is_met)} "
        f"({low:.2f} to {high:.2f}): {added.clip(min=0).sum()} characters broken, "
        f"{-added.clip(max=0).sum()} fixed\n"
    )
