"""The stretches of frames that could each be one syllable, and how well every sound fits them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numba import njit
from numpy.typing import NDArray

from tingzhun.acoustic.alignment import align
from tingzhun.acoustic.posteriors import Posteriors
from tingzhun.core.units import Floats, Ints
from tingzhun.search.anchors import Anchor

_SYLLABLE_BONUS = 5.0  # lets even faint syllables offer a boundary
_MOST_PIECES = 3  # a syllable may run over two boundaries that turn out to be false
_LEAST_FIT = -14.0
_SWALLOWED = 1e-5  # that a given initial or final takes no frame, as in quick talk


@dataclass(frozen=True)
class Spans:
    """Sorted by source. A span runs from a syllable's first frame to the next one's."""

    boundaries: Ints  # [node], frames
    pause_fits: NDArray[np.float64]  # [node - 1]: log likelihood of no sound up to the next node
    sources: Ints  # [span], nodes
    targets: Ints  # [span], nodes
    fits: NDArray[np.float64]  # [span]: CTC log likelihood of exactly one syllable
    sounds: Floats  # [span, sound]: probability, given that it is one syllable
    tones: Floats  # [span, tone]: likewise


def find_spans(phones: Posteriors, anchors: Sequence[Anchor], real_sounds: Ints) -> Spans:
    """Every anchor has a span, so that the proposal is always among the lattice's paths."""
    frames = {0, len(phones), *(anchor.start for anchor in anchors)}
    frames |= {anchor.end for anchor in anchors if anchor.foreign}
    for heard in align(phones, [], _SYLLABLE_BONUS):
        if heard.start == 1 or frames.isdisjoint((heard.start - 1, heard.start + 1)):
            frames.add(heard.start)
    boundaries = np.array(sorted(frames), np.int32)
    anchored = set(
        pairwise(np.searchsorted(boundaries, [*(a.start for a in anchors), len(phones)]).tolist())
    )
    nearby = {(a, b) for b in range(len(boundaries)) for a in range(max(b - _MOST_PIECES, 0), b)}
    pairs = sorted(anchored | nearby)
    sources, targets = np.array(pairs, np.int32).T
    starts, stops = boundaries[sources], boundaries[targets]
    likelihoods = _likelihoods(
        phones.blank, phones.initials, phones.finals, real_sounds, starts, stops
    )
    totals = likelihoods.sum(axis=1) + 1e-300
    kept = (np.log(totals) > _LEAST_FIT) | np.array([pair in anchored for pair in pairs])
    tones = _sums(phones.tones, starts[kept], stops[kept]) + 1e-4
    return Spans(
        boundaries,
        _sums(np.log(phones.blank + 1e-12), boundaries[:-1], boundaries[1:]),
        sources[kept],
        targets[kept],
        np.log(totals[kept]),
        (likelihoods[kept] / totals[kept, None]).astype(np.float32),
        (tones / tones.sum(axis=1, keepdims=True)).astype(np.float32),
    )


def _sums(values: Floats, starts: Ints, stops: Ints) -> NDArray[np.float64]:
    running = np.insert(np.cumsum(values, axis=0, dtype=np.float64), 0, 0, axis=0)
    sums: NDArray[np.float64] = running[stops] - running[starts]
    return sums


@njit(cache=True, nogil=True)
def _likelihoods(
    blank: Floats, initials: Floats, finals: Floats, sounds: Ints, starts: Ints, stops: Ints
) -> NDArray[np.float64]:
    """[span, sound]: the CTC forward sum over blank, initial, blank, final, blank.

    Either unit may be swallowed, so that a syllable can have a single frame.
    """
    final_count = finals.shape[1]
    result = np.zeros((len(starts), initials.shape[1] * final_count))
    for span in range(len(starts)):
        for sound in sounds:
            initial, final = divmod(sound, final_count)
            before, in_initial, between, in_final, after = 1.0, 0.0, 0.0, 0.0, 0.0
            for frame in range(starts[span], stops[span]):
                after = (after + in_final) * blank[frame]
                ready = between + in_initial + before * _SWALLOWED
                in_final = (in_final + ready) * finals[frame, final]
                between = (between + in_initial) * blank[frame]
                in_initial = (in_initial + before) * initials[frame, initial]
                before *= blank[frame]
            result[span, sound] = in_final + after + (in_initial + between) * _SWALLOWED
    return result
