"""Where a live stream's audio and text go: into a workspace, or nowhere."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Protocol

import numpy as np

from tingzhun.audio.endpoints import Segment
from tingzhun.audio.wave_files import GrowingWave, read_samples
from tingzhun.core.errors import OutputError, WorkspaceError
from tingzhun.core.evidence import TimedEvidence
from tingzhun.core.messages import Message
from tingzhun.core.options import MAX_RECORDING_SECONDS
from tingzhun.core.units import Samples, Seconds
from tingzhun.domain.guidance import Guidance
from tingzhun.recognizer import Recognizer
from tingzhun.search.preceding import Preceding, continued
from tingzhun.search.result import SearchResult
from tingzhun.search.spellings import Spellings

if TYPE_CHECKING:
    from tingzhun.workspace.workspace import Workspace

_RUN_UP = 40  # seconds, in which the endpoint detector gets back the state that it had


class Destination(Protocol):
    @property
    def length(self) -> Seconds:
        """The length of the audio that it holds already."""

    def last_audio(self) -> tuple[Seconds, Samples]:
        """Return the end of that audio, with its start: all that may lack text, and some more."""

    def reopen(self, time: Seconds) -> None:
        """Drop the text of a sentence that a lost connection cut off after that time."""

    def save(self, samples: Samples) -> None: ...

    def end_turn(self) -> None:
        """Take it that no sentence goes on past the audio so far."""

    def hear(self, segment: Segment) -> Iterable[TimedEvidence]: ...

    def search(self, heard: TimedEvidence) -> SearchResult:
        """Search without keeping anything, since the result may be thrown away."""

    def keep(self, heard: TimedEvidence, found: SearchResult) -> int | None: ...

    def close(self, *, is_whole: bool) -> None: ...


class Nowhere:
    length = 0.0

    def __init__(
        self, recognizer: Callable[[], Recognizer], guidance: Callable[[], Guidance]
    ) -> None:
        self._recognizer, self._guidance = recognizer, guidance
        self._preceding: Preceding = ()
        self._spellings = Spellings()

    def last_audio(self) -> tuple[Seconds, Samples]:
        return 0, np.zeros(0, np.float32)

    def reopen(self, time: Seconds) -> None:
        pass

    def save(self, samples: Samples) -> None:
        pass

    def end_turn(self) -> None:
        pass

    def hear(self, segment: Segment) -> Iterable[TimedEvidence]:
        return self._recognizer().hear([segment])

    def search(self, heard: TimedEvidence) -> SearchResult:
        searcher = self._recognizer().searcher
        found = searcher.search(heard, self._guidance(), self._preceding)
        return self._spellings.settle(found, searcher.speller)

    def keep(self, heard: TimedEvidence, found: SearchResult) -> None:
        self._preceding = continued(self._preceding, found.columns)
        self._spellings.deliver(found, self._recognizer().searcher.speller)

    def close(self, *, is_whole: bool) -> None:
        pass


class Stored:
    """Adds to a live recording."""

    def __init__(self, workspace: "Workspace", recording: int) -> None:
        self._workspace, self._ingest, self._recording = workspace, workspace.ingest, recording
        self._claim = workspace.ingest.claims[recording]
        if not workspace.recordings.get(recording).is_live:
            raise WorkspaceError(Message("not_live", recording=recording))
        self._claim.acquire()
        try:
            self._found = found = workspace.recordings.get(recording)
            workspace.recordings.change(recording, is_complete=False)
            self._wave = GrowingWave(found.audio)
        except BaseException:
            self._claim.release()
            raise

    @property
    def length(self) -> Seconds:
        return self._wave.length

    def last_audio(self) -> tuple[Seconds, Samples]:
        reached = self._workspace.storage.utterances.reached(self._recording, None)
        start = max(int(self.length if self._found.is_complete else reached) - _RUN_UP, 0)
        return start, read_samples(self._found.audio, start)

    def reopen(self, time: Seconds) -> None:
        self._workspace.storage.utterances.delete_unfinished(self._recording, time)

    def end_turn(self) -> None:
        self._workspace.recordings.change(self._recording, closed_until=self.length)

    def save(self, samples: Samples) -> None:
        if self.length > MAX_RECORDING_SECONDS:
            raise OutputError(Message("stream_too_long", maximum=MAX_RECORDING_SECONDS // 3600))
        try:
            self._wave.append(samples)
        except OSError as error:
            raise OutputError(Message("audio_not_saved", cause=error.strerror)) from error

    def hear(self, segment: Segment) -> Iterable[TimedEvidence]:
        return self._ingest.hear(
            self._recording, self._ingest.without_text(self._recording, [segment])
        )

    def search(self, heard: TimedEvidence) -> SearchResult:
        return self._ingest.search(self._recording, heard)

    def keep(self, heard: TimedEvidence, found: SearchResult) -> int | None:
        draft = self._ingest.keep(self._recording, heard, found)
        self._ingest.label_meanwhile(self._recording)
        return draft.id if draft else None

    def close(self, *, is_whole: bool) -> None:
        try:
            self._wave.close()
            self._workspace.recordings.change(self._recording, length=self.length)
            if is_whole:
                self._ingest.finish(self._recording)
        finally:
            self._claim.release()
