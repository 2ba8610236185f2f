"""A whole workspace as one file, and a speaker as one."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from tingzhun.audio.excerpts import flac
from tingzhun.core.errors import WorkspaceError
from tingzhun.core.messages import Message
from tingzhun.core.units import Samples
from tingzhun.formats.tables.sheets import table_bytes
from tingzhun.runtime.scratch import scratch, sync_names
from tingzhun.runtime.unzipping import unzipped
from tingzhun.workspace.storage.folder import AUDIO, DATABASE, make_private, writing_out
from tingzhun.workspace.storage.speakers import Speaker
from tingzhun.workspace.storage.tables import Storage
from tingzhun.workspace.storage.upgrading import open_database

MANIFEST = "manifest.tsv"

_MEMBER = re.compile(rf"{re.escape(DATABASE)}|{re.escape(MANIFEST)}|{AUDIO}/\w+(\.\w+)?", re.ASCII)


def back_up(storage: Storage, path: Path) -> None:
    """Write a zip of all but the caches. Others may go on editing meanwhile."""
    with writing_out(storage.folder, path) as file, scratch(path.parent) as folder:
        folder.mkdir(0o700)
        names = storage.snapshot(folder / DATABASE)
        with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
            archive.write(folder / DATABASE, DATABASE, zipfile.ZIP_DEFLATED)
            for name in names:
                if _MEMBER.fullmatch(member := f"{AUDIO}/{name}"):
                    _add_audio(archive, storage.folder / member, member, names[name])


def _add_audio(archive: zipfile.ZipFile, audio: Path, member: str, is_trashed: bool) -> None:
    try:
        audio.open("rb").close()
    except OSError as error:
        if is_trashed and not audio.exists():  # the trash is being emptied, or was half emptied
            return
        message = Message("backup_lacks_audio", place=audio, cause=error.strerror)
        raise WorkspaceError(message) from error
    archive.write(audio, member)


def restore(path: Path, folder: Path) -> None:
    if (folder / DATABASE).exists():
        raise WorkspaceError(Message("workspace_exists", place=folder))
    with unpacked(path, DATABASE, folder) as files:
        open_database(files).close()  # refuses what is too new, or no workspace
        make_private(files)
        make_private(folder)
        for audio in (files / AUDIO).iterdir():
            audio.chmod(0o600)
            audio.replace(folder / AUDIO / audio.name)
        sync_names(folder / AUDIO)
        (files / DATABASE).replace(folder / DATABASE)  # last, as it is what makes a workspace
        sync_names(folder)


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
