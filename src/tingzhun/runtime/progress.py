"""What the first run is busy with, for whoever wants to show it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, TypedDict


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


def bar_for(progress: Progress) -> Any:
    """Return a class of progress bar that counts into `progress`, even with no terminal."""
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def update(self, n: float = 1) -> Any:
            self._done = getattr(self, "_done", 0) + n  # a download may have two bars
            progress["total"] = max(progress["total"], self.total or 0)
            progress["done"] = min(max(progress["done"], self._done), progress["total"])
            return super().update(n)

    return Bar
