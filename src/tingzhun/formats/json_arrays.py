"""JSON inside an array, so that one .npz file can hold both without pickling."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray


def json_array(value: object) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(value, ensure_ascii=False).encode(), np.uint8)


def json_value(array: NDArray[np.uint8]) -> Any:
    return json.loads(array.tobytes())
