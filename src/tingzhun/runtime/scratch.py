"""Files that are being written: they are synced before they count, and none outlives a crash."""

import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from filelock import FileLock

_NAME = re.compile(r"\.[0-9a-f]{32}\.partial")


@contextmanager
def scratch(folder: Path) -> Iterator[Path]:
    """Yield an unused path in a folder, and afterwards remove whatever is still there.

    A lock, which dies with its process, tells `sweep` that the path is in use.
    """
    _sweep_once(folder.absolute())
    path = folder / f".{uuid.uuid4().hex}.partial"
    with ExitStack() as stack:
        stack.callback(_remove, _lock_of(path))
        with suppress(OSError, NotImplementedError):  # some network drives have no locks
            stack.enter_context(FileLock(_lock_of(path)))
        stack.callback(_remove, path)
        yield path


def sweep(folder: Path) -> None:
    """Remove the scratch files that killed processes have left in a folder."""
    with suppress(OSError):
        for path in [each for each in folder.iterdir() if _NAME.fullmatch(each.name)]:
            with suppress(OSError, NotImplementedError):  # a lock that is held raises the first
                with FileLock(_lock_of(path), timeout=0):
                    _remove(path)
                _remove(_lock_of(path))


def sync(path: Path) -> None:
    """Put a file or a whole folder on the disk, or a power cut could empty it after a rename."""
    if path.is_dir():
        for each in path.iterdir():
            sync(each)
        sync_names(path)
    else:
        with path.open("rb+") as file:
            os.fsync(file.fileno())


def sync_names(folder: Path) -> None:
    """Make the renamings in a folder last."""
    with suppress(OSError):  # Windows opens no folder, and some drives sync none
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def open_private(path: str | Path, flags: int) -> int:
    """Open a file so that, if it is new, no other account can read it. An opener for `open`."""
    return os.open(path, flags, 0o600)


# A batch writes ten thousand results into one folder.
_sweep_once = lru_cache(1024)(sweep)


def _lock_of(path: Path) -> Path:
    return path.with_suffix(".lock")


def _remove(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
