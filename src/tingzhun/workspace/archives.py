"""A whole workspace as one file, and a speaker as one."""

import re
import shutil
import sqlite3
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO

from tingzhun.audio.excerpts import flac
from tingzhun.core.errors import WorkspaceError
from tingzhun.core.units import Samples
from tingzhun.formats.output_folder import writing_whole
from tingzhun.formats.tables import table_bytes
from tingzhun.workspace.database import DATABASE, Database
from tingzhun.workspace.recordings import AUDIO
from tingzhun.workspace.voices import Speaker

MANIFEST = "manifest.tsv"

_MEMBER = re.compile(rf"{re.escape(DATABASE)}|{re.escape(MANIFEST)}|{AUDIO}/\w+(\.\w+)?", re.ASCII)


def back_up(database: Database, path: Path) -> None:
    """Others may go on editing meanwhile. Caches are left out."""
    with writing_whole(path) as file, tempfile.TemporaryDirectory(dir=path.parent) as folder:
        snapshot = Path(folder, DATABASE)
        database.rows("VACUUM INTO ?", str(snapshot))
        with closing(sqlite3.connect(snapshot)) as copy:
            copy.execute("PRAGMA journal_mode = WAL")
            names = [f"{AUDIO}/{name}" for (name,) in copy.execute("SELECT audio FROM recordings")]
        with zipfile.ZipFile(file, "w") as archive:
            archive.write(snapshot, DATABASE, zipfile.ZIP_DEFLATED)
            for name in filter(_MEMBER.fullmatch, names):
                archive.write(database.folder / name, name)


def restore(path: Path, folder: Path) -> None:
    if (folder / DATABASE).exists():
        raise WorkspaceError(f"{folder}: a workspace is already there; name a new folder")
    with unpacked(path, DATABASE, folder) as files:
        Database(files).close()  # refuses what is too new, or no workspace
        if (files / AUDIO).exists():
            (folder / AUDIO).mkdir(exist_ok=True)
            for audio in (files / AUDIO).iterdir():
                audio.replace(folder / AUDIO / audio.name)
        (files / DATABASE).replace(folder / DATABASE)  # last, as it is what makes a workspace


def write_clips(file: IO[bytes], clips: Iterable[tuple[Samples, str, Speaker | None]]) -> None:
    """Audio and text, from which any later models can learn again."""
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
    """Only the names that Tingzhun itself writes come out."""
    try:
        within.mkdir(mode=0o700, parents=True, exist_ok=True)
        with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory(dir=within) as folder:
            members = [each for each in archive.infolist() if _MEMBER.fullmatch(each.filename)]
            if needed not in (member.filename for member in members):
                raise WorkspaceError(
                    f"{path}: not the right kind of archive, as it has no {needed}"
                )
            if sum(member.file_size for member in members) > shutil.disk_usage(within).free:
                raise WorkspaceError(f"{path}: too large for the free space in {within}")
            archive.extractall(folder, members)
            yield Path(folder)
    except zipfile.BadZipFile as error:
        raise WorkspaceError(f"{path}: damaged, or not a zip file ({error})") from error
    except OSError as error:
        raise WorkspaceError(f"{error.filename or path}: {error.strerror}") from error
