"""Manifests: tables that list recordings with what is said in them."""

import csv
from dataclasses import dataclass
from pathlib import Path

from tingzhun.core.errors import FormatError
from tingzhun.formats.text_files import read_text

_REQUIRED = {"path", "text"}
_SEPARATORS = "\t,;"


@dataclass(frozen=True)
class Entry:
    path: Path
    text: str


def read_manifest(path: Path) -> list[Entry]:
    """Rows above the header and empty rows are passed over. Paths are relative to the manifest."""
    lines = read_text(path).splitlines()
    header_index, separator, names = _find_header(path, lines)
    entries = []
    for number, line in enumerate(lines[header_index + 1 :], header_index + 2):
        cells = _cells(line, separator)
        if not any(cells):
            continue
        if any(cell.startswith('"') and cell.count('"') == 1 for cell in cells):
            raise FormatError(f"{path}, line {number}: a quoted cell does not end on its line")
        row = dict(zip(names, cells, strict=False))
        if not row.get("path") or "text" not in row or any(cells[len(names) :]):
            raise FormatError(f"{path}, line {number}: expected the columns {', '.join(names)}")
        recording = path.parent / row["path"].replace("\\", "/")
        entries.append(Entry(recording, row["text"]))
    if not any(entry.text for entry in entries):
        raise FormatError(f"{path}: the manifest lists no recordings with a text")
    return entries


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    for index, line in enumerate(lines):
        for separator in _SEPARATORS:
            names = [name.lower() for name in _cells(line, separator)]
            if set(names) >= _REQUIRED:
                return index, separator, names
    raise FormatError(f"{path}: no header row with the columns path and text")


def _cells(line: str, separator: str) -> list[str]:
    """A line at a time, so that a stray quotation mark cannot swallow the rows after it."""
    try:
        cells = next(csv.reader([line], delimiter=separator, strict=True), [])
    except csv.Error:
        cells = line.split(separator)
    return [cell.strip() for cell in cells]
