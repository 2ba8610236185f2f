"""Where a live stream's sound and text go: into a workspace, or nowhere."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Protocol

from tingzhun.audio.endpoints import Segment
from tingzhun.audio.wave_files import GrowingWave
from tingzhun.core.errors import OutputError, WorkspaceError
from tingzhun.core.evidence import Heard
from tingzhun.core.options import LONGEST_RECORDING
from tingzhun.core.units import Samples, Seconds
from tingzhun.domain.guidance import Guidance
from tingzhun.recognizer import Recognizer
from tingzhun.search.found import Found

if TYPE_CHECKING:
    from tingzhun.workspace.workspace import Workspace


class Destination(Protocol):
    @property
    def length(self) -> Seconds:
        """Of the sound that it holds already."""

    def save(self, samples: Samples) -> None: ...

    def hear(self, segment: Segment) -> Iterable[Heard]: ...

    def search(self, heard: Heard) -> Found:
        """Its result may be thrown away."""

    def keep(self, heard: Heard, found: Found) -> int | None: ...

    def close(self, *, is_whole: bool) -> None: ...


class Nowhere:
    length = 0.0

    def __init__(self, recognizer: Callable[[], Recognizer], guidance: Guidance) -> None:
        self._recognizer, self._guidance = recognizer, guidance

    def save(self, samples: Samples) -> None:
        pass

    def hear(self, segment: Segment) -> Iterable[Heard]:
        return self._recognizer().hear([segment])

    def search(self, heard: Heard) -> Found:
        [finish] = self._recognizer().searcher.prepare(
            heard.evidence, heard.start, [self._guidance]
        )
        return finish(())

    def keep(self, heard: Heard, found: Found) -> None:
        pass

    def close(self, *, is_whole: bool) -> None:
        pass


class Stored:
    """Adds to a live recording, first catching up with any sound that an earlier stream left."""

    def __init__(self, workspace: "Workspace", recording: int) -> None:
        self._workspace, self._intake, self._recording = workspace, workspace.intake, recording
        self._claim = workspace.intake.claims[recording]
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
        if self.length > LONGEST_RECORDING:
            raise OutputError(f"a recording lasts at most {LONGEST_RECORDING // 3600} hours")
        try:
            self._wave.append(samples)
        except OSError as error:
            raise OutputError(f"the sound cannot be saved: {error.strerror}") from error

    def hear(self, segment: Segment) -> Iterable[Heard]:
        return self._intake.hear(self._recording, [segment])

    def search(self, heard: Heard) -> Found:
        return self._intake.search(self._recording, heard)

    def keep(self, heard: Heard, found: Found) -> int | None:
        draft = self._intake.keep(self._recording, heard, found)
        return draft.id if draft else None

    def close(self, *, is_whole: bool) -> None:
        try:
            self._wave.close()
            self._workspace.recordings.change(self._recording, length=self.length)
            if is_whole:
                self._intake.finish(self._recording)
        finally:
            self._claim.release()
