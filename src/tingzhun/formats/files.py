"""Reading users' text files, and writing results so that none is lost or left half written."""

import contextlib
import filecmp
import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import BinaryIO

from charset_normalizer import from_bytes

from tingzhun.core.errors import FormatError, OutputError
from tingzhun.core.messages import Message
from tingzhun.runtime.scratch import open_private, scratch, sync, sync_names

MAX_BYTES = 500_000_000

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb18030"]


@dataclass(frozen=True)
class Upload:
    """A file that is held in memory. It has as much of a `Path` as the readers use."""

    name: str
    data: bytes

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix

    def __str__(self) -> str:
        return self.name


File = Path | Upload


def read_bytes(path: File) -> bytes:
    if isinstance(path, Upload):
        return path.data
    try:
        if path.stat().st_size > MAX_BYTES:
            raise FormatError(Message("file_too_large", place=path, maximum=MAX_BYTES // 10**6))
        return path.read_bytes()
    except OSError as error:
        raise FormatError(Message("cause", place=path, cause=error.strerror)) from error


def read_text(path: File) -> str:
    return decode_text(read_bytes(path), str(path))


def decode_text(data: bytes, place: str) -> str:
    match = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1).best()
    if match is None:
        raise FormatError(Message("unknown_encoding", place=place))
    return str(match)


def xml_text(text: str) -> str:
    """Leave out the characters that XML, and so an Office file, cannot hold."""
    return re.sub("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", "", text)


class OutputFolder:
    def __init__(self, folder: Path, *, overwrite: bool) -> None:
        self._folder = folder
        self._overwrite = overwrite
        self._written: set[str] = set()  # in lower case, as Windows and macOS compare names
        check_writable(folder)

    def write(self, stem: str, suffix: str, fill: Callable[[BinaryIO], object]) -> Path:
        """Write whole or not at all, as `stem.suffix` or, if that is taken, `stem-2.suffix`."""
        names = (
            f"{stem}-{n}.{suffix}" if n > 1 else f"{stem}.{suffix}" for n in itertools.count(1)
        )
        with _faults_of(self._folder / f"{stem}.{suffix}"), scratch(self._folder) as partial:
            with partial.open("wb") as file:
                fill(file)
            sync(partial)
            path = self._folder / next(name for name in names if self._claim(name, partial))
            _put_in_place(partial, path)
        return path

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


def check_writable(folder: Path) -> None:
    """Make a folder for results, and try it before the long work that leads to them."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(
            Message("cannot_make_folder", place=folder, cause=error.strerror)
        ) from error
    with _faults_of(folder), scratch(folder) as probe:
        probe.touch()


def check_new(path: Path, *, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise OutputError(Message("file_exists", place=path))


def write_whole(path: Path, data: bytes, *, is_private: bool = False) -> None:
    with writing_whole(path, is_private=is_private) as file:
        file.write(data)


@contextlib.contextmanager
def writing_whole(path: Path, *, is_private: bool = False) -> Iterator[BinaryIO]:
    """Replace a file, so that it is at every moment either all old or all new."""
    with _faults_of(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with scratch(path.parent) as partial:
            with open(partial, "wb", opener=open_private if is_private else None) as file:
                yield file
            sync(partial)
            _put_in_place(partial, path)


def _put_in_place(partial: Path, path: Path) -> None:
    with contextlib.suppress(OSError):  # no one may read it who could not read what it replaces
        partial.chmod(partial.stat().st_mode & (path.stat().st_mode | 0o700))
    partial.replace(path)
    sync_names(path.parent)


@contextlib.contextmanager
def _faults_of(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(Message("cause", place=path, cause=error.strerror)) from error
