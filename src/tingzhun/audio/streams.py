"""Audio that is not in a file: a caller's arrays, and raw bytes from a microphone or a line."""

from collections.abc import Iterable, Iterator
from typing import cast

import av
import numpy as np
from numpy.typing import ArrayLike

from tingzhun.audio.decoding import Resampler
from tingzhun.core.errors import AudioError
from tingzhun.core.messages import Message
from tingzhun.core.options import AudioEncoding, check_choice
from tingzhun.core.units import SAMPLE_RATE, Samples

_MAX_CHANNELS = 8
_RATES = range(4_000, 384_001)

_CODECS = {"pcm16": ("pcm_s16le", 2), "mulaw": ("pcm_mulaw", 1), "alaw": ("pcm_alaw", 1)}


def read_arrays(chunks: Iterable[ArrayLike], sample_rate: int) -> Iterator[Samples]:
    """Yield [sample, channel]."""
    check_rate(sample_rate)
    if sample_rate == SAMPLE_RATE:
        yield from _floats(chunks)
        return
    resampler = Resampler()
    for piece in _floats(chunks):
        frame = av.AudioFrame.from_ndarray(piece.reshape(1, -1), "flt", f"{piece.shape[1]}c")
        frame.sample_rate = int(sample_rate)
        yield from resampler.resample(frame)
    yield from resampler.flush()


def check_rate(rate: int) -> None:
    if rate not in _RATES:
        raise AudioError(
            Message("bad_sample_rate", minimum=_RATES[0], maximum=_RATES[-1], rate=rate)
        )


def _floats(chunks: Iterable[ArrayLike]) -> Iterator[Samples]:
    """Yield short copies, so that a long array is never doubled and a buffer can be reused."""
    channels = None
    for chunk in chunks:
        samples = np.asarray(chunk)
        if samples.dtype.kind != "f" and samples.dtype not in (np.int16, np.int32):
            raise AudioError(Message("bad_sample_type", dtype=samples.dtype))
        if samples.ndim == 1:
            samples = samples[:, None]
        if samples.ndim != 2 or not 0 < samples.shape[1] <= _MAX_CHANNELS:
            raise AudioError(Message("bad_sample_shape", shape=samples.shape))
        if channels not in (None, samples.shape[1]):
            raise AudioError(Message("channels_changed"))
        channels = samples.shape[1]
        full_scale = np.float32(1 if samples.dtype.kind == "f" else -np.iinfo(samples.dtype).min)
        for start in range(0, len(samples), SAMPLE_RATE):
            yield samples[start : start + SAMPLE_RATE].astype(np.float32, order="C") / full_scale


class RawDecoder:
    def __init__(self, encoding: AudioEncoding, sample_rate: int) -> None:
        check_choice("encoding", encoding, AudioEncoding)
        check_rate(sample_rate)
        codec, self._width = _CODECS[encoding]
        self._codec = cast(av.AudioCodecContext, av.AudioCodecContext.create(codec, "r"))
        self._codec.sample_rate, self._codec.layout = sample_rate, "mono"
        self._resampler = Resampler()
        self._rest = b""

    def decode(self, data: bytes) -> Samples:
        """Decode the next bytes. A sample may be divided between two calls."""
        data = self._rest + data
        whole = len(data) - len(data) % self._width
        self._rest = data[whole:]
        frames = self._codec.decode(av.Packet(data[:whole])) if whole else []
        return _joined(chunk for frame in frames for chunk in self._resampler.resample(frame))

    def flush(self) -> Samples:
        return _joined(self._resampler.flush())


def _joined(chunks: Iterable[Samples]) -> Samples:
    return np.concatenate([np.zeros(0, np.float32), *(chunk[:, 0] for chunk in chunks)])
