"""The speaker model: from early encoder states to who is speaking, and whether two are at once."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tingzhun.acoustic.heads import Head
from tingzhun.core.units import FRAMES_PER_EMBEDDING, Floats

EMBEDDING_LAYER = "prints"  # as the shipped files name it; their digest marks stored embeddings

_SMOOTHING = np.hanning(15) / np.hanning(15).sum()  # over frames
_MIN_OVERLAP_ODDS = -0.5  # log odds
_MIN_OVERLAP_FRAMES = 8
_MIN_TURN_EMBEDDINGS = 6
_MAX_SIMILARITY = 0.45  # of two people's voices


class SpeakerTrack(NamedTuple):
    embeddings: NDArray[np.float16]  # [embedding, width]; their sum over a stretch is its voice
    overlaps: tuple[tuple[int, int], ...]  # the frames [start, stop) in which two people speak

    @staticmethod
    def unknown(frames: Floats) -> "SpeakerTrack":
        return SpeakerTrack(np.zeros((-(-len(frames) // FRAMES_PER_EMBEDDING), 0), np.float16), ())

    def interruptions(self) -> list[int]:
        """Return the middle frame of each overlap in which one voice gives way to another."""
        cuts = [0]
        for start, stop in self.overlaps:
            first, last = start // FRAMES_PER_EMBEDDING, stop // FRAMES_PER_EMBEDDING
            sides = self.embeddings[cuts[-1] : first], self.embeddings[last:]
            before, after = (side.sum(axis=0, dtype=np.float32) for side in sides)
            limit = _MAX_SIMILARITY * np.linalg.norm(before) * np.linalg.norm(after)
            if min(map(len, sides)) >= _MIN_TURN_EMBEDDINGS and before @ after < limit:
                cuts.append((first + last) // 2)
        return [cut * FRAMES_PER_EMBEDDING for cut in cuts[1:]]

    def between(self, start: int, stop: int) -> "SpeakerTrack":
        """Return those frames' share. `start` is a multiple of FRAMES_PER_EMBEDDING."""
        inside = ((max(a, start), min(b, stop)) for a, b in self.overlaps)
        return SpeakerTrack(
            self.embeddings[start // FRAMES_PER_EMBEDDING : -(-stop // FRAMES_PER_EMBEDDING)],
            tuple((a - start, b - start) for a, b in inside if a < b),
        )


class SpeakerModel:
    def __init__(self, folder: Path, threads: int = 0) -> None:
        self._head = Head(folder, threads)
        self._weight, self._bias = self._head.checkpoint.layer(EMBEDDING_LAYER)
        self._overlap = self._head.checkpoint.layer("overlap")
        self.fingerprint = self._head.checkpoint.digest

    def track(self, frames: Floats) -> SpeakerTrack:
        """Compute embeddings and overlaps from the encoder's early features."""
        hidden = self._head.hidden(frames)
        starts = np.arange(0, len(frames), FRAMES_PER_EMBEDDING)
        counts = np.diff(starts, append=len(frames))[:, None]
        sums = np.einsum("th,wh->tw", np.add.reduceat(hidden, starts), self._weight)
        embeddings = np.asarray((sums + counts * self._bias) / FRAMES_PER_EMBEDDING, np.float16)
        return SpeakerTrack(embeddings, self._overlaps(hidden))

    def _overlaps(self, hidden: Floats) -> tuple[tuple[int, int], ...]:
        [weight], [bias] = self._overlap
        odds = np.pad(hidden @ weight + bias, len(_SMOOTHING) // 2, mode="edge")
        is_overlap = np.convolve(odds, _SMOOTHING, mode="valid") > _MIN_OVERLAP_ODDS
        runs = np.flatnonzero(np.diff(is_overlap, prepend=False, append=False)).reshape(-1, 2)
        return tuple((a, b) for a, b in runs.tolist() if b - a >= _MIN_OVERLAP_FRAMES)
