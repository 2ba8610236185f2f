"""What a speaker turns out to have said, for what the decoder wrote and the phone model heard."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tingzhun.acoustic.phone_model import Posteriors
from tingzhun.core.units import Floats
from tingzhun.language.syllables import FINALS, INITIALS, TONES
from tingzhun.learning.lessons import Lesson

_UNIT_PRIOR, _TONE_PRIOR = 5, 3  # times that each is assumed to have been right
_TONE_SHARE = 0.5  # the voice's layer mends the rest


class Confusions(NamedTuple):
    """Counts, as [written or heard, said]."""

    initials: Floats
    finals: Floats
    tones: Floats


def count_confusions(
    lesson: Lesson, phones: Posteriors, written: Sequence[int | None]
) -> Confusions:
    """Count those of a verbatim lesson. `written` is from `proposed_syllables`."""
    counts = Confusions(
        *(np.zeros((n, n), np.float32) for n in (len(INITIALS), len(FINALS), TONES))
    )
    stops = [*(anchor.start for anchor in lesson.anchors[1:]), len(phones)]
    rows = zip(lesson.anchors, stops, lesson.syllables, written, strict=True)
    for anchor, stop, said, base in rows:
        if said is None:
            continue
        heard = phones.tones[anchor.start : stop].sum(axis=0)
        counts.tones[:, said.tone - 1] += heard / (heard.sum() + 1e-3)
        if base is not None:
            initial, final = divmod(base, len(FINALS))
            counts.initials[initial, said.initial] += 1
            counts.finals[final, said.final] += 1
    return counts


def confusion_tables(counts: Sequence[Confusions]) -> list[Floats]:
    """Return a `Voice`'s tables of initials, finals and tones."""
    tables = []
    priors = _UNIT_PRIOR, _UNIT_PRIOR, _TONE_PRIOR
    for own, prior in zip(zip(*counts, strict=True), priors, strict=True):
        total = np.sum(own, axis=0) + prior * np.eye(len(own[0]), dtype=np.float32)
        tables.append(total / total.sum(axis=1, keepdims=True))
    tables[-1] = _TONE_SHARE * tables[-1] + (1 - _TONE_SHARE) * np.eye(TONES, dtype=np.float32)
    return tables
