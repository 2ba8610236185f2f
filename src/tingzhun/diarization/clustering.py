"""Finding the voices in a recording. Time grows with its length, and memory hardly at all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.options import MAX_SPEAKERS
from tingzhun.core.units import Floats, Ints, Seconds
from tingzhun.runtime.compiled import compiled

# The figures were chosen on meetings that were put together from dev speakers.
_SAME_VOICE = 0.77  # the likeness above which two voices are one
_WOBBLE: Seconds = 4  # a voice that is heard for this long is as much chance as voice
_MIN_SPEECH: Seconds = 4  # of a voice, when the count is not given
_WEIGHT = 0.2  # of a word's evidence, against the costs of changes
_STARTS = ((16, 1.0), (16, 1.5), (16, 2.5), (30, 1.0), (30, 2.0))  # voices, and seconds a window
_MAX_WINDOWS = 1500
_ROUNDS = 3


class Speech(NamedTuple):
    """An utterance's words."""

    embeddings: Floats  # [word, width]
    lengths: NDArray[np.float64]  # seconds
    changes: NDArray[np.float64]  # the cost of a change of speaker before each


class _Division(NamedTuple):
    score: float
    labels: NDArray[np.intp]  # [word]
    voices: Floats  # [voice, width]: the sums of their words' embeddings


def find_voices(speech: Sequence[Speech], count: int | None) -> list[NDArray[np.intp]]:
    """Return each word's voice, by utterance. Several tries start with too many, and merge."""
    if not speech:
        return []
    words = Speech(*map(np.concatenate, zip(*speech, strict=True)))
    tries = []
    for start in _STARTS:
        division = _settled(words, _first_guess(speech, *start))
        while (fewer := _merged(division, words, count)) is not None:
            division = _settled(words, fewer)
        tries.append(division)
    wanted = count or sorted(len(each.voices) for each in tries)[len(tries) // 2]
    best = max(tries, key=lambda each: (-abs(len(each.voices) - wanted), each.score))
    return np.split(best.labels, np.cumsum([len(each.lengths) for each in speech])[:-1])


def normalised(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))


def _first_guess(speech: Sequence[Speech], count: int, window: Seconds) -> Floats:
    from scipy.cluster.hierarchy import fcluster, linkage

    windows = []
    for each in speech:
        middles = (np.cumsum(each.lengths) - each.lengths / 2) / (each.lengths.sum() + 1e-6)
        places = (middles * max(round(each.lengths.sum() / window), 1)).astype(int)
        windows.append(_sums(each.embeddings, np.unique(places, return_inverse=True)[1]))
    embeddings = np.concatenate(windows)
    embeddings = embeddings[:: -(-len(embeddings) // _MAX_WINDOWS)]
    if len(embeddings) == 1:
        return embeddings
    return _sums(
        embeddings, fcluster(linkage(normalised(embeddings), "ward"), count, "maxclust") - 1
    )


def _settled(words: Speech, voices: Floats) -> _Division:
    for _ in range(_ROUNDS):
        scores = _WEIGHT * np.einsum("tw,vw->tv", words.embeddings, normalised(voices)).astype(
            float
        )
        path: Ints = _best_path(scores, words.changes)
        labels = np.unique(path, return_inverse=True)[1]
        voices = _sums(words.embeddings, labels)
    changes = words.changes[1:][np.diff(labels) != 0].sum()
    return _Division(_WEIGHT * np.linalg.norm(voices, axis=1).sum() - changes, labels, voices)


def _merged(division: _Division, words: Speech, count: int | None) -> Floats | None:
    """Merge the two voices whose merging costs least. Return None if none should be merged."""
    voices = division.voices.copy()
    may_join = ~np.eye(len(voices), dtype=bool)
    if count is None and len(voices) <= MAX_SPEAKERS:
        lengths = np.bincount(division.labels, words.lengths)
        # Little speech gives a noisy voice, which seems less like any other than it is.
        directions = normalised(voices) / np.sqrt(lengths / (lengths + _WOBBLE))[:, None]
        is_slight = np.minimum(lengths[:, None], lengths) < _MIN_SPEECH
        may_join &= is_slight | (directions @ directions.T >= _SAME_VOICE)
    if len(voices) <= (count or 1) or not may_join.any():
        return None
    sizes = np.linalg.norm(voices, axis=1)
    losses = sizes[:, None] + sizes - np.linalg.norm(voices[:, None] + voices, axis=2)
    kept, gone = np.unravel_index(np.where(may_join, losses, np.inf).argmin(), losses.shape)
    voices[kept] += voices[gone]
    return np.delete(voices, gone, axis=0)


def _sums(embeddings: Floats, labels: NDArray[np.integer]) -> Floats:
    order = np.argsort(labels, kind="stable")
    return np.add.reduceat(embeddings[order], np.flatnonzero(np.diff(labels[order], prepend=-1)))


@compiled
def _best_path(scores: NDArray[np.float64], changes: NDArray[np.float64]) -> Ints:
    totals = np.zeros(scores.shape[1])
    came_from = np.zeros(scores.shape, np.int32)
    for word in range(len(scores)):
        leader = np.argmax(totals)
        changed = totals[leader] - changes[word]
        for voice in range(len(totals)):
            came_from[word, voice] = voice if totals[voice] >= changed else leader
            totals[voice] = max(totals[voice], changed) + scores[word, voice]
    path = np.zeros(len(scores), np.int32)
    voice = int(np.argmax(totals))
    for word in range(len(scores) - 1, -1, -1):
        path[word] = voice
        voice = came_from[word, voice]
    return path
