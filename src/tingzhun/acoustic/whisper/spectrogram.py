"""The log-mel spectrogram that Whisper was trained on."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tingzhun.core.units import SAMPLE_RATE, Floats, Samples

HOP_SAMPLES = 160
_WINDOW_SAMPLES = 400
_RANGE_DECADES = 8
_HANN = np.hanning(_WINDOW_SAMPLES + 1)[:-1].astype(np.float32)


def log_mel(samples: Samples, bands: int) -> Floats:
    """[band, len(samples) // HOP_SAMPLES]"""
    padded = np.pad(samples, _WINDOW_SAMPLES // 2, mode="reflect")
    windows = sliding_window_view(padded, _WINDOW_SAMPLES)[::HOP_SAMPLES][:-1]
    power = np.abs(np.fft.rfft(windows * _HANN)) ** 2
    # einsum, because a matrix product would wake BLAS threads that then spin beside the encoder's.
    decades = np.log10(np.maximum(np.einsum("mf,tf->mt", _mel_filters(bands), power), 1e-10))
    mel: Floats = ((np.maximum(decades, decades.max() - _RANGE_DECADES) + 4) / 4).astype(np.float32)
    return mel


@cache
def _mel_filters(bands: int) -> Floats:
    """Triangles of equal area on Slaney's scale: linear up to 1 kHz (mel 15), logarithmic above."""
    mels_per_log = 27 / np.log(6.4)
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) * mels_per_log, bands + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) / mels_per_log))
    hertz = np.fft.rfftfreq(_WINDOW_SAMPLES, 1 / SAMPLE_RATE)
    corners = sliding_window_view(edges, 3)
    triangles = [np.interp(hertz, three, [0, 2 / (three[2] - three[0]), 0]) for three in corners]
    return np.array(triangles, dtype=np.float32)
