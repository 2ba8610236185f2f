"""Reading users' text files, and writing results so that none is lost or left half written."""

import contextlib
import filecmp
import itertools
import os
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from charset_normalizer import from_bytes

from tingzhun.core.errors import FormatError, OutputError
from tingzhun.core.messages import Message

MAX_BYTES = 500_000_000

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb18030"]


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise FormatError(Message("file_too_large", place=path, maximum=MAX_BYTES // 10**6))
        return path.read_bytes()
    except OSError as error:
        raise FormatError(Message("cause", place=path, cause=error.strerror)) from error


def read_text(path: Path) -> str:
    return decode_text(read_bytes(path), str(path))


def decode_text(data: bytes, place: str) -> str:
    match = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1).best()
    if match is None:
        raise FormatError(Message("unknown_encoding", place=place))
    return str(match)


class OutputFolder:
    def __init__(self, folder: Path, *, overwrite: bool) -> None:
        self._folder = folder
        self._overwrite = overwrite
        self._written: set[str] = set()  # in lower case, as Windows and macOS compare names
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise OutputError(
                Message("cannot_make_folder", place=folder, cause=error.strerror)
            ) from error

    def write(self, stem: str, suffix: str, parts: Iterable[str]) -> Path:
        """Write whole or not at all, as `stem.suffix` or, if that is taken, `stem-2.suffix`."""
        partial = _partial_in(self._folder)
        try:
            with partial.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
                file.writelines(parts)
            names = (
                f"{stem}-{n}.{suffix}" if n > 1 else f"{stem}.{suffix}" for n in itertools.count(1)
            )
            path = self._folder / next(name for name in names if self._claim(name, partial))
            return partial.replace(path)
        except OSError as error:
            raise OutputError(
                Message(
                    "cannot_write_result",
                    stem=self._folder / stem,
                    suffix=suffix,
                    cause=error.strerror,
                )
            ) from error
        finally:
            partial.unlink(missing_ok=True)

    def _claim(self, name: str, result: Path) -> bool:
        if name.lower() in self._written:
            return False
        try:
            (self._folder / name).touch(exist_ok=False)
        except FileExistsError:
            if not (self._overwrite or filecmp.cmp(self._folder / name, result, shallow=False)):
                return False
        self._written.add(name.lower())
        return True


def check_new(path: Path, *, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise OutputError(Message("file_exists", place=path))


def write_whole(path: Path, data: bytes) -> None:
    with writing_whole(path) as file:
        file.write(data)


@contextlib.contextmanager
def writing_whole(path: Path) -> Iterator[BinaryIO]:
    """Replace a file, so that it is at every moment either all old or all new."""
    partial = _partial_in(path.parent)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OutputError(Message("cause", place=path, cause=error.strerror)) from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def _partial_in(folder: Path) -> Path:
    return folder / f".{uuid.uuid4().hex}.partial"
