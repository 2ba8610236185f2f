"""What was heard in each stretch of a recording. Whatever is missing is listened to again."""

import contextlib
import hashlib
import shutil
import threading
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from tingzhun.audio.excerpts import Excerpts
from tingzhun.core.errors import OutputError
from tingzhun.core.evidence import Heard
from tingzhun.core.units import Samples, Seconds, to_milliseconds
from tingzhun.formats.evidence_files import dump_heard, load_heard
from tingzhun.formats.output_folder import write_whole
from tingzhun.recognizer import Recognizer
from tingzhun.workspace.drafts import Draft


class EvidenceCache:
    def __init__(
        self,
        folder: Path,
        most_bytes: Callable[[], int],
        audio_of: Callable[[int], Path],
        recognizer: Callable[[], Recognizer],
    ) -> None:
        self._folder, self._most_bytes = folder, most_bytes
        self._audio_of, self._recognizer = audio_of, recognizer
        self._size: int | None = None  # as far as this process knows
        self._excerpts: Excerpts | None = None
        self._lock = threading.RLock()

    def of(self, draft: Draft) -> list[Heard]:
        return [heard for source in draft.sources for heard in self._of_source(draft, *source)]

    def put(
        self, recording: int, channel: str | None, start: Seconds, heard: Sequence[Heard]
    ) -> None:
        data = dump_heard(heard)
        with contextlib.suppress(OutputError):  # on a full disk, edits matter more than this
            write_whole(self._path(recording, channel, start), data)
        with self._lock:
            if self._size is None or self._size + len(data) > self._most_bytes():
                self.trim()
            else:
                self._size += len(data)

    def samples(self, draft: Draft, start: Seconds, end: Seconds) -> Samples:
        """[sample, channel]"""
        with self._lock:
            path = self._audio_of(draft.recording)
            if self._excerpts is None or self._excerpts.path != path:
                self.close()
                self._excerpts = Excerpts(path)
            samples = self._excerpts.between(start, end)
        return samples[:, [int(draft.channel.split()[-1]) - 1]] if draft.channel else samples

    def trim(self) -> None:
        """Past the cap, drop what was used longest ago, down to nine tenths of it."""
        with self._lock, contextlib.suppress(OSError):  # another process may be trimming too
            files = sorted(
                (p.stat().st_mtime, p.stat().st_size, p) for p in self._folder.glob("*/*")
            )
            self._size, most = sum(size for _, size, _ in files), self._most_bytes()
            for _, size, path in files if self._size > most else ():
                if self._size > 0.9 * most:
                    path.unlink()
                    self._size -= size

    def drop(self, recording: int) -> None:
        self.close()
        shutil.rmtree(self._folder / str(recording), ignore_errors=True)

    def close(self) -> None:
        with self._lock:
            if self._excerpts:
                self._excerpts.close()
            self._excerpts = None

    def _of_source(self, draft: Draft, start: Seconds, end: Seconds) -> list[Heard]:
        path = self._path(draft.recording, draft.channel, start)
        with contextlib.suppress(OSError, ValueError, EOFError, zipfile.BadZipFile):
            heard = load_heard(path.read_bytes())
            path.touch()
            return heard
        again = self._recognizer().listen(self.samples(draft, start, end))
        heard = [replace(each, start=start + each.start, speaker=draft.channel) for each in again]
        self.put(draft.recording, draft.channel, start, heard)
        return heard

    def _path(self, recording: int, channel: str | None, start: Seconds) -> Path:
        key = f"{self._recognizer().listener.fingerprint} {channel} {to_milliseconds(start)}"
        return (
            self._folder / str(recording) / f"{hashlib.sha256(key.encode()).hexdigest()[:20]}.npz"
        )
