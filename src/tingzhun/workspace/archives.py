"""A whole workspace as one file, and a speaker as one."""

import re
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from tingzhun.audio.excerpts import flac
from tingzhun.core.errors import WorkspaceError
from tingzhun.core.messages import Message
from tingzhun.core.units import Samples
from tingzhun.formats.files import writing_whole
from tingzhun.formats.tables.sheets import table_bytes
from tingzhun.runtime.unzipping import unzipped
from tingzhun.workspace.storage.database import DATABASE
from tingzhun.workspace.storage.recordings import AUDIO
from tingzhun.workspace.storage.speakers import Speaker
from tingzhun.workspace.storage.tables import Storage
from tingzhun.workspace.storage.upgrading import open_database

MANIFEST = "manifest.tsv"

_MEMBER = re.compile(rf"{re.escape(DATABASE)}|{re.escape(MANIFEST)}|{AUDIO}/\w+(\.\w+)?", re.ASCII)


def back_up(storage: Storage, path: Path) -> None:
    """Write a zip of all but the caches. Others may go on editing meanwhile."""
    with writing_whole(path) as file, tempfile.TemporaryDirectory(dir=path.parent) as folder:
        snapshot = Path(folder, DATABASE)
        names = [f"{AUDIO}/{name}" for name in storage.snapshot(snapshot)]
        with zipfile.ZipFile(file, "w") as archive:
            archive.write(snapshot, DATABASE, zipfile.ZIP_DEFLATED)
            for name in filter(_MEMBER.fullmatch, names):
                archive.write(storage.folder / name, name)


def restore(path: Path, folder: Path) -> None:
    if (folder / DATABASE).exists():
        raise WorkspaceError(Message("workspace_exists", place=folder))
    with unpacked(path, DATABASE, folder) as files:
        open_database(files).close()  # refuses what is too new, or no workspace
        if (files / AUDIO).exists():
            (folder / AUDIO).mkdir(exist_ok=True)
            for audio in (files / AUDIO).iterdir():
                audio.replace(folder / AUDIO / audio.name)
        (files / DATABASE).replace(folder / DATABASE)  # last, as it is what makes a workspace


def write_clips(file: IO[bytes], clips: Iterable[tuple[Samples, str, Speaker | None]]) -> None:
    """Write a zip of audio and text, from which any later models can learn again."""
    rows = []
    with zipfile.ZipFile(file, "w") as archive:
        for number, (samples, text, who) in enumerate(clips, 1):
            name = f"{AUDIO}/{number:05}.flac"
            archive.writestr(name, flac(samples))
            traits = (who.name, who.accent or "", who.gender or "") if who else ("", "", "")
            rows.append((name, text, *traits))
        header = "path", "text", "speaker", "accent", "gender"
        archive.writestr(MANIFEST, table_bytes(header, rows))


@contextmanager
def unpacked(path: Path, needed: str, within: Path) -> Iterator[Path]:
    """Extract the files that Tingzhun itself writes, among which must be the `needed` one."""
    with unzipped(path, _MEMBER, within, WorkspaceError, mode=0o700) as (folder, _):
        if not (folder / needed).is_file():
            raise WorkspaceError(Message("wrong_archive", place=path, needed=needed))
        yield folder
