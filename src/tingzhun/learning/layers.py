"""Fitting an addition to the phone model's last layer. It needs only the hidden frames."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tingzhun.acoustic.phone_model import PhoneModel, softmax
from tingzhun.core.units import Floats, Ints
from tingzhun.language.syllables import BLANK
from tingzhun.learning.lessons import Lesson
from tingzhun.runtime.compiled import compiled

_STEPS = 20
_SETTLED = 0.9995  # a frame that is predicted this well has nothing to teach
_FLOOR = 1e-5
_MAX_FRAMES = 40_000


def fit_layer(
    lessons: Sequence[Lesson], phone_model: PhoneModel, start: Floats, ridge: float
) -> Floats:
    """Return what to add to `start`, another such layer. The lessons must be verbatim.

    The frames are aligned once, which leaves a convex problem that takes few steps.
    """
    from scipy.optimize import minimize

    rows = []
    for lesson in lessons:
        logits = phone_model.logits(lesson.evidence.hidden, start)
        units = [unit for syllable in lesson.syllables if syllable for unit in syllable.units]
        believed = softmax(logits)
        wanted = _occupancy(believed, np.array(units, np.int32))
        kept = ((believed * wanted).sum(axis=1) < _SETTLED) & wanted.any(axis=1)
        rows.append((lesson.evidence.hidden[kept], logits[kept], wanted[kept]))
    hidden, logits, wanted = (np.concatenate(p)[-_MAX_FRAMES:] for p in zip(*rows, strict=True))
    inputs = np.column_stack([hidden, np.ones(len(hidden))]).astype(np.float32)

    def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        layer = flat.reshape(start.shape).astype(np.float32)
        believed = softmax(logits + inputs @ layer.T)
        surprise = -float(np.vdot(wanted, np.log(believed + 1e-20)))
        slope = ((believed - wanted).T @ inputs).ravel()
        return surprise + ridge * float(flat @ flat) / 2, slope + ridge * flat

    best = minimize(
        loss, np.zeros(start.size), jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}
    )
    return np.asarray(best.x.reshape(start.shape), np.float32)


@compiled
def _occupancy(posteriors: Floats, units: Ints) -> Floats:
    """Return CTC's state occupancy as [frame, unit]. It is all zero if the units cannot fit.

    Initials and finals alternate, so no unit follows itself, and any blank may be skipped.
    """
    states = np.full(2 * len(units) + 1, BLANK)
    states[1::2] = units
    frames, count = len(posteriors), len(states)
    sums = np.zeros((2, frames, count))
    for direction in range(2):  # the backward pass is the forward pass of everything reversed
        order = states[::-1] if direction else states
        before = np.zeros(count)
        before[0] = 1
        for step in range(frames):
            frame = frames - 1 - step if direction else step
            reach = before.copy()
            reach[1:] += before[:-1]
            reach[3::2] += before[1:-2:2]
            sums[direction, frame] = reach[::-1] if direction else reach
            before = reach * (posteriors[frame][order] + _FLOOR)
            before /= before.sum()
    occupancy = np.zeros_like(posteriors)
    for frame in range(frames):
        through = sums[0, frame] * sums[1, frame] * (posteriors[frame][states] + _FLOOR)
        total = through.sum()
        for state in range(count if total > 0 else 0):
            occupancy[frame, states[state]] += through[state] / total
    return occupancy
