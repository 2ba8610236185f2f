"""The converted models: checking them, and carrying them to another machine as one file."""

import json
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from tingzhun.core.errors import ModelError
from tingzhun.runtime.cache import CHECKSUMS, cache_root, checksums

_MODEL = re.compile(r"\w+-\d+(-\w+)?", re.ASCII)  # the cache also holds terms and training clips
_MEMBER = re.compile(rf"{_MODEL.pattern}/\w+\.\w+", re.ASCII)


def stored_models() -> list[Path]:
    return sorted(p for p in cache_root().glob("*") if p.is_dir() and _MODEL.fullmatch(p.name))


def damage(folder: Path) -> str | None:
    """The first file that is not as it was made. An entry without checksums has none."""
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
            if name := damage(folder):
                raise ModelError(f"{folder / name} is damaged; `tingzhun models download` mends it")
            sums = checksums(folder)
            archive.writestr(f"{folder.name}/{CHECKSUMS}", json.dumps(sums))
            for name in sums:
                archive.write(folder / name, f"{folder.name}/{name}")


def read_bundle(path: Path) -> list[str]:
    """Nothing is put in place until all of it has been checked."""
    root = cache_root()
    try:
        root.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory(dir=root) as staging:
            members = archive.infolist()
            if not members or not all(_MEMBER.fullmatch(each.filename) for each in members):
                raise ModelError(f"{path}: not a file from `tingzhun models export`")
            if sum(each.file_size for each in members) > shutil.disk_usage(root).free:
                raise ModelError(f"{path}: too large for the free space in {root}")
            archive.extractall(staging)
            folders = sorted(Path(staging).iterdir())
            for folder in folders:
                if name := damage(folder) if (folder / CHECKSUMS).exists() else CHECKSUMS:
                    raise ModelError(f"{path}: {folder.name}/{name} does not match its checksum")
            for folder in folders:
                if (root / folder.name).exists():
                    (root / folder.name).rename(Path(staging, f"{folder.name}.old"))
                folder.rename(root / folder.name)
    except zipfile.BadZipFile as error:
        raise ModelError(f"{path}: damaged, or not a zip file ({error})") from error
    except OSError as error:
        raise ModelError(f"{error.filename or path}: {error.strerror}") from error
    return [folder.name for folder in folders]
