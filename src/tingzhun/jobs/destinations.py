"""Where a live stream's audio and text go: into a workspace, or nowhere."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Protocol

from tingzhun.audio.endpoints import Segment
from tingzhun.audio.wave_files import GrowingWave
from tingzhun.core.errors import OutputError, WorkspaceError
from tingzhun.core.evidence import TimedEvidence
from tingzhun.core.options import MAX_RECORDING_SECONDS
from tingzhun.core.units import Samples, Seconds
from tingzhun.domain.guidance import Guidance
from tingzhun.recognizer import Recognizer
from tingzhun.search.result import SearchResult

if TYPE_CHECKING:
    from tingzhun.workspace.workspace import Workspace


class Destination(Protocol):
    @property
    def length(self) -> Seconds:
        """The length of the audio that it holds already."""

    def save(self, samples: Samples) -> None: ...

    def hear(self, segment: Segment) -> Iterable[TimedEvidence]: ...

    def search(self, heard: TimedEvidence) -> SearchResult:
        """Search without keeping anything, since the result may be thrown away."""

    def keep(self, heard: TimedEvidence, found: SearchResult) -> int | None: ...

    def close(self, *, is_whole: bool) -> None: ...


class Nowhere:
    length = 0.0

    def __init__(self, recognizer: Callable[[], Recognizer], guidance: Guidance) -> None:
        self._recognizer, self._guidance = recognizer, guidance

    def save(self, samples: Samples) -> None:
        pass

    def hear(self, segment: Segment) -> Iterable[TimedEvidence]:
        return self._recognizer().hear([segment])

    def search(self, heard: TimedEvidence) -> SearchResult:
        return self._recognizer().searcher.search(heard, self._guidance)

    def keep(self, heard: TimedEvidence, found: SearchResult) -> None:
        pass

    def close(self, *, is_whole: bool) -> None:
        pass


class Stored:
    """Adds to a live recording, first catching up with any audio that an earlier stream left."""

    def __init__(self, workspace: "Workspace", recording: int) -> None:
        self._workspace, self._ingest, self._recording = workspace, workspace.ingest, recording
        self._claim = workspace.ingest.claims[recording]
        if not workspace.recordings.get(recording).is_live:
            raise WorkspaceError(f"recording {recording} is a file, and cannot be added to")
        self._claim.acquire()
        try:
            found = workspace.resume(recording)
            workspace.recordings.change(recording, is_complete=False)
            self._wave = GrowingWave(found.audio)
        except BaseException:
            self._claim.release()
            raise

    @property
    def length(self) -> Seconds:
        return self._wave.length

    def save(self, samples: Samples) -> None:
        if self.length > MAX_RECORDING_SECONDS:
            raise OutputError(f"a recording lasts at most {MAX_RECORDING_SECONDS // 3600} hours")
        try:
            self._wave.append(samples)
        except OSError as error:
            raise OutputError(f"the audio cannot be saved: {error.strerror}") from error

    def hear(self, segment: Segment) -> Iterable[TimedEvidence]:
        return self._ingest.hear(self._recording, [segment])

    def search(self, heard: TimedEvidence) -> SearchResult:
        return self._ingest.search(self._recording, heard)

    def keep(self, heard: TimedEvidence, found: SearchResult) -> int | None:
        draft = self._ingest.keep(self._recording, heard, found)
        return draft.id if draft else None

    def close(self, *, is_whole: bool) -> None:
        try:
            self._wave.close()
            self._workspace.recordings.change(self._recording, length=self.length)
            if is_whole:
                self._ingest.finish(self._recording)
        finally:
            self._claim.release()
