"""What was heard in each stretch of a recording. Whatever is missing is listened to again."""

import contextlib
import hashlib
import io
import math
import shutil
import threading
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tingzhun.audio.endpoints import MAX_SEGMENT_SECONDS, Segment
from tingzhun.audio.excerpts import Excerpts
from tingzhun.audio.segmentation import mono
from tingzhun.core.errors import OutputError
from tingzhun.core.evidence import TimedEvidence
from tingzhun.core.units import Samples, Seconds, to_milliseconds, to_samples
from tingzhun.formats.files import write_whole
from tingzhun.formats.npz import dump_evidence, load_evidence
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.models import Models
from tingzhun.workspace.storage.folder import CACHE
from tingzhun.workspace.storage.tables import Storage

_DAMAGE = OSError, ValueError, EOFError, zipfile.BadZipFile


class EvidenceCache:
    def __init__(self, storage: Storage, models: Models) -> None:
        self._storage, self._models, self._folder = storage, models, storage.folder / CACHE
        self._size: int | None = None  # as far as this process knows
        self._excerpts: Excerpts | None = None
        self._lock = threading.RLock()

    def of(self, draft: Draft, start: Seconds = 0, end: Seconds = math.inf) -> list[TimedEvidence]:
        """Return what was heard in the draft's stretches, or in those that overlap these times."""
        sources = (each for each in draft.sources if each[0] <= end and start < each[1])
        return [heard for source in sources for heard in self._of_source(draft, *source)]

    def put(
        self, recording: int, channel: str | None, start: Seconds, heard: Sequence[TimedEvidence]
    ) -> None:
        self._write(self._path(recording, channel, start), dump_evidence(heard))

    def update(self, draft: Draft, change: Callable[[TimedEvidence], TimedEvidence]) -> bool:
        """Store what a function makes of the draft's evidence. Return whether it changed any."""
        is_changed = False
        for start, end in draft.sources:
            old = self._of_source(draft, start, end)
            new = list(map(change, old))
            if any(a.evidence is not b.evidence for a, b in zip(old, new, strict=True)):
                self.put(draft.recording, draft.channel, start, new)
                is_changed = True
        return is_changed

    def clip(self, draft: Draft, start: Seconds, end: Seconds) -> Samples:
        """Return a stretch in mono, and keep it, since a recording can only be read in order."""
        name = f"clip-{draft.id}-{to_milliseconds(start)}-{to_milliseconds(end)}.npz"
        path = self._folder / str(draft.recording) / name
        with contextlib.suppress(*_DAMAGE):
            samples = np.load(io.BytesIO(path.read_bytes()))["samples"]
            path.touch()
            return np.asarray(samples, np.float32)
        samples = _mono(self.samples(draft, start, end)).astype(np.float16)
        np.savez(file := io.BytesIO(), samples=samples)
        self._write(path, file.getvalue())
        return samples.astype(np.float32)

    def with_audio(self, draft: Draft, heard: TimedEvidence) -> TimedEvidence:
        return replace(heard, samples=self.clip(draft, heard.start, heard.end))

    def samples(self, draft: Draft, start: Seconds, end: Seconds) -> Samples:
        """Return that stretch of the draft's recording as [sample, channel]."""
        with self._lock:
            recording = self._storage.recordings.get(draft.recording)
            if self._excerpts is None or self._excerpts.path != recording.audio:
                self.close()
                self._excerpts = Excerpts(recording.audio, recording.track)
            samples = self._excerpts.between(start, end)
            if len(samples) < to_samples(end - start) - 1:  # a live recording may grow meanwhile
                self.close()
        return samples[:, [int(draft.channel.split()[-1]) - 1]] if draft.channel else samples

    def trim(self) -> None:
        """Drop what was used longest ago, once past the cap, down to nine tenths of it."""
        with self._lock, contextlib.suppress(OSError):  # another process may be trimming too
            files = sorted(
                (p.stat().st_mtime, p.stat().st_size, p) for p in self._folder.glob("[0-9]*/*.npz")
            )
            self._size, maximum = sum(size for _, size, _ in files), self._max_bytes()
            for _, size, path in files if self._size > maximum else ():
                if self._size > 0.9 * maximum:
                    path.unlink()
                    self._size -= size

    def drop(self, recording: int) -> None:
        self.close()
        shutil.rmtree(self._folder / str(recording), ignore_errors=True)

    def recordings(self) -> list[int]:
        """Return the recordings that have anything in the cache."""
        return [int(each.name) for each in self._folder.glob("*") if each.name.isdecimal()]

    def close(self) -> None:
        with self._lock:
            if self._excerpts:
                self._excerpts.close()
            self._excerpts = None

    def _of_source(self, draft: Draft, start: Seconds, end: Seconds) -> list[TimedEvidence]:
        path = self._path(draft.recording, draft.channel, start)
        with contextlib.suppress(*_DAMAGE):
            heard = load_evidence(path.read_bytes())
            path.touch()
            return heard
        recognizer, samples = self._models.recognizer(), self.samples(draft, start, end)
        if text := self._storage.proposals.get(draft.recording, draft.channel, start):
            # That proposer may be gone, or elsewhere. Its text is still better than Whisper's.
            whole = [Segment(0, _mono(samples))]
            again = recognizer.with_proposer(lambda _: text).hear(
                whole if end - start < MAX_SEGMENT_SECONDS + 1 else []
            )
        else:
            again = recognizer.listen(samples)
        heard = [replace(each, start=start + each.start, speaker=draft.channel) for each in again]
        self.put(draft.recording, draft.channel, start, heard)
        return heard

    def _write(self, path: Path, data: bytes) -> None:
        with contextlib.suppress(OutputError):  # on a full disk, edits matter more than this
            write_whole(path, data, is_private=True)
        with self._lock:
            if self._size is None or self._size + len(data) > self._max_bytes():
                self.trim()
            else:
                self._size += len(data)

    def _max_bytes(self) -> int:
        return self._storage.setting("cache_megabytes") * 10**6

    def _path(self, recording: int, channel: str | None, start: Seconds) -> Path:
        fingerprint = self._models.recognizer().acoustic_model.fingerprint
        key = f"{fingerprint} {channel} {to_milliseconds(start)}"
        name = hashlib.sha256(key.encode()).hexdigest()[:20]
        return self._folder / str(recording) / f"{name}.npz"


def _mono(samples: Samples) -> Samples:
    return np.concatenate([np.zeros(0, np.float32), *mono([samples])])
