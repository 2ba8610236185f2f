"""Manifests: tables that list recordings with what is said in them."""

from dataclasses import dataclass
from pathlib import Path

from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message
from tingzhun.formats.tables.sheets import read_table

_HEADERS = {name: [name] for name in "path text speaker gender accent terms type".split()}


@dataclass(frozen=True)
class Entry:
    path: Path
    text: str
    speaker: str = ""
    gender: str = ""
    accent: str = ""
    terms: tuple[str, ...] = ()  # the names in the text
    type: str = ""  # of question


def read_manifest(path: Path) -> list[Entry]:
    """Read a manifest's entries. Paths are relative to the manifest."""
    entries = []
    for row in read_table(path, _HEADERS, ("path", "text")):
        cells = dict(row.cells)
        if row.fault or not cells.get("path") or "text" not in cells:
            raise FormatError(row.problem(Message("bad_manifest_row")))
        recording = _beside(path, cells.pop("path"))
        terms = tuple(filter(None, cells.pop("terms", "").split("|")))
        entries.append(Entry(recording, terms=terms, **cells))
    if not any(entry.text for entry in entries):
        raise FormatError(Message("empty_manifest", place=path))
    return entries


def read_paths(path: Path) -> list[Path]:
    """Read the paths of a manifest that need have no texts."""
    rows = list(read_table(path, _HEADERS, ("path",)))
    for row in rows:
        if row.fault or not row.cells.get("path"):
            raise FormatError(row.problem(Message("missing_path")))
    return [_beside(path, row.cells["path"]) for row in rows]


def _beside(manifest: Path, cell: str) -> Path:
    return manifest.parent / cell.replace("\\", "/")
