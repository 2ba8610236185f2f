"""Stretches of a recording, and a lossless file for one."""

import io
from pathlib import Path

import av
import numpy as np

from tingzhun.audio.decoding import decode
from tingzhun.core.units import SAMPLE_RATE, Samples, Seconds, to_samples


class Excerpts:
    """Reads stretches of a recording by decoding it from the start.

    Seeking would lose the clock that times were taken from. Stretches that are asked for in order
    cost one pass between them.
    """

    def __init__(self, path: Path, track: int | None = None) -> None:
        self.path, self._track = path, track
        self._rewind()

    def between(self, start: Seconds, end: Seconds) -> Samples:
        """Return that stretch as [sample, channel]."""
        first, stop = to_samples(start), to_samples(end)
        if first < self._offset:
            self._rewind()
        reached = self._offset + sum(map(len, self._held))
        while reached < stop and (chunk := next(self._chunks, None)) is not None:
            reached += len(chunk)
            self._held.append(chunk)
            while self._held[1:] and self._offset + len(self._held[0]) <= first:
                self._offset += len(self._held.pop(0))
        return np.concatenate(self._held)[first - self._offset : stop - self._offset]

    def close(self) -> None:
        self._chunks.close()

    def _rewind(self) -> None:
        self._chunks = decode(
            self.path, lambda _: None, self._track
        )  # recognising has told of damage
        self._held: list[Samples] = [next(self._chunks)]
        self._offset = 0  # of the first sample that is held


def flac(samples: Samples) -> bytes:
    """Encode [sample] or [sample, channel] as a 16-bit FLAC file."""
    channels = samples.reshape(len(samples), -1)
    whole = np.rint(channels.clip(-1, 1) * 32767).astype(np.int16).reshape(1, -1)
    layout = av.AudioLayout(f"{channels.shape[1]}c").name
    file = io.BytesIO()
    with av.open(file, "w", "flac") as container:
        stream = container.add_stream("flac", SAMPLE_RATE, layout=layout)
        frame = av.AudioFrame.from_ndarray(whole, "s16", layout)
        frame.sample_rate, frame.pts = SAMPLE_RATE, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()
