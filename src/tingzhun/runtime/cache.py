"""The folder of converted models, in which an entry is either whole or absent."""

import logging
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from tingzhun.core.errors import ModelError

logger = logging.getLogger(__name__)


def cache_root() -> Path:
    return Path(os.environ.get("TINGZHUN_CACHE") or user_cache_path("tingzhun"))


def cached_folder(name: str, build: Callable[[Path], None]) -> Path:
    """Return the entry called `name`, first calling `build` to fill it if it is absent."""
    folder = cache_root() / name
    if folder.is_dir():
        return folder

    from filelock import FileLock

    partial = folder.with_name(f"{name}.partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{name}.lock")):
            if not folder.is_dir():
                logger.info(
                    "Preparing the %s (first use only)", name.split("-")[0].replace("_", " ")
                )
                shutil.rmtree(partial, ignore_errors=True)  # left by a process that was killed
                partial.mkdir()
                build(partial)
                _flush(partial)
                partial.rename(folder)
    except OSError as error:
        raise ModelError(
            f"cannot write the model cache in {folder.parent}: {error.strerror or error}; "
            "set TINGZHUN_CACHE to another folder"
        ) from error
    return folder


def _flush(folder: Path) -> None:
    """Without this, a power cut could leave a renamed entry whose files are empty."""
    for path in folder.iterdir():
        with path.open("rb+") as file:
            os.fsync(file.fileno())
