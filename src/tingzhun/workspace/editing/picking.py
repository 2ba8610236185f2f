"""Changing single columns, also inside a number, which is then written anew."""

from collections.abc import Container
from dataclasses import replace

from tingzhun.core.units import Seconds
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.numbers.values import NUMERALS
from tingzhun.workspace.editing.cells import Cells, pieces, units
from tingzhun.workspace.editing.merging import rewritten, spaced, with_best

_CONTEXT = 4  # cells after a number, which may decide its form


def picked(cells: Cells, index: int, text: str, lexicon: Lexicon) -> Cells:
    cell = cells[index]
    own = next((run for run in units(cells) if index in run), range(index, index + 1))
    chosen = replace(
        cell,
        column=with_best(cell.column, text),
        written=cell.written if text else "",
        state="picked",
        was=cell.machines_text,
    )
    if cell.written == cell.column.best and len(own) == 1 and not _is_numeral(text):
        cells = (*cells[:index], replace(chosen, written=text), *cells[index + 1 :])
        return spaced(cells, keeps_typed=True)
    own = _with_numerals_around(cells, own)
    cells = spaced((*cells[:index], chosen, *cells[index + 1 :]), keeps_typed=True)
    return _written_anew(cells, own, lexicon)


def offers(cells: Cells, text: str, cell_id: int | None, time: Seconds) -> int | None:
    """Return the index of the cell with that id, or else at that time, if it offers `text`."""
    fitting = [
        (cell.id != cell_id, abs(cell.column.start + cell.column.end - 2 * time), index)
        for index, cell in enumerate(cells)
        if cell.id == cell_id or cell.column.start <= time <= cell.column.end
    ]
    index = min(fitting)[-1] if fitting else None
    is_offered = index is not None and any(c.text == text for c in cells[index].column.candidates)
    return index if is_offered else None


def spelled_out(cells: Cells, shown: Container[int], touched: Container[int]) -> Cells:
    """Write as it is said each `touched` number that an author was `shown` column by column."""
    return tuple(
        replace(cell, written=cell.column.best)
        if any(each.id in shown for each in piece[1:]) and any(each.id in touched for each in piece)
        else cell
        for piece in pieces(cells)
        for cell in piece
    )


def respelled(cells: Cells, before: Cells, lexicon: Lexicon) -> Cells:
    """Write again each number of `before` that was spelled out, and typed over only in part."""
    written = {cell.id: cell.written for cell in cells}
    for piece in pieces(before):
        if len(piece) > 1 and any(written.get(c.id) not in (None, "", c.written) for c in piece):
            start, end = piece[0].column.start, piece[-1].column.end
            ids = {cell.id for cell in piece}
            own = [n for n, c in enumerate(cells) if c.id in ids or start <= c.column.moment < end]
            span = _with_numerals_around(cells, range(own[0], own[-1] + 1))
            cells = _written_anew(cells, span, lexicon)
    return cells


def _written_anew(cells: Cells, own: range, lexicon: Lexicon) -> Cells:
    context = cells[own.start : own.stop + _CONTEXT]
    middle = rewritten(context, lexicon)
    if any(run.start < len(own) < run.stop for run in units(middle)):
        middle = rewritten(context[: len(own)], lexicon)
    return spaced((*cells[: own.start], *middle[: len(own)], *cells[own.stop :]), keeps_typed=True)


def _is_numeral(text: str) -> bool:
    return bool(text) and text in f"{NUMERALS}点"


def _with_numerals_around(cells: Cells, own: range) -> range:
    """Widen a run to the machine's numerals on each side, which its number may now run into."""
    runs = [run for run in units(cells) if cells[run.start].state != "typed"]
    first, stop = own.start, own.stop
    for run in reversed(runs):
        if run.stop == first and _is_numeral(cells[run.stop - 1].column.best):
            first = run.start
    for run in runs:
        if run.start == stop and _is_numeral(cells[stop].column.best):
            stop = run.stop
    return range(first, stop)
