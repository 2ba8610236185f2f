"""The folder of converted models, in which an entry is either whole or absent."""

import contextlib
import hashlib
import json
import logging
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from tingzhun.core.errors import ModelError
from tingzhun.core.messages import Message
from tingzhun.runtime.progress import reporting
from tingzhun.runtime.scratch import sync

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

    partial = folder.with_name(f"{folder.name}.partial")
    with writing_cache():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            if not folder.is_dir():
                shutil.rmtree(partial, ignore_errors=True)  # left by a process that was killed
                partial.mkdir(0o777 if is_model else 0o700)  # the others come of users' speech
                if is_model:
                    _build_model(name, partial, build)
                else:
                    build(partial)
                sync(partial)
                partial.rename(folder)
    return folder


@contextlib.contextmanager
def writing_cache() -> Iterator[None]:
    """Turn a fault of the cache's disk into an error that names the remedy."""
    try:
        yield
    except OSError as error:
        raise ModelError(
            Message("cache_not_writable", folder=cache_root(), cause=error.strerror or error)
        ) from error


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksums(folder: Path) -> dict[str, str]:
    return {p.name: checksum(p) for p in sorted(folder.iterdir()) if p.name != CHECKSUMS}


def _build_model(name: str, folder: Path, build: Callable[[Path], None]) -> None:
    model = name.split("-")[0].replace("_", " ")
    logger.info(Message("preparing", model=model))
    with reporting("preparing", model):
        build(folder)
    (folder / CHECKSUMS).write_text(json.dumps(checksums(folder)), "ascii")
