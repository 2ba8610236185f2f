"""The speaker model: early encoder states to prints, whose sum over a stretch is its voice."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tingzhun.acoustic.encoder import Encoding
from tingzhun.core.units import FRAMES_PER_PRINT, Floats
from tingzhun.runtime.checkpoint import Checkpoint
from tingzhun.runtime.session import Session

SHIPPED = Path(__file__).with_name("shipped_speaker_model")

_WHISPER_WIDTH = 768


class SpeakerModel:
    def __init__(self, threads: int = 0) -> None:
        checkpoint = Checkpoint(SHIPPED)
        folder = checkpoint.converted(
            "speaker_model-1", "tingzhun.acoustic.phone_graph:convert_phone_model"
        )
        self._session = Session(folder / "phones.onnx", threads)
        self._weight, self._bias = checkpoint.layer("prints")
        self.fingerprint = checkpoint.digest

    def prints(self, early: Encoding) -> NDArray[np.float16]:
        """[print, width]"""
        starts = np.arange(0, early.frames, FRAMES_PER_PRINT)
        if early.states.shape[1] != _WHISPER_WIDTH:  # under another size, all voices are one
            return np.ones((len(starts), 1), np.float16)
        [hidden] = self._session.run(frames=voice_frames(early)[None])
        counts = np.diff(starts, append=early.frames)[:, None]
        sums = np.einsum("th,wh->tw", np.add.reduceat(hidden[0], starts), self._weight)
        return np.asarray((sums + counts * self._bias) / FRAMES_PER_PRINT, np.float16)


def voice_frames(early: Encoding) -> Floats:
    """[frame, width]"""
    features = early.features()
    return (features[::2] + features[1::2]) / np.float32(2)
