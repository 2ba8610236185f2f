"""The folder of converted models, in which an entry is either whole or absent."""

import contextlib
import hashlib
import json
import logging
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from tingzhun.core.errors import ModelError
from tingzhun.core.messages import Message
from tingzhun.runtime.progress import reporting

CHECKSUMS = "checksums.json"

used_models: set[Path] = set()  # by this process
logger = logging.getLogger(__name__)


def cache_root() -> Path:
    return Path(os.environ.get("TINGZHUN_CACHE") or user_cache_path("tingzhun"))


def cached_folder(name: str, build: Callable[[Path], None]) -> Path:
    """Return the entry called `name`, first calling `build` to fill it if it is absent.

    Entries at the top are models, whose making is announced. Others are named `group/key`.
    """
    folder = cache_root() / name
    is_model = "/" not in name
    if is_model:
        used_models.add(folder)
    if folder.is_dir():
        return folder

    from filelock import FileLock

    partial = folder.with_name(f"{folder.name}.partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            if not folder.is_dir():
                shutil.rmtree(partial, ignore_errors=True)  # left by a process that was killed
                partial.mkdir()
                if is_model:
                    _build_model(name, partial, build)
                else:
                    build(partial)
                _flush(partial)
                partial.rename(folder)
    except OSError as error:
        raise ModelError(
            Message("cache_not_writable", folder=folder.parent, cause=error.strerror or error)
        ) from error
    return folder


def keep_newest(used: Path, count: int) -> None:
    """Mark an entry as used now, and drop those of its group that were used longest ago."""
    with contextlib.suppress(OSError):  # the cache may be read-only, or another process tidying it
        used.touch()
        entries = [path for path in used.parent.iterdir() if not path.suffix]
        for entry in sorted(entries, key=lambda path: path.stat().st_mtime)[:-count]:
            shutil.rmtree(entry.rename(entry.with_suffix(".old")))
            entry.with_suffix(".lock").unlink()


def checksums(folder: Path) -> dict[str, str]:
    sums = {}
    for path in sorted(folder.iterdir()):
        if path.name != CHECKSUMS:
            with path.open("rb") as file:
                sums[path.name] = hashlib.file_digest(file, "sha256").hexdigest()
    return sums


def _build_model(name: str, folder: Path, build: Callable[[Path], None]) -> None:
    model = name.split("-")[0].replace("_", " ")
    logger.info(Message("preparing", model=model))
    with reporting("preparing", model):
        build(folder)
    (folder / CHECKSUMS).write_text(json.dumps(checksums(folder)), "ascii")


def _flush(folder: Path) -> None:
    """Sync the files, or a power cut could leave a renamed entry whose files are empty."""
    for path in folder.iterdir():
        with path.open("rb+") as file:
            os.fsync(file.fileno())
