"""Headerless mono audio, as microphones and telephone lines send it."""

from collections.abc import Iterable
from typing import cast

import av
import numpy as np

from tingzhun.audio.resampling import Resampler
from tingzhun.audio.samples import check_rate
from tingzhun.core.options import Encoding, check_choice
from tingzhun.core.units import Samples

_CODECS = {"pcm16": ("pcm_s16le", 2), "mulaw": ("pcm_mulaw", 1), "alaw": ("pcm_alaw", 1)}


class RawDecoder:
    def __init__(self, encoding: Encoding, sample_rate: int) -> None:
        check_choice("encoding", encoding, Encoding)
        check_rate(sample_rate)
        codec, self._width = _CODECS[encoding]
        self._codec = cast(av.AudioCodecContext, av.AudioCodecContext.create(codec, "r"))
        self._codec.sample_rate, self._codec.layout = sample_rate, "mono"
        self._resampler = Resampler()
        self._rest = b""

    def decode(self, data: bytes) -> Samples:
        """A sample may be divided between two calls."""
        data = self._rest + data
        whole = len(data) - len(data) % self._width
        self._rest = data[whole:]
        frames = self._codec.decode(av.Packet(data[:whole])) if whole else []
        return _joined(chunk for frame in frames for chunk in self._resampler.resample(frame))

    def flush(self) -> Samples:
        return _joined(self._resampler.flush())


def _joined(chunks: Iterable[Samples]) -> Samples:
    return np.concatenate([np.zeros(0, np.float32), *(chunk[:, 0] for chunk in chunks)])
