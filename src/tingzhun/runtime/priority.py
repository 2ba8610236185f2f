"""Which thread gets the cores. Work that can wait stands still between two runs of a graph."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import IntEnum

# Bounds starvation, and the wait of urgent work for a lock that the waiting thread holds.
_MAX_WAIT = 1  # second


class Urgency(IntEnum):
    PICK = 0
    LIVE = 1
    AHEAD = 2  # what the operator will need next
    PARTIAL = 3
    REQUEST = 4
    BULK = 5


_own: ContextVar[Urgency | None] = ContextVar("urgency", default=None)
_check: ContextVar[Callable[[], None] | None] = ContextVar("check", default=None)
_under_way: Counter[Urgency] = Counter()
_changed = threading.Condition()
_turn = threading.Lock()


@contextmanager
def working(urgency: Urgency, *, gives_way: bool = True) -> Iterator[None]:
    token = _own.set(urgency if gives_way else None)
    with _changed:
        _under_way[urgency] += 1
    try:
        yield
    finally:
        _own.reset(token)
        with _changed:
            _under_way[urgency] -= 1
            _changed.notify_all()


@contextmanager
def checking(check: Callable[[], None]) -> Iterator[None]:
    """Call `check` now and before each run of a graph, so that it can end the work by raising."""
    check()
    token = _check.set(check)
    try:
        yield
    finally:
        _check.reset(token)


@contextmanager
def in_turn() -> Iterator[None]:
    """Take turns with equals, since graphs that run at once only make each other late."""
    has_turn = _turn.acquire(timeout=2 * _MAX_WAIT)  # the one before may wait for a server
    try:
        yield
    finally:
        if has_turn:
            _turn.release()


def is_outranked(urgency: Urgency) -> bool:
    return any(_under_way[each] for each in Urgency if each < urgency)


def give_way() -> None:
    """Wait while more urgent work is under way. A thread with no urgency never waits."""
    if check := _check.get():
        check()
    urgency = _own.get()
    if urgency is not None:
        with _changed:
            _changed.wait_for(lambda: not is_outranked(urgency), _MAX_WAIT)
