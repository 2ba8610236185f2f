"""K-means groups of the example questions that have no type."""

import warnings

import numpy as np
from numpy.typing import NDArray

from tingzhun.domain.asking.similarity import Vectors

_MAX_GROUPS = 30
_MAX_CLUSTERED = 1500  # the rest join the nearest centre
_TRIES = 4


def central_members(vectors: Vectors) -> list[int]:
    """Return, for each wording, the most central one of its group. K has the best silhouette."""
    if (count := len(vectors.states)) < 4:
        return list(range(count))
    from scipy.cluster.vq import kmeans2, vq

    step = count // _MAX_CLUSTERED + 1
    cosines = vectors.similarity(Vectors(vectors.states[::step], vectors.grams[::step]))
    # Few dimensions bring together wordings that keep the same company.
    sizes, axes = (each[..., -_MAX_GROUPS:] for each in np.linalg.eigh(cosines[::step]))
    points = (cosines @ axes / np.sqrt(sizes.clip(1e-3))).astype(float)
    points /= np.linalg.norm(points, axis=1, keepdims=True) + 1e-9
    sample = points[::step]
    maximum = min(_MAX_GROUPS, len(np.unique(sample.round(2), axis=0)) // 2)
    random = np.random.default_rng(0)
    with warnings.catch_warnings(action="ignore"):  # of empty clusters, which do no harm
        tries = [
            kmeans2(sample, k, minit="++", seed=random)
            for k in range(min(2, maximum), maximum + 1)
            for _ in range(_TRIES * bool(k))
        ]
    if not tries:
        return [0] * count
    distances = 1 - sample @ sample.T
    centres, _ = max(tries, key=lambda each: _silhouette(distances, each[1]))
    labels, gaps = vq(points, centres)
    central = {labels[index]: int(index) for index in np.argsort(-gaps, kind="stable")}
    return [central[label] for label in labels]


def _silhouette(distances: NDArray[np.float64], labels: NDArray[np.intp]) -> float:
    members = labels[:, None] == np.unique(labels)
    sums, sizes = distances @ members, members.sum(axis=0)
    others = (sizes - members)[members]
    within = sums[members] / others.clip(min=1)
    nearest = np.where(members, 2, sums / sizes).min(axis=1)
    return float(((nearest - within) / (np.maximum(nearest, within) + 1e-9) * (others > 0)).mean())
