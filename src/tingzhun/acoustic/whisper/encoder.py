"""Whisper's encoder, run on an utterance with a constant in place of its 30 seconds of padding."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tingzhun.acoustic.whisper.encoder_graphs import (
    SAMPLES_PER_STATE,
    STATES_PER_FRAME,
    EncoderGraphs,
    standardised,
)
from tingzhun.acoustic.whisper.padding import convert_encoder
from tingzhun.core.options import WHISPERS
from tingzhun.core.units import SAMPLES_PER_FRAME, Floats, Samples, to_samples
from tingzhun.runtime.checkpoint import Checkpoint

_REAL_PADDING_STATES = to_samples(0.5) // SAMPLES_PER_STATE
# A lone syllable that was cut with no margin gets a little silence before it.
_MIN_WITH_MARGINS, _LEAD_STATES = to_samples(0.6), 4


@dataclass(frozen=True)
class EncoderStates:
    """What the decoder attends to: an utterance's last states, then those of the padding."""

    states: Floats  # [state, width]
    bias: Floats  # [state]: log of the number of positions that each state stands for


@dataclass(frozen=True)
class Features:
    """An utterance as the heads and the decoder read it."""

    early: Floats  # [frame, width], for the speaker model
    late: Floats  # [frame, 2 × width], for the phone model
    encoding: EncoderStates


def open_whisper(name: str | Path) -> Checkpoint:
    """Take `turbo`, `small`, a hub name or a folder. For a folder called `small`, say `./small`."""
    return Checkpoint(WHISPERS.get(name.lower(), name) if isinstance(name, str) else name)


class Encoder:
    """Encodes up to 29 seconds. `padding.py` says how the constant is made."""

    def __init__(self, whisper: Checkpoint, threads: int = 0) -> None:
        folder = whisper.converted("encoder-4", convert_encoder)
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
        encoding = EncoderStates(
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


def _by_frame(states: Floats, frames: int) -> Floats:
    """Return [frame, state in the frame, width], standardised and without the padding."""
    return standardised(states[: frames * STATES_PER_FRAME]).reshape(frames, STATES_PER_FRAME, -1)
