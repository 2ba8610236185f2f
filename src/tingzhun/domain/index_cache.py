"""Compiled term lists and packs, kept so that each is compiled once."""

import hashlib
import io
import os
import shutil
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.errors import OutputError
from tingzhun.formats.files import File, read_bytes, write_whole
from tingzhun.runtime.cache import cache_root

Arrays = dict[str, NDArray[Any]]

_MAX_CACHED = 40


def cached_index(
    files: Sequence[File], build: Callable[[], Arrays], more: str = "", folder: Path | None = None
) -> Arrays:
    """Return what `build` makes of those files, from `folder` or else from the models' cache.

    Only its owner can read an entry. Where none can be written, it is built each time.
    """
    key = hashlib.sha256(f"{_code_digest()} {more}".encode())
    for file in files:  # with their names, which stand in the messages
        key.update(os.fsencode(str(file)) + hashlib.sha256(read_bytes(file)).digest())
    path = (folder or _shared_folder()) / f"{key.hexdigest()[:24]}.terms.npz"
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile):
        arrays = dict(np.load(io.BytesIO(path.read_bytes())))
        with suppress(OSError):
            path.touch()
        return arrays
    np.savez(data := io.BytesIO(), allow_pickle=False, **(arrays := build()))
    with suppress(OutputError, OSError):  # another process may be tidying the folder too
        write_whole(path, data.getvalue(), is_private=True)
        entries = sorted(path.parent.glob("*.terms.npz"), key=lambda each: each.stat().st_mtime)
        for entry in entries[:-_MAX_CACHED]:
            entry.unlink()
    return arrays


def forget_stale_indexes() -> None:
    """Remove earlier versions' entries, which are folders, and may hold recordings' typed terms."""
    for index in _shared_folder().glob("*/index.npz"):
        shutil.rmtree(index.parent, ignore_errors=True)


def _shared_folder() -> Path:
    return cache_root() / "terms"


@cache
def _code_digest() -> str:
    """Hash the code that reads and compiles terms, since a change to it makes an index stale."""
    here = Path(__file__).parent
    folders = (here, here.with_name("formats"), here.with_name("language"))
    code = (path.read_bytes() for folder in folders for path in sorted(folder.rglob("*.py")))
    return hashlib.sha256(b"".join(code)).hexdigest()
