"""Hunks: differences between two rows of cells, which still apply after other cells have changed.

An edit is stored as hunks, so that it can be undone alone. So is a suggestion, so that it outlasts
edits beside it.
"""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from rapidfuzz.distance import Indel

from tingzhun.workspace.editing.cells import Cell, Cells, new_id, pieces

Record = TypeVar("Record", bound=Any)

_RETOUCHED = ("column",), ("mark", "is_mark_fixed"), ("lead",), ("state", "was", "is_glued")


class Hunk(NamedTuple):
    old: Cells
    new: Cells
    left: int | None = None  # the ids of the cells on either side
    right: int | None = None

    def reversed(self) -> "Hunk":
        return self._replace(old=self.new, new=self.old)

    @property
    def is_retouch(self) -> bool:
        """Whether it keeps the same characters, and changes only marks, times or candidates."""
        return _identity(self.old) == _identity(self.new)


def hunks_between(old: Cells, new: Cells) -> tuple[Hunk, ...]:
    """Return the smallest hunks that turn `old` into exactly `new`."""
    hunks: list[Hunk] = []
    for hunk in _blocks(old, new, _identity):
        before, after = pieces(hunk.old), pieces(hunk.new)
        if [each[0].column.start for each in before] == [each[0].column.start for each in after]:
            hunks += map(Hunk, before, after)
        else:
            hunks.append(hunk)
    return tuple(h for h in hunks if h.old != h.new)


def suggested_hunks(old: Cells, new: Cells) -> tuple[Hunk, ...]:
    """Return a hunk for each run of text that differs."""
    before, after = (tuple(c for c in own if c.column.best or c.is_fixed) for own in (old, new))
    taken, hunks = {cell.id for cell in old}, []
    for hunk in _blocks(before, after, lambda piece: piece[0].written):
        if "".join(c.written for c in hunk.old) != "".join(c.written for c in hunk.new):
            others = taken - {cell.id for cell in hunk.old}
            cells = (replace(c, id=new_id()) if c.id in others else c for c in hunk.new)
            hunks.append(hunk._replace(new=tuple(cells)))
    return tuple(hunks)


def with_hunks(cells: Cells, hunks: Iterable[Hunk], *, is_strict: bool = False) -> Cells:
    """Apply each hunk, unless that would remove what an operator has fixed since it was made.

    With `is_strict`, one is also passed over if the machine has changed its characters.
    """
    row, hunks = _Row(cells), list(hunks)
    for hunk in sorted(hunks, key=lambda hunk: not hunk.is_retouch):
        if hunk.is_retouch:
            for old, new in zip(hunk.old, hunk.new, strict=True):
                row.retouch(old, new)
        elif not is_strict or row.has_untouched(hunk):
            row.swap(hunk)
    return _in_order(row.cells()) if hunks else cells


def carried(current: Record, old: Record, new: Record, groups: Iterable[Sequence[str]]) -> Record:
    """Change each group of fields from `old` to `new`, unless it has been changed since."""
    changes = {
        name: getattr(new, name)
        for group in groups
        if all(getattr(current, name) == getattr(old, name) for name in group)
        for name in group
    }
    return replace(current, **changes)


def _wording(cell: Cell) -> tuple[str, str, bool]:
    return cell.written, cell.column.best, cell.is_fixed


def _identity(cells: Cells) -> Hashable:
    return tuple((cell.id, *_wording(cell)) for cell in cells)


def _blocks(old: Cells, new: Cells, key: Callable[[Cells], Hashable]) -> Iterator[Hunk]:
    """Yield each piece that both rows have, and each run of differing pieces between those."""
    before, after = pieces(old), pieces(new)
    first = second = 0
    for block in Indel.opcodes([*map(key, before)], [*map(key, after)]).as_matching_blocks():
        if (first, second) != (block.a, block.b):
            yield Hunk(
                tuple(cell for piece in before[first : block.a] for cell in piece),
                tuple(cell for piece in after[second : block.b] for cell in piece),
                before[first - 1][-1].id if first else None,
                before[block.a][0].id if block.a < len(before) else None,
            )
        first, second = block.a + block.size, block.b + block.size
        yield from map(Hunk, before[block.a : first], after[block.b : second])


