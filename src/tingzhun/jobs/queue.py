"""Recognising a workspace's recordings in turn, behind all that a person is waiting for."""

import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from tingzhun.core.errors import BusyError, NotFoundError, TingzhunError
from tingzhun.core.messages import Message, code_of, message_of, without_place
from tingzhun.runtime.priority import Urgency, working
from tingzhun.workspace.storage.recordings import Recording
from tingzhun.workspace.workspace import Workspace

MAX_WAITING = 200

_MIN_PACED = 5  # seconds of audio

logger = logging.getLogger(__name__)


class Queue:
    """Keeps nothing of its own on disk: an unfinished recording is what is left to do."""

    def __init__(self, workspace: Workspace, max_waiting: int = MAX_WAITING) -> None:
        self._workspace, self._max_waiting = workspace, max_waiting
        self._pool = ThreadPoolExecutor(1, "tingzhun-queue")
        self._closed = threading.Event()
        self.waiting: list[int] = []  # in order, from the one that is under way
        self._begun = 0, 0.0, 0.0  # that one, when it was begun, and how far it had got by then

    def check_room(self) -> None:
        if len(self.waiting) >= self._max_waiting:
            raise BusyError(Message("queue_full", count=len(self.waiting)))

    def submit(self, recording: Recording) -> None:
        if not (recording.is_complete or recording.id in self.waiting):
            self.waiting.append(recording.id)
            self._pool.submit(self._run, recording.id)

    def ahead_of(self, recording: Recording) -> int | None:
        """Return how many recordings come before it, or None if it is not waiting."""
        return next((n for n, each in enumerate([*self.waiting]) if each == recording.id), None)

    def seconds_left(self, recording: Recording) -> int | None:
        """Estimate it for the recording that is under way, from its pace so far."""
        number, begun, reached = self._begun
        done, left = recording.reached - reached, (recording.length or 0) - recording.reached
        if number != recording.id or recording.is_complete or min(done, left) < _MIN_PACED:
            return None
        return round((time.monotonic() - begun) * left / done)

    def resume_all(self) -> None:
        for recording in self._workspace.recordings.all():
            self.submit(recording)

    def close(self) -> None:
        self._closed.set()
        self._pool.shutdown(cancel_futures=True)

    def _run(self, number: int) -> None:
        claim = self._workspace.ingest.claims[number]
        if claim.acquire(blocking=False):  # or a live stream has it
            try:
                with working(Urgency.BULK), suppress(NotFoundError):  # it was deleted meanwhile
                    self._recognise(self._workspace.recordings.get(number))
            finally:
                claim.release()
        self.waiting.remove(number)

    def _recognise(self, recording: Recording) -> None:
        def note(message: str | None) -> None:
            self._workspace.recordings.set_note(recording.id, message and without_place(message))

        self._begun = recording.id, time.monotonic(), recording.reached
        try:
            if code_of(recording.note) != "other_tracks":
                note(None)  # why it stopped last time
            for _ in self._workspace.ingest.steps(recording, on_notice=note):
                if self._closed.is_set():
                    return
        except NotFoundError:
            raise
        except Exception as error:
            is_expected = isinstance(error, TingzhunError)
            logger.error("%s: %s", recording.name, error, exc_info=not is_expected)
            with suppress(TingzhunError):  # a full disk takes no note either
                note(message_of(error) if is_expected else Message("internal_fault", cause=error))
