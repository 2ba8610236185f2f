"""From example questions to patterns, their types, and the phrases that they are made of."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.terms import MAX_TERM_LENGTH, Term
from tingzhun.domain.names import Name, key_of
from tingzhun.domain.questions import SLOT, Pattern, Vectors, readable, slot_sign
from tingzhun.formats.tables.facts import Example
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.tokens import HAN

_MARKED_SLOT = re.compile(r"[<{]([^<>{}]+)[>}]")
_MAX_PHRASE_LENGTH = 8
_MAX_TYPES = 30
_MAX_CLUSTERED = 1500  # the rest join the nearest centre
_MAX_GRAMS = 3000
_TRIES = 4


def make_patterns(
    examples: Sequence[Example], names: dict[str, Name], kinds: Sequence[str], lexicon: Lexicon
) -> list[Pattern]:
    """Turn the examples' names into slots.

    An example without a type gets that of its K-means cluster.
    """
    patterns = [
        Pattern(_with_slots(text, names, kinds, lexicon), label) for text, label in examples
    ]
    patterns = [pattern for pattern in dict.fromkeys(patterns) if pattern.text]
    untyped = [pattern.text for pattern in patterns if not pattern.type]
    centres = dict(zip(untyped, cluster(untyped), strict=True))
    return [Pattern(text, label or readable(centres[text], kinds)) for text, label in patterns]


def phrases_of(patterns: Sequence[Pattern], lexicon: Lexicon) -> list[Term]:
    """Return every run of words between slots: an n-gram model that search can put on arcs."""
    counts = Counter(phrase for text, _ in patterns for phrase in _phrases(text, lexicon))
    # A library tempers weights by a square root, which these true counts do not need.
    return [Term(phrase, weight=count**2) for phrase, count in counts.items()]


def cluster(patterns: Sequence[str]) -> list[str]:
    """Return, for each pattern, the most central of its cluster. K has the best silhouette."""
    if len(patterns) < 4:
        return list(patterns)
    from scipy.cluster.vq import kmeans2, vq

    vectors = list(map(Vectors(patterns).of, patterns))
    grams = Counter(gram for vector in vectors for gram in sorted(vector)).most_common(_MAX_GRAMS)
    points = np.array([[vector.get(gram, 0) for gram, _ in grams] for vector in vectors])
    # Few dimensions bring together wordings that keep the same company.
    sample = points[:: len(points) // _MAX_CLUSTERED + 1]
    points = points @ np.linalg.svd(sample, full_matrices=False)[2][:_MAX_TYPES].T
    points /= np.linalg.norm(points, axis=1, keepdims=True) + 1e-9
    sample = points[:: len(points) // _MAX_CLUSTERED + 1]
    maximum = min(_MAX_TYPES, len(np.unique(sample.round(6), axis=0)) // 2)
    random = np.random.default_rng(0)
    with warnings.catch_warnings(action="ignore"):  # of empty clusters, which do no harm
        tries = [
            kmeans2(sample, k, minit="++", seed=random)
            for k in range(min(2, maximum), maximum + 1)
            for _ in range(_TRIES * bool(k))
        ]
    if not tries:
        return [patterns[0]] * len(patterns)
    distances = 1 - sample @ sample.T
    centres, _ = max(tries, key=lambda each: _silhouette(distances, each[1]))
    labels, gaps = vq(points, centres)
    central = {labels[index]: patterns[index] for index in np.argsort(-gaps, kind="stable")}
    return [central[label] for label in labels]


def _silhouette(distances: NDArray[np.float64], labels: NDArray[np.intp]) -> float:
    members = labels[:, None] == np.unique(labels)
    sums, sizes = distances @ members, members.sum(axis=0)
    others = (sizes - members)[members]
    within = sums[members] / others.clip(min=1)
    nearest = np.where(members, 2, sums / sizes).min(axis=1)
    return float(((nearest - within) / (np.maximum(nearest, within) + 1e-9) * (others > 0)).mean())


def _with_slots(text: str, names: dict[str, Name], kinds: Sequence[str], lexicon: Lexicon) -> str:
    text = _MARKED_SLOT.sub(lambda slot: slot_sign(slot[1], kinds) * (slot[1] in kinds), text)
    edges = {0, *(word.stop for word in lexicon.segment(list(text)))}
    parts, start = [], 0
    while start < len(text):
        for stop in range(min(start + MAX_TERM_LENGTH, len(text)), start + 1, -1):
            name = names.get(key_of(text[start:stop]))
            if name and (stop - start > 2 or {start, stop} <= edges):
                parts.append(slot_sign(name.kinds[0], kinds))
                break
        else:
            stop = start + 1
            parts.append(text[start] if text[start].isalnum() or SLOT.match(text[start]) else "")
        start = stop
    return "".join(parts).lower()


def _phrases(pattern: str, lexicon: Lexicon) -> Iterator[str]:
    for piece in re.findall(f"[{HAN}]+", pattern):
        edges = [0, *(word.stop for word in lexicon.segment(list(piece)))]
        yield from (piece[a:b] for a in edges for b in edges if 2 <= b - a <= _MAX_PHRASE_LENGTH)
