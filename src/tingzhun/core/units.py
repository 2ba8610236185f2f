"""Units of time, and the array types that carry them."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Seconds: TypeAlias = float
Floats: TypeAlias = NDArray[np.float32]
Ints: TypeAlias = NDArray[np.int32]
Samples: TypeAlias = NDArray[np.float32]  # mono unless stated, SAMPLE_RATE a second, full scale ±1

SAMPLE_RATE = 16_000
SAMPLES_PER_FRAME = 640  # a frame is one step of the phone model
FRAME_SECONDS = SAMPLES_PER_FRAME / SAMPLE_RATE
FRAMES_PER_EMBEDDING = 3  # an embedding is one step of the speaker model
EMBEDDING_SECONDS = FRAMES_PER_EMBEDDING * FRAME_SECONDS


def to_samples(seconds: Seconds) -> int:
    return round(seconds * SAMPLE_RATE)


def to_milliseconds(seconds: Seconds) -> int:
    return round(seconds * 1000)
