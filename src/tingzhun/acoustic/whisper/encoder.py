"""Whisper's encoder, run on an utterance with a constant in place of its 30 seconds of padding."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tingzhun.acoustic.whisper.spectrogram import HOP_SAMPLES, log_mel
from tingzhun.core.options import WHISPERS
from tingzhun.core.units import SAMPLES_PER_FRAME, Floats, Samples, to_samples
from tingzhun.runtime.checkpoint import Checkpoint
from tingzhun.runtime.session import Session

SAMPLES_PER_STATE = 2 * HOP_SAMPLES
STATES_PER_FRAME = SAMPLES_PER_FRAME // SAMPLES_PER_STATE
WINDOW_STATES = 1500  # the 30 s that Whisper was trained on
# A graph holds this many layers. The states after the first graph tell speakers apart best, and
# more urgent work can take the cores between any two.
BLOCK_LAYERS = 3

_REAL_PADDING_STATES = to_samples(0.5) // SAMPLES_PER_STATE
_SPEECH_LEVEL = 0.1
# A lone syllable that was cut with no margin gets a little silence before it.
_MIN_WITH_MARGINS, _LEAD_STATES = to_samples(0.6), 4


@dataclass(frozen=True)
class Encoding:
    """What the decoder attends to: an utterance's last states, then those of the padding."""

    states: Floats  # [state, width]
    bias: Floats  # [state]: log of the number of positions that each state stands for


@dataclass(frozen=True)
class Features:
    """An utterance as the heads and the decoder read it."""

    early: Floats  # [frame, width], for the speaker model
    late: Floats  # [frame, 2 × width], for the phone model
    encoding: Encoding


def open_whisper(name: str | Path) -> Checkpoint:
    """Take `turbo`, `small`, a hub name or a folder. For a folder called `small`, say `./small`."""
    return Checkpoint(WHISPERS.get(name.lower(), name) if isinstance(name, str) else name)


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


class Encoder:
    """Encodes up to 29 seconds. `padding.py` says how the constant is made."""

    def __init__(self, whisper: Checkpoint, threads: int = 0) -> None:
        folder = whisper.converted("encoder-3", "tingzhun.acoustic.whisper.padding:convert_encoder")
        self._graphs = EncoderGraphs(folder, threads)
        with np.load(folder / "padding.npz") as arrays:
            self._padding = dict(arrays)
        self.name = whisper.name
        self.width = self._graphs.width
        self.fingerprint = folder.name
        self.signature: Floats = self._padding["signature"]  # alike for encoders that hear alike

    def encode(self, samples: Samples) -> Features:
        frames, blocks = self._run(samples)
        early = last = next(blocks)
        for last in blocks:  # noqa: B007 - each block's states are let go as the next one's come
            pass
        encoding = Encoding(
            np.concatenate([last, self._padding["states"]]),
            np.concatenate([np.zeros(len(last), np.float32), self._padding["state_bias"]]),
        )
        return Features(
            _by_frame(early, frames).mean(axis=1),
            _by_frame(last, frames).reshape(frames, -1),
            encoding,
        )

    def encode_early(self, samples: Samples) -> Floats:
        """Return `Features.early` alone, for the cost of one block."""
        frames, blocks = self._run(samples)
        return np.asarray(_by_frame(next(blocks), frames).mean(axis=1))

    def _run(self, samples: Samples) -> tuple[int, Iterator[Floats]]:
        frames = -(-len(samples) // SAMPLES_PER_FRAME)
        lead = _LEAD_STATES * (len(samples) < _MIN_WITH_MARGINS)
        count = lead + frames * STATES_PER_FRAME + _REAL_PADDING_STATES
        blocks = self._graphs.run(
            np.pad(samples, (lead * SAMPLES_PER_STATE, 0)), count, self._padding
        )
        return frames, (outputs[0][lead:] for outputs in blocks)


def standardised(states: Floats) -> Floats:
    """Give each state a mean of 0 and a deviation of 1."""
    centred = states - states.mean(axis=-1, keepdims=True)
    return np.asarray(centred / (centred.std(axis=-1, keepdims=True) + np.float32(1e-5)))


def _by_frame(states: Floats, frames: int) -> Floats:
    """Return [frame, state in the frame, width], standardised and without the padding."""
    return standardised(states[: frames * STATES_PER_FRAME]).reshape(frames, STATES_PER_FRAME, -1)


def _levelled(samples: Samples) -> Samples:
    """Bring the loud frames to one level, since Whisper's features depend on gain."""
    centred = samples - samples.mean()
    frames = np.pad(centred, (0, -len(samples) % SAMPLES_PER_FRAME)).reshape(-1, SAMPLES_PER_FRAME)
    level = np.sqrt(np.percentile((frames**2).mean(axis=1), 90))
    levelled: Samples = centred * np.float32(_SPEECH_LEVEL / max(level, 1e-5))
    return levelled
