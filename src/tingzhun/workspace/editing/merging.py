"""Turning a search's result into cells, and merging it with those that an operator has fixed."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from tingzhun.core.transcript import Candidate, Column, Mention, join_text
from tingzhun.core.units import FRAME_SECONDS, Seconds
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.written_form import write_words
from tingzhun.search.result import SearchResult
from tingzhun.workspace.editing.cells import Cell, Cells, new_id, pieces, units

Window = tuple[Seconds, Seconds]

_MAX_CANDIDATES = 20  # of a column that is typed over again and again


def cells_of(found: SearchResult, lexicon: Lexicon) -> Cells:
    cells = [Cell(column, "", found.marks.get(n, "")) for n, column in enumerate(found.columns)]
    return spaced(rewritten(cells, lexicon, found.understanding.terms, found.in_digits))


def with_best(column: Column, text: str) -> Column:
    """Put `text` first. The others keep their probabilities, so a slip can be picked back."""
    others = (candidate for candidate in column.candidates if candidate.text != text)
    return replace(column, candidates=(Candidate(text, 1.0), *others)[:_MAX_CANDIDATES])


def merge_search(cells: Cells, heard: Cells, lexicon: Lexicon, windows: Sequence[Window]) -> Cells:
    """Take from `heard` all that lies in the `windows` and that the operator has not fixed.

    Pieces of text are taken whole. So a number with a fixed cell in it stays as it is.
    """
    starts, ends = np.reshape(windows, (-1, 2)).T

    def is_open(own: Sequence[Cell]) -> bool:
        moments = (cell.column.moment for cell in own)
        is_inside = any(((starts <= moment) & (moment < ends)).any() for moment in moments)
        return is_inside and not any(cell.is_fixed or cell.is_form_fixed for cell in own)

    runs = [
        (opened, [cell for piece in own for cell in piece])
        for opened, own in groupby(pieces(cells), is_open)
    ]
    result: list[Cell] = []
    for place, (opened, old) in enumerate(runs):
        before = runs[place - 1][1][-1].column if place else None
        after = runs[place + 1][1][0].column if place + 1 < len(runs) else None
        if opened:
            old = _replaced(old, _between(heard, old, before, after, lexicon), lexicon)
        result += old
    return spaced(result, keeps_typed=True)


def spaced(cells: Sequence[Cell], *, keeps_typed: bool = False) -> Cells:
    """Move marks off empty cells, and space Latin words, numbers and English marks."""
    result = list(cells)
    last, lead, written = None, "", ""
    for index, cell in enumerate(cells):
        if not (cell.written or cell.column.best):
            if cell.mark and last is not None and not result[last].mark:
                result[last] = replace(result[last], mark=cell.mark)
            elif cell.is_mark_fixed and last is not None:
                mark = result[last].mark.removesuffix(cell.mark) + cell.mark
                result[last] = replace(result[last], mark=mark, is_mark_fixed=True)
            if cell.mark or cell.lead:
                lead += cell.lead
                result[index] = replace(cell, mark="", lead="", is_mark_fixed=False)
            continue
        if lead:
            result[index], lead = replace(cell, lead=lead + cell.lead), ""
        if cell.written and last is not None:
            mark = result[last].mark
            before = written + mark
            is_kept = keeps_typed and result[last].is_mark_fixed
            if not is_kept and join_text([before, cell.written]) != before + cell.written:
                result[last] = replace(result[last], mark=f"{mark} ")
        last, written = index, cell.written or written
    return tuple(result)


def _between(
    heard: Cells, old: list[Cell], before: Column | None, after: Column | None, lexicon: Lexicon
) -> list[Cell]:
    start = min(before.end, old[0].column.moment) if before else -math.inf
    end = max(after.start, old[-1].column.moment + 1e-6) if after else math.inf
    last = old[-1].column  # which typing after it may have shortened
    places = [
        n
        for n, column in enumerate(cell.column for cell in heard)
        if start <= column.moment < end
        or (column.best == last.best != "" and abs(column.start - last.start) < FRAME_SECONDS / 2)
    ]
    # The search may place a fixed character a little outside its own time.
    for edge, fixed in ((0, before), (-1, after)):
        if (
            places
            and fixed
            and heard[places[edge]].column.best == fixed.best != old[edge].column.best
        ):
            del places[edge]
    new = [heard[place] for place in places]
    taken = set(places)
    cuts_a_piece = any(0 < len(taken.intersection(run)) < len(run) for run in units(heard))
    new = rewritten(new, lexicon) if cuts_a_piece else new
    return [clipped(cell, start, end) for cell in new]


def clipped(cell: Cell, start: Seconds, end: Seconds) -> Cell:
    column = cell.column
    start, end = max(column.start, start), min(column.end, end)
    return replace(cell, column=replace(column, start=start, end=end))


def _replaced(old: list[Cell], new: list[Cell], lexicon: Lexicon) -> list[Cell]:
    """Return `new` with the ids and punctuation of `old`, and with what differs marked changed."""
    fresh = [index for index, cell in enumerate(new) if cell.column.best]
    if not fresh:
        return old
    spoken, starts = (
        [cell for cell in old if cell.column.best],
        [new[n].column.start for n in fresh],
    )
    heirs = {c.id: fresh[max(bisect_right(starts, c.column.moment) - 1, 0)] for c in spoken}
    result = _with_ids(old, new, heirs)
    inner = {index for run in units(new) for index in run[:-1]}
    for cell in spoken:
        place = fresh[-1] if cell is spoken[-1] else heirs[cell.id]
        heir = result[place]
        if cell.is_mark_fixed:
            mark = (heir.mark if heir.is_mark_fixed else "") + cell.mark
            result[place] = replace(heir, mark=mark, is_mark_fixed=True)
        elif cell.mark and place not in inner and not heir.is_mark_fixed:
            result[place] = replace(heir, mark=cell.mark)
    result[fresh[0]] = replace(result[fresh[0]], lead="".join(cell.lead for cell in old))
    # A number or a term cannot run across the operator's mark.
    return [
        cell
        for piece in pieces(tuple(result))
        for cell in (rewritten(piece, lexicon) if any(c.mark for c in piece[:-1]) else piece)
    ]


def _with_ids(old: list[Cell], new: list[Cell], heirs: dict[int, int]) -> list[Cell]:
    """Give each new cell the id of the old one with its text and time, or else with its time."""
    by_text = defaultdict(list)
    for cell in old:
        by_text[cell.column.best].append(cell)
    result, unchanged = [], set()
    for cell in new:
        column, alike = cell.column, by_text[cell.column.best]
        same = next((c for c in alike if _overlap(c.column, column)), None)
        if same:
            alike.remove(same)
            unchanged.add(same.id)
        state = same.state if same else "changed" if column.best else "heard"
        result.append(replace(cell, mark="", state=state, id=same.id if same else new_id()))
    for number, place in heirs.items():
        if number not in unchanged and result[place].id not in unchanged:
            result[place] = replace(result[place], id=number)
    return result


def _overlap(one: Column, other: Column) -> bool:
    return one.start == other.start or (one.start < other.end and other.start < one.end)


def rewritten(
    cells: Sequence[Cell],
    lexicon: Lexicon,
    terms: Sequence[Mention] = (),
    in_digits: Container[int] = (),
) -> list[Cell]:
    """Write the cells' spoken form anew, with numbers in digits and terms as they are listed."""
    marks = {index: cell.mark for index, cell in enumerate(cells) if cell.mark}
    result = [replace(cell, written="", mark="") for cell in cells]
    names = {term.columns for term in terms}
    for word in write_words([cell.column for cell in cells], marks, lexicon, terms, in_digits):
        own = [n for n in range(*word.columns) if cells[n].column.best]
        text, spoken = (
            word.text.removesuffix(cells[own[-1]].mark),
            [cells[n].column.best for n in own],
        )
        for index, piece in zip(own, spoken if "".join(spoken) == text else [text], strict=False):
            is_glued = cells[index].is_glued or (word.columns in names and index != own[0])
            result[index] = replace(result[index], written=piece, is_glued=is_glued)
        result[own[-1]] = replace(result[own[-1]], mark=cells[own[-1]].mark)
    return result
