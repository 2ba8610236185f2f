"""A workspace's folder, which may hold the user's own files too, and whose disk may be full."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from tingzhun.core.errors import OutputError
from tingzhun.formats.files import write_whole, writing_whole
from tingzhun.runtime.scratch import open_private, sweep

DATABASE = "workspace.sqlite"
AUDIO, CACHE, PLAYBACK = "audio", "cache", "playback"

_RESERVE = f"{DATABASE}-reserve"
_RESERVE_BYTES = 128 * 1024
_LAST_EXPORT = f"{DATABASE}-export"


def make_private(folder: Path) -> None:
    """Close the workspace's own files to other accounts. The folder itself may be anyone's."""
    for name in (AUDIO, CACHE, PLAYBACK):
        with suppress(OSError):  # a full disk, or a drive without permissions
            (folder / name).mkdir(0o700, exist_ok=True)
            (folder / name).chmod(0o700)
    for suffix in ("", "-wal", "-shm"):
        with suppress(OSError):
            (folder / f"{DATABASE}{suffix}").chmod(0o600)


def remove_leftovers(folder: Path) -> None:
    """Remove what a killed process was writing, in the workspace or out of it."""
    sweep(folder)
    sweep(folder / AUDIO)
    with suppress(OSError, ValueError):
        sweep(Path(os.fsdecode((folder / _LAST_EXPORT).read_bytes())))


@contextmanager
def writing_out(folder: Path, path: Path) -> Iterator[BinaryIO]:
    """Write a private file with the workspace's audio, and remember where until it is done."""
    with suppress(OutputError):
        write_whole(folder / _LAST_EXPORT, os.fsencode(path.parent.absolute()), is_private=True)
    try:
        with writing_whole(path, is_private=True) as file:
            yield file
    finally:
        with suppress(OSError):
            (folder / _LAST_EXPORT).unlink()


def keep_reserve(folder: Path) -> None:
    """Hold back some room, since even deleting a row has to write to the disk."""
    with suppress(OSError), open(folder / _RESERVE, "ab", opener=open_private) as file:
        file.write(os.urandom(max(_RESERVE_BYTES - file.tell(), 0)))  # zeros might be compressed


def release_reserve(folder: Path) -> None:
    with suppress(OSError):
        (folder / _RESERVE).unlink()