class _Row:
    """Cells that hunks are being applied to. Each keeps its place until all are done."""

    def __init__(self, cells: Cells) -> None:
        self._cells = list(cells)
        self._places = {cell.id: place for place, cell in enumerate(cells)}
        self._units = [len(own) > 1 and own for own in pieces(cells) for _ in own]
        self._removed: set[int] = set()
        self._added: dict[int, list[Cell]] = {}  # by the place that they stand before

    def cells(self) -> list[Cell]:
        result: list[Cell] = []
        for place, cell in enumerate([*self._cells, None]):
            result += self._added.get(place, ())
            if cell and place not in self._removed:
                result.append(cell)
        return result

    def has_untouched(self, hunk: Hunk) -> bool:
        ids = [cell.id for cell in hunk.old] or [hunk.left, hunk.right]  # type: ignore[list-item]
        if any(each is not None and each not in self._places for each in ids):
            return False
        if hunk.old:
            between = self._cells[self._places[ids[0]] : self._places[ids[-1]] + 1]
        else:
            first = 0 if hunk.left is None else self._places[hunk.left] + 1
            between = self._cells[first : None if hunk.right is None else self._places[hunk.right]]
        present = tuple(cell for cell in between if cell.column.best or cell.is_fixed)
        return _identity(present) == _identity(hunk.old)

    def retouch(self, old: Cell, new: Cell) -> None:
        place = self._places.get(old.id)
        if place is None:  # a search has moved its mark to another cell
            place = next((n for n in self._near(old) if self._cells[n].mark == old.mark), None)
        if place is not None:
            cell = self._cells[place]
            groups = _RETOUCHED if _wording(cell) == _wording(old) else _RETOUCHED[1:3]
            self._cells[place] = carried(cell, old, new, groups)

    def swap(self, hunk: Hunk) -> None:
        if (places := self._places_of(hunk)) is None:
            return
        new, first = list(hunk.new), places[0] if places else self._gap(hunk)
        for was in hunk.old:
            if was.id in self._places and self._cells[self._places[was.id]].mark != was.mark:
                self._keep_mark(self._cells[self._places[was.id]], was, new, first)
        self._removed.update(places)
        # What someone has inserted among the old cells stays among the new ones.
        inserted = [n for n in range(first, max(places, default=0)) if n not in places]
        for piece in pieces(tuple(new)):
            later = (n for n in inserted if piece[0].column.start < self._cells[n].column.start)
            place = next((n for n in later if self._cells[n].written), max([first, *places]))
            self._added.setdefault(place, []).extend(piece)

    def _places_of(self, hunk: Hunk) -> list[int] | None:
        """Return the places of the cells that a hunk replaces, or None if it must not."""
        cells, places = self._cells, set()
        for old in hunk.old:
            if old.id in self._places:
                now = [self._places[old.id]]
            else:
                now = self._near(old) if old.column.best else []
            is_anyones = old.is_fixed or any(cells[n].is_fixed for n in now)
            if is_anyones and _identity(tuple(cells[n] for n in now)) != _identity((old,)):
                return None
            places.update(now)
        if places:
            places.update(n for n in range(min(places), max(places)) if not cells[n].is_fixed)
        ids = {cells[n].id for n in places}
        cuts_a_unit = any(c.id not in ids for n in places for c in self._units[n] or ())
        is_there = any(c.id in self._places and c.id not in ids and c.is_fixed for c in hunk.new)
        return None if cuts_a_unit or is_there else sorted(places)

    def _near(self, old: Cell) -> list[int]:
        """Return the places of the characters that now stand at an old cell's time."""
        start, moment = old.column.start, old.column.moment
        return [
            place
            for place, cell in enumerate(self._cells)
            if (cell.column.best or cell.is_fixed)
            and (cell.column.start == start or cell.column.start <= moment < cell.column.end)
        ]

    def _gap(self, hunk: Hunk) -> int:
        """Return the place for cells that replace none."""
        if hunk.left is not None and hunk.left in self._places:
            place = self._places[hunk.left] + 1
        elif hunk.right is not None and hunk.right in self._places:
            place = self._places[hunk.right]
        else:
            start = hunk.new[0].column.start if hunk.new else 0
            place = bisect_left(self._cells, start, key=lambda cell: cell.column.start)
        while 0 < place < len(self._cells) and self._units[place] is self._units[place - 1]:
            if not self._units[place]:
                break
            place += 1
        return place

    def _keep_mark(self, cell: Cell, was: Cell, new: list[Cell], first: int) -> None:
        """Move a mark that was changed since, from a cell that goes to the one in its place."""
        spoken = [n for n, each in enumerate(new) if each.column.best]
        if spoken:
            row = new
            earlier = (n for n in spoken if new[n].column.start <= cell.column.moment)
            place: int | None = spoken[-1] if was.mark else max(earlier, default=spoken[0])
        else:
            row = self._cells
            place = next((n for n in reversed(range(first)) if row[n].column.best), None)
        if place is not None:
            mark = row[place].mark.removesuffix(was.mark) + cell.mark
            row[place] = replace(row[place], mark=mark, is_mark_fixed=True)


def _in_order(cells: list[Cell]) -> Cells:
    """Shorten characters that overlap, as restored ones may with those that were typed since."""
    last = None
    for index, cell in enumerate(cells):
        if not cell.column.best:
            continue
        if last is not None and cells[last].column.end > cell.column.start:
            before = cells[last].column
            start = max(cell.column.start, before.start)
            cells[last] = replace(cells[last], column=replace(before, end=start))
            column = replace(cell.column, start=start, end=max(cell.column.end, start))
            cells[index] = replace(cell, column=column)
        last = index
    return tuple(cells)
