"""Running the encoder's graphs on audio, by way of Whisper's log-mel spectrogram."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tingzhun.core.units import SAMPLE_RATE, SAMPLES_PER_FRAME, Floats, Samples
from tingzhun.runtime.session import Session

HOP_SAMPLES = 160
_WINDOW_SAMPLES = 400
_RANGE_DECADES = 8
_HANN = np.hanning(_WINDOW_SAMPLES + 1)[:-1].astype(np.float32)
SAMPLES_PER_STATE = 2 * HOP_SAMPLES
STATES_PER_FRAME = SAMPLES_PER_FRAME // SAMPLES_PER_STATE
WINDOW_STATES = 1500  # the 30 s that Whisper was trained on
# A graph holds this many layers. The states after the first graph tell speakers apart best, and
# more urgent work can take the cores between any two.
BLOCK_LAYERS = 3
_SPEECH_LEVEL = 0.1


class EncoderGraphs:
    """The convolutions and the blocks of layers, which attend to whatever padding is given."""

    def __init__(self, folder: Path, threads: int = 0) -> None:
        shape = json.loads((folder / "shape.json").read_bytes())
        self.width: int = shape["width"]
        self.layers: int = shape["layers"]
        self._bands: int = shape["bands"]
        self._front = Session(folder / "front.onnx", threads)
        self._blocks = {
            first: Session(folder / f"block{first}.onnx", threads)
            for first in range(0, self.layers, BLOCK_LAYERS)
        }

    def run(
        self, samples: Samples, state_count: int, padding: Mapping[str, Floats]
    ) -> Iterator[list[Floats]]:
        """Yield each block's states [state, width], followed by its layers' keys and values."""
        # One state more than is used, since the last one sees the convolutions' own zeros.
        length = min(state_count + 1, WINDOW_STATES) * SAMPLES_PER_STATE
        mel = log_mel(np.pad(_levelled(samples), (0, length - len(samples))), self._bands)
        [states] = self._front.run(mel=mel[None], positions=np.arange(state_count))
        for first, block in self._blocks.items():
            parts = ("keys", "values", "bias")
            own = {part: padding[part][first : first + BLOCK_LAYERS] for part in parts}
            outputs = block.run(states=states, **own)
            states = outputs[0]
            yield outputs


def standardised(states: Floats) -> Floats:
    """Give each state a mean of 0 and a deviation of 1."""
    centred = states - states.mean(axis=-1, keepdims=True)
    return np.asarray(centred / (centred.std(axis=-1, keepdims=True) + np.float32(1e-5)))


def _levelled(samples: Samples) -> Samples:
    """Bring the loud frames to one level, since Whisper's features depend on gain."""
    centred = samples - samples.mean()
    frames = np.pad(centred, (0, -len(samples) % SAMPLES_PER_FRAME)).reshape(-1, SAMPLES_PER_FRAME)
    level = np.sqrt(np.percentile((frames**2).mean(axis=1), 90))
    levelled: Samples = centred * np.float32(_SPEECH_LEVEL / max(level, 1e-5))
    return levelled


def log_mel(samples: Samples, bands: int) -> Floats:
    """Return Whisper's log-mel spectrogram as [band, hop]."""
    padded = np.pad(samples, _WINDOW_SAMPLES // 2, mode="reflect")
    windows = sliding_window_view(padded, _WINDOW_SAMPLES)[::HOP_SAMPLES][:-1]
    power = np.abs(np.fft.rfft(windows * _HANN)) ** 2
    # einsum, because a matrix product would wake BLAS threads that then spin beside the encoder's.
    decades = np.log10(np.maximum(np.einsum("mf,tf->mt", _mel_filters(bands), power), 1e-10))
    mel: Floats = ((np.maximum(decades, decades.max() - _RANGE_DECADES) + 4) / 4).astype(np.float32)
    return mel


@cache
def _mel_filters(bands: int) -> Floats:
    """Return triangles of equal area on Slaney's scale, which is linear up to 1 kHz (mel 15)."""
    mels_per_log = 27 / np.log(6.4)
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) * mels_per_log, bands + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) / mels_per_log))
    hertz = np.fft.rfftfreq(_WINDOW_SAMPLES, 1 / SAMPLE_RATE)
    corners = sliding_window_view(edges, 3)
    triangles = [np.interp(hertz, three, [0, 2 / (three[2] - three[0]), 0]) for three in corners]
    return np.array(triangles, dtype=np.float32)
