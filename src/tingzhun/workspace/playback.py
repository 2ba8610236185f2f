"""Recordings as plain 16 kHz audio, which any browser plays and which can be read at any place."""

import contextlib
import errno
import shutil
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np

from tingzhun.audio.decoding import decode
from tingzhun.audio.endpoints import STEP_SAMPLES
from tingzhun.audio.excerpts import Excerpts
from tingzhun.audio.segmentation import mono
from tingzhun.audio.wave_files import (
    BYTES_A_SECOND,
    GrowingWave,
    read_wave,
    wave_bytes,
    wave_length,
    wave_peaks,
)
from tingzhun.core.errors import StorageError
from tingzhun.core.units import Samples, Seconds, to_samples
from tingzhun.workspace.storage.recordings import Recording, remove_audio

_MAX_COPIES = 4  # at 115 MB an hour
_STEPS_A_WRITE = 500
_LEVELS_AT_ONCE: Seconds = 600  # where there is no room for a copy


class Playback:
    """Makes a copy when a recording is first asked for, and reads it while it grows."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._pool = ThreadPoolExecutor(_MAX_COPIES, "tingzhun")
        self._copying: dict[int, tuple[Future[None], threading.Event]] = {}
        self._lock = threading.Lock()

    def audio(self, recording: Recording, start: Seconds, end: Seconds) -> bytes:
        """Return a WAV file, which is shorter if the recording is."""
        try:
            return read_wave(self._reaching(recording, end)[0], start, end)
        except OSError:
            return wave_bytes(self._without_copy(recording, start, end))

    def levels(self, recording: Recording, start: Seconds) -> tuple[bytes, bool]:
        """Return each 20 ms step's peak from 0 to 255, and whether they reach the end."""
        try:
            path, is_whole = self._reaching(recording, start + 1)
            peaks = wave_peaks(path, start, STEP_SAMPLES)
        except OSError:
            samples = self._without_copy(recording, start, start + _LEVELS_AT_ONCE)
            peaks = (samples.reshape(-1, STEP_SAMPLES).max(axis=1).clip(0, 1) * 32767).astype("i2")
            is_whole = len(samples) < to_samples(_LEVELS_AT_ONCE)
        return (np.log2(peaks + 1.0) * 17).astype(np.uint8).tobytes(), is_whole

    def recordings(self) -> set[int]:
        """Return the recordings that have a copy, or are getting one."""
        stems = (each.stem for each in self._folder.glob("*.wav"))
        return {*map(int, filter(str.isdecimal, stems)), *self._copying}

    def drop(self, recording: int) -> None:
        if copying := self._copying.pop(recording, None):
            copying[1].set()
            copying[0].exception()
        for suffix in ("whole", "wav"):
            remove_audio(self._path(recording).with_suffix(f".{suffix}"))

    def close(self) -> None:
        for _, stop in self._copying.values():
            stop.set()
        self._pool.shutdown()

    def _reaching(self, recording: Recording, end: Seconds) -> tuple[Path, bool]:
        if recording.is_live:
            return recording.audio, recording.is_complete
        path = self._path(recording.id)
        with self._lock:
            job, _ = self._copying.get(recording.id, (None, None))
            if job is None or job.done():
                if path.with_suffix(".whole").exists() and path.exists():
                    path.touch()
                    return path, True
                job = self._start(recording, path)
        while not job.done() and wave_length(path) < end:
            time.sleep(0.01)
        return path, job.done() and job.result() is None

    def _start(self, recording: Recording, path: Path) -> Future[None]:
        copies = sorted(
            (each for each in self.recordings() if self._path(each).exists()),
            key=lambda each: self._path(each).stat().st_mtime,
        )
        for number in (recording.id, *copies[: 1 - _MAX_COPIES]):
            with contextlib.suppress(StorageError):  # it goes at a later time
                self.drop(number)
        if shutil.disk_usage(self._folder).free < 2 * BYTES_A_SECOND * (recording.length or 0):
            raise OSError(errno.ENOSPC, "the copy would leave too little room for edits")
        stop = threading.Event()
        job = self._pool.submit(_copy, recording, GrowingWave(path), path, stop)
        self._copying[recording.id] = job, stop
        return job

    def _without_copy(self, recording: Recording, start: Seconds, end: Seconds) -> Samples:
        """Decode a stretch from the recording's start, which is slow but needs no disk."""
        with contextlib.closing(Excerpts(recording.audio, recording.track)) as excerpts:
            return np.concatenate([np.zeros(0, np.float32), *mono([excerpts.between(start, end)])])

    def _path(self, recording: int) -> Path:
        return self._folder / f"{recording}.wav"


def _copy(source: Recording, wave: GrowingWave, path: Path, stop: threading.Event) -> None:
    chunks = decode(source.audio, lambda _: None, source.track)
    with contextlib.closing(wave), contextlib.closing(chunks):
        steps = mono(chunks)
        while block := list(islice(steps, _STEPS_A_WRITE)):
            if stop.is_set():
                return
            wave.append(np.concatenate(block))
    path.with_suffix(".whole").touch()
