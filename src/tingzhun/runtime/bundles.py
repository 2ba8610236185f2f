"""The converted models: checking them, and carrying them to another machine as one file."""

import json
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from tingzhun.core.errors import ModelError
from tingzhun.core.messages import Message
from tingzhun.runtime.cache import CHECKSUMS, cache_root, checksums
from tingzhun.runtime.unzipping import unzipped

_MODEL = re.compile(
    r"\w+-\d+(-\w+)?", re.ASCII
)  # the cache also holds downloads, terms and training clips
_MEMBER = re.compile(rf"{_MODEL.pattern}/\w+\.\w+", re.ASCII)


def stored_models() -> list[Path]:
    return sorted(p for p in cache_root().glob("*") if p.is_dir() and _MODEL.fullmatch(p.name))


def find_damage(folder: Path) -> str | None:
    """Return the first file that is not as it was made. An entry without checksums has none."""
    if not (folder / CHECKSUMS).exists():
        return None
    try:
        stated, found = json.loads((folder / CHECKSUMS).read_bytes()), checksums(folder)
        return next((n for n in sorted({*stated, *found}) if stated.get(n) != found.get(n)), None)
    except (ValueError, TypeError, AttributeError):
        return CHECKSUMS


def write_bundle(file: IO[bytes], folders: Iterable[Path]) -> None:
    with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
        for folder in folders:
            if name := find_damage(folder):
                raise ModelError(Message("damaged_model", path=folder / name))
            sums = checksums(folder)
            archive.writestr(f"{folder.name}/{CHECKSUMS}", json.dumps(sums))
            for name in sums:
                archive.write(folder / name, f"{folder.name}/{name}")


def read_bundle(path: Path) -> list[str]:
    """Check a whole bundle, then put its models in place, and return their names."""
    root = cache_root()
    with unzipped(path, _MEMBER, root, ModelError) as (staging, left_out):
        folders = sorted(staging.iterdir())
        if left_out or not folders:
            raise ModelError(Message("not_a_bundle", place=path))
        for folder in folders:
            if name := find_damage(folder) if (folder / CHECKSUMS).exists() else CHECKSUMS:
                raise ModelError(Message("bad_checksum", place=path, folder=folder.name, name=name))
        for folder in folders:
            if (root / folder.name).exists():
                (root / folder.name).rename(staging / f"{folder.name}.old")
            folder.rename(root / folder.name)
    return [folder.name for folder in folders]
