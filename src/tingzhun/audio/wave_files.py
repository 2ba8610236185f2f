"""16 kHz mono WAV files that can be read at any place, even while they grow."""

import os
import struct
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.units import SAMPLE_RATE, Samples, Seconds, to_samples

HEADER_BYTES = 44
BYTES_A_SECOND = 2 * SAMPLE_RATE

_FULL_SCALE = 32768


class GrowingWave:
    """Appends to a WAV file, which the standard library's writer cannot do."""

    def __init__(self, path: Path) -> None:
        path.touch(0o600)
        self._file = path.open("rb+", buffering=0)
        self._samples = to_samples(wave_length(path))
        try:
            self.append(np.zeros(0, np.float32))
        except OSError:
            self._file.close()
            raise

    @property
    def length(self) -> Seconds:
        return self._samples / SAMPLE_RATE

    def append(self, samples: Samples) -> None:
        self._write(HEADER_BYTES + 2 * self._samples, _pcm(samples))
        self._samples += len(samples)
        self._write(0, wave_header(self._samples))

    def close(self) -> None:
        with self._file:
            os.fsync(self._file.fileno())

    def _write(self, offset: int, data: bytes) -> None:
        self._file.seek(offset)
        while data:  # a disk that is nearly full takes a part, and fails only on the rest
            data = data[self._file.write(data) :]


def wave_bytes(samples: Samples) -> bytes:
    return wave_header(len(samples)) + _pcm(samples)


def _pcm(samples: Samples) -> bytes:
    return (
        np.rint(samples * _FULL_SCALE).clip(-_FULL_SCALE, _FULL_SCALE - 1).astype("<i2").tobytes()
    )


def wave_header(samples: int, rate: int = SAMPLE_RATE) -> bytes:
    form = struct.pack("<IHHIIHH", 16, 1, 1, rate, 2 * rate, 2, 16)
    size = struct.Struct("<I").pack
    return b"RIFF" + size(36 + 2 * samples) + b"WAVEfmt " + form + b"data" + size(2 * samples)


def wave_length(path: Path) -> Seconds:
    return max(path.stat().st_size - HEADER_BYTES, 0) // 2 / SAMPLE_RATE


def read_wave(path: Path, start: Seconds, end: Seconds) -> bytes:
    """Return a stretch of a file as a WAV file of its own."""
    with path.open("rb") as file:
        file.seek(HEADER_BYTES + 2 * to_samples(start))
        data = file.read(2 * max(to_samples(end) - to_samples(start), 0))
    return wave_header(len(data) // 2) + data


def read_samples(path: Path, start: Seconds) -> Samples:
    """Return a file's samples from that time on."""
    pcm = np.fromfile(path, "<i2", offset=HEADER_BYTES + 2 * to_samples(start))
    return pcm.astype(np.float32) / np.float32(_FULL_SCALE)


def wave_peaks(path: Path, start: Seconds, step: int) -> NDArray[np.int16]:
    """Return the highest sample in each whole `step` samples."""
    peaks = [np.zeros(0, np.int16)]
    with path.open("rb") as file:
        file.seek(HEADER_BYTES + 2 * to_samples(start))
        while steps := len(data := file.read(2 * step * 4096)) // (2 * step):
            peaks.append(np.frombuffer(data, "<i2", steps * step).reshape(-1, step).max(axis=1))
            if steps < 4096:  # the file may grow before the next read
                break
    return np.concatenate(peaks).clip(min=0)
