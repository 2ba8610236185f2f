"""The phone model: from encoder states to hidden frames, and from those to phone posteriors."""

import logging
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from safetensors import safe_open

from tingzhun.acoustic.heads import Head
from tingzhun.core.messages import Message
from tingzhun.core.units import FRAME_SECONDS, Floats
from tingzhun.language.accents import REGION_NAMES, mergers_of
from tingzhun.language.syllables import BLANK, FINALS, FIRST_FINAL, FIRST_INITIAL, TONES

_FINAL_REACH = 5  # frames after an initial within which its final is found
_MIN_SYLLABLE_RATE = 0.5  # a second
_MAX_SOUNDING_BLANK = 0.7
_FAINT, _CLEAR = 0.03, 0.4

GROUPS_FILE = "groups.safetensors"

_USUAL_NAMES = REGION_NAMES | {"f": "female", "女": "female", "m": "male", "男": "male"}

logger = logging.getLogger(__name__)


class Posteriors:
    def __init__(self, units: Floats) -> None:
        """Take the units' posteriors as [frame, unit]."""
        toned = units[:, FIRST_FINAL:].reshape(len(units), len(FINALS), TONES)
        self.blank: Floats = units[:, BLANK]  # [frame]
        self.initials: Floats = units[:, FIRST_INITIAL:FIRST_FINAL]  # [frame, initial]
        self.finals: Floats = toned.sum(axis=2)  # [frame, final]
        self.tones: Floats = toned.sum(axis=1)  # [frame, tone]

    def __len__(self) -> int:
        return len(self.blank)

    @property
    def is_sounding(self) -> NDArray[np.bool_]:
        """[frame]: whether it may mark an initial or a final."""
        return self.blank < _MAX_SOUNDING_BLANK

    @cached_property
    def syllable_count(self) -> int:
        """How many initials, or finals, are expected to begin: whichever is more."""
        rises = (
            np.diff(part.sum(axis=1), prepend=0).clip(min=0)
            for part in (self.initials, self.finals)
        )
        return round(max(float(rise.sum()) for rise in rises))

    @property
    def is_speech(self) -> bool:
        """Whether it has a clear syllable or a run of them, which music and noise do not."""
        rate = self.syllable_count / (len(self) * FRAME_SECONDS)
        return bool(self.presence.max() >= (_FAINT if rate >= _MIN_SYLLABLE_RATE else _CLEAR))

    @cached_property
    def presence(self) -> Floats:
        """[syllable]: how clearly each is heard at its best moment."""
        later = np.pad(self.finals[1:], ((0, _FINAL_REACH), (0, 0)))
        soon = sliding_window_view(later, _FINAL_REACH, axis=0).max(axis=2)
        presence: Floats = (self.initials[:, :, None] * soon[:, None, :]).max(axis=0).ravel()
        return presence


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
        """Map encoder features [frame, feature] to hidden frames [frame, 256]."""
        return self._head.hidden(features).astype(np.float16)

    def posteriors(self, hidden: NDArray[np.float16], layer: Floats | None = None) -> Posteriors:
        return Posteriors(softmax(self.logits(hidden, layer)))

    def logits(self, hidden: NDArray[np.float16], layer: Floats | None = None) -> Floats:
        """Apply the last layer, with `layer` [unit, hidden + 1] added to it and its bias."""
        last = self._last if layer is None else self._last + layer
        logits: Floats = np.einsum("th,uh->tu", hidden.astype(np.float32), last[:, :-1])
        return logits + last[:, -1]

    def group_layer(self, accent: str | None, gender: str | None) -> Floats:
        """Return the sum of the groups' layers. A group that has no effect is announced once."""
        layer = np.zeros_like(self._last)
        for trait, value in (("accent", accent), ("gender", gender)):
            name = group_name(trait, value or "")
            if name in self.groups:
                layer += self.groups[name]
            elif value and name not in self._announced and not _has_mergers(trait, value):
                self._announced.add(name)
                logger.warning(Message("no_group_layer", trait=trait, value=value))
        return layer


def _has_mergers(trait: str, value: str) -> bool:
    return trait == "accent" and mergers_of(value) is not None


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
