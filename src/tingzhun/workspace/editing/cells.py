"""Cells: an utterance's columns, each with its share of the written text and a lasting id."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from tingzhun.core.transcript import Column

ID_BITS = 40  # few enough for a JavaScript number, which a page uses to name what it types

# "changed" is the machine's, like "heard", but altered since the operator could first see it.
CellState = Literal["heard", "changed", "picked", "typed", "scripted"]


def new_id() -> int:
    return secrets.randbits(ID_BITS)


@dataclass(frozen=True, slots=True)
class Cell:
    """A column and its text. The operator can own its character and its mark separately."""

    column: Column
    written: str  # "" if it is empty, or if the cell before it writes both (a number)
    mark: str = ""  # punctuation and spaces after it
    state: CellState = "heard"
    was: str | None = None  # the machine's text in its place, if the operator has replaced it
    is_glued: bool = False  # to the cell before it, in one term
    is_mark_fixed: bool = False
    lead: str = ""  # signs that the operator typed before it, at the start of the text
    # It outlasts searches, picks, splits and merges. Typing makes new cells.
    id: int = field(default_factory=new_id)
    traditional: str = ""  # its character as she typed it while she was shown traditional text
    is_form_fixed: bool = False  # she has chosen whether its number is in digits

    @property
    def is_fixed(self) -> bool:
        return self.state in ("picked", "typed", "scripted")

    @property
    def text(self) -> str:
        return self.lead + self.written + self.mark

    @property
    def machines_text(self) -> str:
        """The spoken form that the machine gave for its place."""
        return self.column.best if self.was is None else self.was


Cells = tuple[Cell, ...]


def text_of(cells: Sequence[Cell]) -> str:
    return "".join(cell.text for cell in cells)


def units(cells: Sequence[Cell]) -> list[range]:
    """Return the runs of cells that write one piece of text each. Empty cells are in none."""
    found: list[range] = []
    for index, cell in enumerate(cells):
        if cell.written:
            found.append(range(index, index + 1))
        elif cell.column.best and found:
            found[-1] = range(found[-1].start, index + 1)
    return found


def pieces(cells: Cells) -> list[Cells]:
    """Divide cells into their units, and the single empty cells between those."""
    inner = {index for run in units(cells) for index in run[1:]}
    starts = [index for index in range(len(cells)) if index not in inner]
    return [cells[a:b] for a, b in zip(starts, [*starts[1:], len(cells)], strict=False)]
