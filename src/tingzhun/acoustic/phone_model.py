"""The phone model: encoder states to hidden frames when listening, those to posteriors later."""

import hashlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tingzhun.acoustic.posteriors import Posteriors
from tingzhun.core.errors import ModelError
from tingzhun.core.units import Floats
from tingzhun.runtime.checkpoint import WEIGHTS_FILE, Checkpoint
from tingzhun.runtime.session import Session

SHIPPED = Path(__file__).with_name("shipped_phone_model")


class PhoneModel:
    def __init__(self, checkpoint: Checkpoint, threads: int = 0) -> None:
        folder = checkpoint.converted(
            "phone_model-1", "tingzhun.acoustic.phone_graph:convert_phone_model"
        )
        self._session = Session(folder / "phones.onnx", threads)
        self.fingerprint = hashlib.sha256(checkpoint.file(WEIGHTS_FILE).read_bytes()).hexdigest()[
            :12
        ]
        self._weight, self._bias = checkpoint.layer("units")
        self._input_width = checkpoint.tensor("project.weight").shape[1]

    def hidden(self, features: Floats) -> NDArray[np.float16]:
        """[state, feature] to [frame, 256]. A frame is two states."""
        if 2 * features.shape[1] != self._input_width:
            raise ModelError("the phone model was trained on another size of Whisper")
        [hidden] = self._session.run(frames=features.reshape(1, -1, self._input_width))
        return np.asarray(hidden[0], np.float16)

    def posteriors(self, hidden: NDArray[np.float16]) -> Posteriors:
        logits = np.einsum("th,uh->tu", hidden.astype(np.float32), self._weight) + self._bias
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return Posteriors(odds / odds.sum(axis=1, keepdims=True))
