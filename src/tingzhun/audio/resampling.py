"""FFmpeg's frames, of any format and rate, as 16 kHz floats of [sample, channel]."""

from collections.abc import Iterator

import av
import numpy as np

from tingzhun.core.units import SAMPLE_RATE, Samples


class Resampler:
    """Keeps the first frame's channels, even if the format changes mid-file, as broadcasts do."""

    def __init__(self) -> None:
        self._layout: av.AudioLayout | None = None
        self._source: tuple[str, str, int] | None = None
        self._resampler: av.AudioResampler | None = None

    def channels(self, frame: av.AudioFrame) -> int:
        self._layout = self._layout or frame.layout
        return int(self._layout.nb_channels)

    def resample(self, frame: av.AudioFrame) -> Iterator[Samples]:
        source = (frame.format.name, frame.layout.name, frame.sample_rate)
        if source != self._source:
            yield from self.flush()
        if self._resampler is None:
            self._layout = self._layout or frame.layout
            self._source = source
            self._resampler = av.AudioResampler("flt", self._layout, SAMPLE_RATE)
        frame.pts = None
        yield from map(_to_samples, self._resampler.resample(frame))

    def flush(self) -> Iterator[Samples]:
        if self._resampler is not None:
            yield from map(_to_samples, self._resampler.resample(None))
            self._resampler = None


def _to_samples(frame: av.AudioFrame) -> Samples:
    return np.asarray(frame.to_ndarray(), np.float32).reshape(frame.samples, -1)
