"""Tables as people save them: delimited text or a workbook, with a header somewhere at the top."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from tingzhun.core.errors import FormatError, OutputError
from tingzhun.core.messages import Message
from tingzhun.formats.file_kinds import kind_of, parsing
from tingzhun.formats.files import File, decode_text, read_bytes, write_whole
from tingzhun.formats.office import rtf_text
from tingzhun.formats.tables.workbooks import read_workbook, workbook_bytes

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".et")

_NOT_WRITTEN = (".xls", ".et", ".ods", ".doc", ".docx", ".pptx", ".pdf", ".scel", ".qcel")
_SEPARATORS = "\t,;，；|"
_MAX_CELL_LINES = 50
_NOT_TEXT = re.compile(r"^```.*|[\x00\x1a]", re.MULTILINE)  # a Markdown fence; padding
_HEADER_REACH = 20  # rows that are not empty
# A spreadsheet would run such a cell, so it is written after an apostrophe, and read without.
_FORMULA = re.compile("^(?='*[-=+@])")
_GUARD = re.compile("^'(?='*[-=+@])")
_NOTE_IN_HEADER = re.compile(r"\(.*\)|[\s_*:-]")

# Each field, with the headers that stand for it, the most exact first.
Headers = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Sheet:
    place: str
    lines: list[str]  # a workbook's cells are joined by tabs

    def at(self, number: int) -> str:
        return f"{self.place}, line {number}" if self.place else f"line {number}"


@dataclass(frozen=True)
class Row:
    place: str  # file and line
    cells: dict[str, str]  # by field; one that the row is too short for is absent
    others: dict[str, str]  # the columns that no field claims, by header
    fault: str = ""

    def problem(self, otherwise: str) -> str:
        """Return its fault, or else that message, with its place."""
        return Message("cause", place=self.place, cause=self.fault or otherwise)


def read_sheets(path: File) -> list[Sheet]:
    kind = kind_of(data := read_bytes(path), path)
    if kind in ("docx", "pptx", "pdf"):
        raise FormatError(Message("document_as_table", place=path, kind=kind))
    if kind in ("xlsx", "xls"):
        with parsing(path, kind):
            return [
                Sheet(f"{path}, sheet {title}", ["\t".join(map(_cell_text, row)) for row in rows])
                for title, rows in read_workbook(data, kind)
                if any(map(any, rows))
            ]
    if kind == "rtf":
        with parsing(path, kind):
            text = rtf_text(data)
    else:
        text = decode_text(data, str(path))
    return [Sheet(str(path), re.split("\r\n|\r|\n", _NOT_TEXT.sub("", text)))]


def read_table(path: Path, headers: Headers, required: Sequence[str]) -> list[Row]:
    """Read the rows of every sheet that has the `required` fields."""
    tables = [find_table(sheet, headers, required) for sheet in read_sheets(path)]
    if not any(table is not None for table in tables):
        raise FormatError(Message("no_header", place=path, names=" and ".join(required)))
    return [row for table in tables for row in table or ()]


def find_table(sheet: Sheet, headers: Headers, required: Sequence[str]) -> Iterator[Row] | None:
    """Find the header, and return the rows under it.

    Rows above the header, repeats of it and empty rows are passed over.
    """
    found = []
    for index, separator, names in possible_headers(sheet):
        fields = _fields(names, headers)
        if set(required) <= set(fields):
            found.append((-len(fields), index, -len(names), separator, names, fields))
    if not found:
        return None
    _, index, _, separator, names, fields = min(found, key=lambda header: header[:3])
    return _rows(sheet, index, separator, names, fields)


def possible_headers(sheet: Sheet) -> Iterator[tuple[int, str, list[str]]]:
    """Yield the index of each of the first rows, with each separator and its cells."""
    filled = (index for index, line in enumerate(sheet.lines) if line.strip(_SEPARATORS + " "))
    for index in islice(filled, _HEADER_REACH):
        for separator in _SEPARATORS:
            yield index, separator, split_cells(sheet.lines[index], separator)


def has_columns_parted_by(sheet: Sheet, separators: str) -> bool:
    """Return whether most of its first rows have one of those separators."""
    rows = [line.strip() for line in islice(filter(str.strip, sheet.lines), _HEADER_REACH)]
    return any(sum(each in row for row in rows) > max(len(rows) / 2, 1) for each in separators)


def plain_header(name: str) -> str:
    return _NOTE_IN_HEADER.sub("", unicodedata.normalize("NFKC", name)).lower()


def split_cells(line: str, separator: str) -> list[str]:
    """Split one line. Lines are read apart so that a stray quotation mark swallows no rows."""
    try:
        cells = next(csv.reader([line], delimiter=separator, strict=True, skipinitialspace=True))
    except csv.Error:
        cells = line.split(separator)
    return [_GUARD.sub("", cell.strip()) for cell in cells]


def _fields(names: list[str], headers: Headers) -> dict[str, int]:
    plain = list(map(plain_header, names))
    return {
        field: places[0]
        for field, spellings in headers.items()
        if (places := [plain.index(name) for name in spellings if name in plain])
    }


def _rows(
    sheet: Sheet, header: int, separator: str, names: list[str], fields: dict[str, int]
) -> Iterator[Row]:
    stop = header + 1
    while (number := stop + 1) <= len(sheet.lines):
        cells, stop = _row_at(sheet.lines, stop, separator, len(names))
        if not any(cells) or cells == names:
            continue
        fault = ""
        if _is_open(cells):
            fault = Message("open_quote")
        elif any(cells[len(names) :]):
            fault = Message("too_many_cells", names=", ".join(names))
        known = {field: cells[place] for field, place in fields.items() if place < len(cells)}
        others = {
            name: cell
            for place, (name, cell) in enumerate(zip(names, cells, strict=False))
            if cell and place not in fields.values()
        }
        yield Row(sheet.at(number), known, others, fault)


def _row_at(lines: list[str], index: int, separator: str, width: int) -> tuple[list[str], int]:
    """Return a row's cells, and the index of the next row.

    A quoted cell may go on over lines, but not over any that is a whole row itself.
    """
    cells = split_cells(lines[index], separator)
    stops = range(index + 2, min(index + _MAX_CELL_LINES, len(lines)) + 1)
    for stop in stops if _is_open(cells) else ():
        joined = split_cells("、".join(lines[index:stop]), separator)
        is_row = len(split_cells(lines[stop - 1], separator)) >= width
        if not _is_open(joined) and len(joined) == width and not (is_row and len(cells) > 1):
            return joined, stop
        if is_row:
            break
    return cells, index + 1


def _is_open(cells: list[str]) -> bool:
    return any(cell.startswith('"') and cell.count('"') == 1 for cell in cells)


def _cell_text(text: str, separator: str = "\t") -> str:
    text = re.sub(r"[\r\n\t]+", "、", text.strip())
    return '"' + text.replace('"', '""') + '"' if '"' in text or separator in text else text


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Write a workbook, CSV or tab-separated text, as the file's name asks."""
    suffix = path.suffix.lower()
    if suffix in _NOT_WRITTEN:
        raise OutputError(Message("bad_table_suffix", place=path))
    if suffix == ".xlsx":  # its cells are typed as text, so only an apostrophe needs its guard
        guarded = ([_guarded(c) if c.startswith("'") else c for c in row] for row in rows)
        write_whole(path, workbook_bytes([header, *guarded]))
    else:
        write_whole(path, table_bytes(header, rows, "," if suffix == ".csv" else "\t"))


def table_bytes(
    header: Sequence[str], rows: Iterable[Sequence[str]], separator: str = "\t"
) -> bytes:
    """Write delimited text, with the byte order mark by which Excel knows UTF-8."""
    lines = (
        separator.join(_cell_text(_guarded(cell), separator) for cell in row) + "\n"
        for row in (header, *rows)
    )
    return "".join(lines).encode("utf-8-sig")


def _guarded(cell: str) -> str:
    return _FORMULA.sub("'", cell)
