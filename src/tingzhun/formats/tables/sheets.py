"""Tables as people save them: delimited text or a workbook, with a header somewhere at the top."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message
from tingzhun.formats.files import read_bytes, read_text, write_whole

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
MAX_UNPACKED_BYTES = 300_000_000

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
        return f"{self.place}, line {number}"


@dataclass(frozen=True)
class Row:
    place: str  # file and line
    cells: dict[str, str]  # by field; one that the row is too short for is absent
    others: dict[str, str]  # the columns that no field claims, by header
    fault: str = ""

    def problem(self, otherwise: str) -> str:
        """Return its fault, or else that message, with its place."""
        return Message("cause", place=self.place, cause=self.fault or otherwise)


def read_sheets(path: Path) -> list[Sheet]:
    if path.suffix.lower() == ".xls":
        raise FormatError(Message("old_workbook", place=path))
    if path.suffix.lower() != ".xlsx":
        return [Sheet(str(path), re.split("\r\n|\r|\n", _NOT_TEXT.sub("", read_text(path))))]
    from openpyxl import load_workbook

    file = open_archive(path)
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book = load_workbook(file, read_only=True, data_only=True)
            sheets = []
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs state them wrongly
                rows = sheet.iter_rows(values_only=True)
                lines = ["\t".join(map(_cell_text, row)) for row in rows]
                if sheet.sheet_state == "visible" and any(map(str.strip, lines)):
                    sheets.append(Sheet(f"{path}, sheet {sheet.title}", lines))
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise FormatError(Message("bad_workbook", place=path, cause=error)) from error
    return sheets


def open_archive(path: Path) -> io.BytesIO:
    """Read an Office file, once its unpacked size is known to be within the limit."""
    file = io.BytesIO(read_bytes(path))
    try:
        size = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
    except zipfile.BadZipFile as error:
        raise FormatError(Message("not_office_file", place=path, suffix=path.suffix)) from error
    if size > MAX_UNPACKED_BYTES:
        raise FormatError(
            Message("unpacks_too_large", place=path, maximum=MAX_UNPACKED_BYTES // 10**6)
        )
    return file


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
    filled = [index for index, line in enumerate(sheet.lines) if line.strip(_SEPARATORS + " ")]
    found = []
    for index in filled[:_HEADER_REACH]:
        for separator in _SEPARATORS:
            names = split_cells(sheet.lines[index], separator)
            fields = _fields(names, headers)
            if set(required) <= set(fields):
                found.append((-len(fields), index, -len(names), separator, names, fields))
    if not found:
        return None
    _, index, _, separator, names, fields = min(found, key=lambda header: header[:3])
    return _rows(sheet, index, separator, names, fields)


def split_cells(line: str, separator: str) -> list[str]:
    """Split one line. Lines are read apart so that a stray quotation mark swallows no rows."""
    try:
        cells = next(csv.reader([line], delimiter=separator, strict=True, skipinitialspace=True))
    except csv.Error:
        cells = line.split(separator)
    return [_GUARD.sub("", cell.strip()) for cell in cells]


def _fields(names: list[str], headers: Headers) -> dict[str, int]:
    plain = [_NOTE_IN_HEADER.sub("", unicodedata.normalize("NFKC", n)).lower() for n in names]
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


def _cell_text(value: object) -> str:
    text = "" if value is None else re.sub(r"[\r\n\t]+", "、", str(value).strip())
    return '"' + text.replace('"', '""') + '"' if '"' in text else text


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    write_whole(path, table_bytes(header, rows))


def table_bytes(header: Sequence[str], rows: Iterable[Sequence[str]]) -> bytes:
    """Write tab-separated text, with the byte order mark by which Excel knows UTF-8."""
    guarded = ([_FORMULA.sub("'", cell) for cell in row] for row in (header, *rows))
    lines = ("\t".join(map(_cell_text, row)) + "\n" for row in guarded)
    return "".join(lines).encode("utf-8-sig")
