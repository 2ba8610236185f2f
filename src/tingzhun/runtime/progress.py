"""What the first run is busy with, for whoever wants to show it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, TypedDict


class Progress(TypedDict):
    step: Literal["downloading", "preparing"]
    name: str
    done: float  # bytes
    total: float


_steps: list[Progress] = []


def current_progress() -> Progress | None:
    return next(reversed(_steps), None)


@contextmanager
def reporting(step: Literal["downloading", "preparing"], name: str) -> Iterator[Progress]:
    _steps.append(progress := Progress(step=step, name=name, done=0, total=0))
    try:
        yield progress
    finally:
        _steps.remove(progress)
