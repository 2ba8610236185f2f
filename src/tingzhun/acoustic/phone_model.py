"""The phone model: encoder states to hidden frames when listening, those to posteriors later."""

import logging
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from tingzhun.acoustic.heads import Head
from tingzhun.acoustic.posteriors import Posteriors
from tingzhun.core.units import Floats

GROUPS_FILE = "groups.safetensors"

_USUAL_NAMES = {
    "f": "female", "女": "female", "m": "male", "男": "male",
    "northern": "north", "北方": "north", "southern": "south", "南方": "south",
}  # fmt: skip

logger = logging.getLogger(__name__)


class PhoneModel:
    def __init__(self, folder: Path, threads: int = 0) -> None:
        self.folder = folder
        self._head = Head(folder, threads)
        self.fingerprint = self._head.checkpoint.digest
        self._last: Floats = np.column_stack(self._head.checkpoint.layer("units"))
        groups = folder / GROUPS_FILE
        self.groups = _read_groups(groups, self.fingerprint) if groups.exists() else {}
        self._announced: set[str] = set()

    def hidden(self, features: Floats) -> NDArray[np.float16]:
        """[frame, feature] to [frame, 256]."""
        return self._head.hidden(features).astype(np.float16)

    def posteriors(self, hidden: NDArray[np.float16], layer: Floats | None = None) -> Posteriors:
        return Posteriors(softmax(self.logits(hidden, layer)))

    def logits(self, hidden: NDArray[np.float16], layer: Floats | None = None) -> Floats:
        """`layer` is [unit, hidden + 1], and is added to the last one and its bias."""
        last = self._last if layer is None else self._last + layer
        logits: Floats = np.einsum("th,uh->tu", hidden.astype(np.float32), last[:, :-1])
        return logits + last[:, -1]

    def group_layer(self, accent: str | None, gender: str | None) -> Floats:
        """The sum of the layers that there are for them. Any that is missing is announced once."""
        layer = np.zeros_like(self._last)
        for trait, value in (("accent", accent), ("gender", gender)):
            name = group_name(trait, value or "")
            if name in self.groups:
                layer += self.groups[name]
            elif value and name not in self._announced:
                self._announced.add(name)
                logger.warning("No layer for the %s %s: using the general model", trait, value)
        return layer


def _read_groups(path: Path, fingerprint: str) -> dict[str, Floats]:
    """Load the group layers. Those that were fitted to another phone model are ignored."""
    with safe_open(path, "numpy") as file:
        names = file.keys() if file.metadata()["phone_model"] == fingerprint else ()
        return {name: file.get_tensor(name).astype(np.float32) for name in names}


def group_name(trait: str, value: str) -> str:
    return f"{trait}/{_USUAL_NAMES.get(value.strip().lower(), value.strip().lower())}"


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
