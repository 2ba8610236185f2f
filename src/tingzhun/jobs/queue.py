"""Recognising a workspace's recordings in turn, behind all that a person is waiting for."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from tingzhun.core.errors import BusyError, NotFoundError, TingzhunError
from tingzhun.runtime.priority import Urgency, working
from tingzhun.workspace.storage.recordings import Recording
from tingzhun.workspace.workspace import Workspace

MAX_WAITING = 200

logger = logging.getLogger(__name__)


class Queue:
    """Keeps nothing of its own on disk: an unfinished recording is what is left to do."""

    def __init__(self, workspace: Workspace, max_waiting: int = MAX_WAITING) -> None:
        self._workspace, self._max_waiting = workspace, max_waiting
        self._pool = ThreadPoolExecutor(1, "tingzhun-queue")
        self._closed = threading.Event()
        self.waiting: set[int] = set()  # with the one that is under way

    def check_room(self) -> None:
        if len(self.waiting) >= self._max_waiting:
            raise BusyError(f"{len(self.waiting)} recordings are waiting; try again later")

    def submit(self, recording: Recording) -> None:
        if not (recording.is_complete or recording.id in self.waiting):
            self.waiting.add(recording.id)
            self._pool.submit(self._run, recording.id)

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
        self.waiting.discard(number)

    def _recognise(self, recording: Recording) -> None:
        def note(message: str | None) -> None:
            text = message and message.replace(f"{recording.audio}: ", "")
            self._workspace.recordings.change(recording.id, note=text)

        try:
            note(None)
            for _ in self._workspace.ingest.steps(recording, on_damage=note):
                if self._closed.is_set():
                    return
        except NotFoundError:
            raise
        except Exception as error:
            is_expected = isinstance(error, TingzhunError)
            logger.error("%s: %s", recording.name, error, exc_info=not is_expected)
            with suppress(TingzhunError):  # a full disk takes no note either
                note(str(error))
