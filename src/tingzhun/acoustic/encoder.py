"""Whisper's encoder, run on an utterance without most of its 30 seconds of padding."""

from dataclasses import dataclass, replace

import numpy as np

from tingzhun.acoustic.spectrogram import HOP_SAMPLES, MEL_BANDS, log_mel
from tingzhun.core.units import SAMPLES_PER_FRAME, Floats, Samples, to_samples
from tingzhun.runtime.checkpoint import Checkpoint
from tingzhun.runtime.session import Session

_SAMPLES_PER_STATE = 2 * HOP_SAMPLES
_STATES_PER_FRAME = SAMPLES_PER_FRAME // _SAMPLES_PER_STATE
_TRAINED_STATES = 1500
_REAL_PADDING_STATES = to_samples(0.5) // _SAMPLES_PER_STATE
_THINNED_STATES = 32
_SPEECH_LEVEL = 0.1


@dataclass(frozen=True)
class Encoding:
    states: Floats  # [state, width], padding included
    bias: Floats  # [state]: log of the number of positions that each state stands for
    frames: int  # of sound, before the padding

    def features(self) -> Floats:
        """[state, width], standardised and without the padding: what the phone model reads."""
        sound = self.states[: self.frames * _STATES_PER_FRAME]
        centred = sound - sound.mean(axis=1, keepdims=True)
        standardised: Floats = centred / (centred.std(axis=1, keepdims=True) + np.float32(1e-5))
        return standardised


class Encoder:
    def __init__(self, whisper: Checkpoint, threads: int = 0, bands: int = MEL_BANDS) -> None:
        self._bands = bands
        folder = whisper.converted("encoder-2", "tingzhun.acoustic.whisper_graphs:convert_encoder")
        self._early = Session(folder / "early.onnx", threads)
        self._late = Session(folder / "late.onnx", threads)
        self.fingerprint = folder.name

    def encode(self, samples: Samples) -> Encoding:
        return self.finish(self.begin(samples))

    def finish(self, early: Encoding) -> Encoding:
        [states] = self._late.run(states=early.states, bias=early.bias)
        return replace(early, states=states)

    def begin(self, samples: Samples) -> Encoding:
        """The early states of up to 28 seconds.

        Whisper loops if its padding is simply cut. So a few evenly spaced padding positions stay,
        and attention counts each as many times as the positions that it stands for.
        """
        frames = -(-len(samples) // SAMPLES_PER_FRAME)
        real = frames * _STATES_PER_FRAME + _REAL_PADDING_STATES
        # One state more than is used, since the last one sees the convolutions' own zeros.
        padded = np.pad(_levelled(samples), (0, (real + 1) * _SAMPLES_PER_STATE - len(samples)))
        stride = (_TRAINED_STATES - real) / _THINNED_STATES
        thinned = real + ((np.arange(_THINNED_STATES) + 0.5) * stride).astype(np.int64)
        position = np.concatenate([np.arange(real), thinned])
        bias = np.where(position < real, 0, np.log(stride)).astype(np.float32)
        [states] = self._early.run(
            mel=log_mel(padded, self._bands)[None],
            row=np.minimum(position, real - 1),
            position=position,
            bias=bias,
        )
        return Encoding(states, bias, frames)


def _levelled(samples: Samples) -> Samples:
    """Bring the loud frames to one level, since Whisper's features depend on gain."""
    centred = samples - samples.mean()
    frames = np.pad(centred, (0, -len(samples) % SAMPLES_PER_FRAME)).reshape(-1, SAMPLES_PER_FRAME)
    level = np.sqrt(np.percentile((frames**2).mean(axis=1), 90))
    levelled: Samples = centred * np.float32(_SPEECH_LEVEL / max(level, 1e-5))
    return levelled
