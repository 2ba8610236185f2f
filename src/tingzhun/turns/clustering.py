"""Finding the voices in a recording. Time grows with its length, and memory hardly at all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from tingzhun.core.options import MOST_SPEAKERS
from tingzhun.core.units import Floats, Ints, Seconds

SAME_VOICE = 0.6  # the likeness above which two voices are one

_WINDOW: Seconds = 1.5
_MOST_WINDOWS = 1500
_SPARE_VOICES = 6  # beyond a count that is given, to be merged away
_ROUNDS = 3
_WEIGHT = 1.0  # of a word's evidence, against the costs of changes
_LEAST_SPEECH: Seconds = 3  # of a voice, when the count is not given
_WOBBLE: Seconds = 1.0  # a voice heard for this long is as much chance as voice


class Speech(NamedTuple):
    """An utterance's words."""

    prints: Floats  # [word, width]
    lengths: NDArray[np.float64]  # seconds
    changes: NDArray[np.float64]  # the cost of a change of speaker before each


def find_voices(speech: Sequence[Speech], count: int | None) -> list[Ints]:
    """For each utterance, each word's voice. It starts with too many, and merges the nearest."""
    if not speech:
        return []
    words = Speech(*map(np.concatenate, zip(*speech, strict=True)))
    voices = _first_guess(speech, count + _SPARE_VOICES if count else MOST_SPEAKERS)
    while True:
        for _ in range(_ROUNDS):
            scores = _WEIGHT * np.einsum("tw,vw->tv", words.prints, unit(voices)).astype(float)
            path: Ints = _best_path(scores, words.changes)
            labels = np.unique(path, return_inverse=True)[1]
            voices = _sums(words.prints, labels)
        fewer = _merged(voices, np.bincount(labels, words.lengths).astype(float), count)
        if fewer is None:
            stops = np.cumsum([len(each.lengths) for each in speech])
            return np.split(labels.astype(np.int32), stops[:-1])
        voices = fewer


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))


def _first_guess(speech: Sequence[Speech], count: int) -> Floats:
    from scipy.cluster.hierarchy import fcluster, linkage

    windows = []
    for each in speech:
        middles = (np.cumsum(each.lengths) - each.lengths / 2) / (each.lengths.sum() + 1e-6)
        places = (middles * max(round(each.lengths.sum() / _WINDOW), 1)).astype(int)
        windows.append(_sums(each.prints, np.unique(places, return_inverse=True)[1]))
    prints = np.concatenate(windows)
    prints = prints[:: -(-len(prints) // _MOST_WINDOWS)]
    if len(prints) == 1:
        return prints
    return _sums(prints, fcluster(linkage(unit(prints), "ward"), count, "maxclust") - 1)


def _merged(voices: Floats, lengths: NDArray[np.floating], count: int | None) -> Floats | None:
    """With one voice fewer, or None if they are as few as they should be."""
    if len(voices) <= (count or 1):
        return None
    if lengths.min() < min(_LEAST_SPEECH, lengths.sum() / (4 * len(voices))):
        return np.delete(voices, lengths.argmin(), axis=0)
    # Little speech gives a noisy voice, which seems less like any other than it is.
    sureness = np.sqrt(lengths / (lengths + _WOBBLE))
    directions = unit(voices) / sureness[:, None]
    likeness = directions @ directions.T - 9 * np.eye(len(voices))
    if count is None and likeness.max() < SAME_VOICE:
        return None
    kept, gone = np.unravel_index(likeness.argmax(), likeness.shape)
    voices = voices.copy()
    voices[kept] += voices[gone]
    return np.delete(voices, gone, axis=0)


def _sums(prints: Floats, labels: NDArray[np.integer]) -> Floats:
    order = np.argsort(labels, kind="stable")
    return np.add.reduceat(prints[order], np.flatnonzero(np.diff(labels[order], prepend=-1)))


@njit(cache=True, nogil=True)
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
