"""Recordings as plain 16 kHz audio, which any browser plays and which can be read at any place."""

import contextlib
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np

from tingzhun.audio.decoding import decode
from tingzhun.audio.endpoints import STEP_SAMPLES
from tingzhun.audio.segmentation import mono
from tingzhun.audio.wave_files import GrowingWave, read_wave, wave_length, wave_peaks
from tingzhun.core.units import Seconds
from tingzhun.workspace.storage.recordings import Recording

_MAX_COPIES = 4  # at 115 MB an hour
_STEPS_A_WRITE = 500


class Playback:
    """Makes a copy when a recording is first asked for, and reads it while it grows."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._pool = ThreadPoolExecutor(_MAX_COPIES, "tingzhun")
        self._copying: dict[int, tuple[Future[None], threading.Event]] = {}
        self._lock = threading.Lock()

    def audio(self, recording: Recording, start: Seconds, end: Seconds) -> bytes:
        """Return a WAV file, which is shorter if the recording is."""
        return read_wave(self._reaching(recording, end)[0], start, end)

    def levels(self, recording: Recording, start: Seconds) -> tuple[bytes, bool]:
        """Return each 20 ms step's peak from 0 to 255, and whether they reach the end."""
        path, is_whole = self._reaching(recording, start + 1)
        peaks = wave_peaks(path, start, STEP_SAMPLES)
        return (np.log2(peaks + 1.0) * 17).astype(np.uint8).tobytes(), is_whole

    def drop(self, recording: int) -> None:
        if copying := self._copying.pop(recording, None):
            copying[1].set()
            copying[0].exception()
        for suffix in ("whole", "wav"):
            with contextlib.suppress(OSError):
                (self._folder / f"{recording}.{suffix}").unlink()

    def close(self) -> None:
        for _, stop in self._copying.values():
            stop.set()
        self._pool.shutdown()

    def _reaching(self, recording: Recording, end: Seconds) -> tuple[Path, bool]:
        if recording.is_live:
            return recording.audio, recording.is_complete
        path = self._folder / f"{recording.id}.wav"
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
        self._folder.mkdir(exist_ok=True)
        copies = sorted(self._folder.glob("*.wav"), key=lambda each: each.stat().st_mtime)
        for number in (recording.id, *(int(each.stem) for each in copies[: 1 - _MAX_COPIES])):
            self.drop(number)
        stop = threading.Event()
        job = self._pool.submit(_copy, recording.audio, GrowingWave(path), path, stop)
        self._copying[recording.id] = job, stop
        return job


def _copy(source: Path, wave: GrowingWave, path: Path, stop: threading.Event) -> None:
    with contextlib.closing(wave), contextlib.closing(decode(source, lambda _: None)) as chunks:
        steps = mono(chunks)
        while block := list(islice(steps, _STEPS_A_WRITE)):
            if stop.is_set():
                return
            wave.append(np.concatenate(block))
    path.with_suffix(".whole").touch()
