"""Switching numbers between digits and the characters that were said."""

from dataclasses import replace

from tingzhun.core.errors import WorkspaceError
from tingzhun.core.messages import Message
from tingzhun.core.options import Numbers
from tingzhun.language.numbers.values import NUMERALS, any_digits
from tingzhun.language.styles import NUMBER_WORD
from tingzhun.workspace.editing.cells import Cell, Cells, pieces
from tingzhun.workspace.editing.merging import spaced

_PARTS = {*NUMERALS, *"点分之负"}


def in_form(cells: Cells, numbers: Numbers) -> Cells:
    """Write the machine's numbers in a recording's form. They come in digits."""
    if numbers == "digits":
        return cells
    return tuple(
        _spoken(cell) if _is_in_digits(piece) and not _is_operators(piece) else cell
        for piece in pieces(cells)
        for cell in piece
    )


def switched(cells: Cells, index: int) -> Cells:
    """Write the number at a cell the other way, for good."""
    first = 0
    for piece in pieces(cells):
        if index < first + len(piece):
            break
        first += len(piece)
    if _is_in_digits(piece):
        own, new = range(first, first + len(piece)), list(map(_spoken, piece))
    else:
        own, digits = _number_around(cells, index)
        new = [replace(cells[n], written=digits * (n == own.start)) for n in own]
    fixed = (replace(cell, is_form_fixed=True) for cell in new)
    return spaced((*cells[: own.start], *fixed, *cells[own.stop :]), keeps_typed=True)


def _number_around(cells: Cells, index: int) -> tuple[range, str]:
    """Return the longest run of cells, through that one, that has digits; and those."""

    def may_be_part(place: int) -> bool:
        cell = cells[place]
        return cell.written == cell.column.best and (not cell.written or cell.written in _PARTS)

    first, stop = index, index + 1
    while first and may_be_part(first - 1) and not cells[first - 1].mark:
        first -= 1
    while stop < len(cells) and may_be_part(stop) and not cells[stop - 1].mark:
        stop += 1
    runs = [range(a, b) for a in range(first, index + 1) for b in range(index + 1, stop + 1)]
    for run in sorted(runs, key=len, reverse=True):
        own = [cells[n].written for n in run]
        if own[0] and own[-1] and (digits := any_digits("".join(own))):
            return run, digits
    raise WorkspaceError(Message("no_number_here"))


def _is_in_digits(piece: Cells) -> bool:
    return (
        bool(NUMBER_WORD.fullmatch(piece[0].written)) and piece[0].written != piece[0].column.best
    )


def _is_operators(piece: Cells) -> bool:
    return any(cell.is_form_fixed or cell.state in ("typed", "scripted") for cell in piece)


def _spoken(cell: Cell) -> Cell:
    return replace(cell, written=cell.column.best)
