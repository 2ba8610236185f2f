"""Excel's workbooks, as rows of text."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from typing import Any

from tingzhun.formats.file_kinds import Kind
from tingzhun.formats.files import xml_text

Rows = list[list[str]]


def read_workbook(data: bytes, kind: Kind) -> list[tuple[str, Rows]]:
    """Return the title and the rows of each sheet that is not hidden."""
    with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
        return [
            (title, [list(map(_text, row)) for row in rows])
            for title, rows in (_xls_sheets if kind == "xls" else _xlsx_sheets)(data)
        ]


def workbook_bytes(rows: Iterable[Sequence[str]]) -> bytes:
    """Write an xlsx file in which every cell is text, even one that looks like a formula."""
    from openpyxl import Workbook

    book, file = Workbook(), io.BytesIO()
    for number, row in enumerate(rows, 1):
        for place, text in enumerate(row, 1):
            if text:
                book.active.cell(number, place, xml_text(text)).data_type = "s"
    book.save(file)
    return file.getvalue()


def _xlsx_sheets(data: bytes) -> Iterator[tuple[str, Iterable[Sequence[object]]]]:
    from openpyxl import load_workbook

    def value(cell: Any) -> object:
        is_share = isinstance(cell.value, float | int) and "%" in cell.number_format
        return f"{100 * cell.value:g}%" if is_share else cell.value

    for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # some programs state them wrongly
        if sheet.sheet_state == "visible":
            yield sheet.title, (list(map(value, row)) for row in sheet.iter_rows())


def _xls_sheets(data: bytes) -> Iterator[tuple[str, Iterable[Sequence[object]]]]:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), ragged_rows=True)

    def value(cell: xlrd.sheet.Cell) -> object:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        return None if cell.ctype == xlrd.XL_CELL_ERROR else cell.value

    for sheet in book.sheets():
        if not sheet.visibility:  # which is 0 for a visible one
            yield sheet.name, (list(map(value, row)) for row in sheet.get_rows())


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime | time):  # without the zeros that no cell shows
        return re.sub(r" 00:00$|^1899-12-3\d ", "", str(value).removesuffix(":00"))
    return "" if value is None else str(value).strip()
