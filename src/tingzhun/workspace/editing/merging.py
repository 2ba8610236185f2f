"""Turning a search's result into cells, and merging it with those that an operator has fixed."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from tingzhun.core.transcript import Candidate, Column, Mention, join_text
from tingzhun.core.units import Seconds
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.numerals import NUMERALS
from tingzhun.language.written_form import write_words
from tingzhun.search.result import SearchResult
from tingzhun.workspace.editing.drafts import Cell, Cells, units

Window = tuple[Seconds, Seconds]


def cells_of(found: SearchResult, lexicon: Lexicon) -> Cells:
    cells = [Cell(column, "", found.marks.get(n, "")) for n, column in enumerate(found.columns)]
    return spaced(_written(cells, lexicon, found.understanding.terms))


def picked(cells: Cells, index: int, text: str, lexicon: Lexicon) -> Cells:
    cell = cells[index]
    was = cell.was if cell.is_fixed else cell.column.best
    chosen = replace(cell, column=with_best(cell.column, text), state="picked", was=was)
    own = next((run for run in units(cells) if index in run), range(index, index + 1))
    if cell.written == cell.column.best and len(own) == 1 and not _is_numeral(text):
        middle: Sequence[Cell] = [replace(chosen, written=text)]
    else:  # a number is written anew, with any that it now runs into
        own = _numerals_around(cells, own, index)
        middle = _written([chosen if n == index else cells[n] for n in own], lexicon)
    return spaced((*cells[: own.start], *middle, *cells[own.stop :]), keeps_typed=True)


def with_best(column: Column, text: str) -> Column:
    """Put `text` first. The others keep their probabilities, so a slip can be picked back."""
    others = (candidate for candidate in column.candidates if candidate.text != text)
    return replace(column, candidates=(Candidate(text, 1.0), *others))


def merge_search(
    cells: Cells, heard: Cells, lexicon: Lexicon, windows: Sequence[Window] | None = None
) -> Cells:
    """Take from `heard` all that the operator has not fixed, or only what lies in the `windows`.

    Pieces of text are taken whole. So a number with a fixed cell in it stays as it is.
    """

    def is_open(own: Sequence[Cell]) -> bool:
        return not any(cell.is_fixed for cell in own) and (
            windows is None or any(a <= c.column.moment < b for c in own for a, b in windows)
        )

    runs = [
        (opened, [cell for piece in pieces for cell in piece])
        for opened, pieces in groupby(_pieces(cells), is_open)
    ]
    result: list[Cell] = []
    for place, (opened, old) in enumerate(runs):
        before = runs[place - 1][1][-1].column if place else None
        after = runs[place + 1][1][0].column if place + 1 < len(runs) else None
        result += _replaced(old, _between(heard, old, before, after, lexicon)) if opened else old
    return spaced(result, keeps_typed=True)


def spaced(cells: Sequence[Cell], *, keeps_typed: bool = False) -> Cells:
    """Move marks off empty cells, and space Latin words, numbers and English marks."""
    result = list(cells)
    last = None
    for index, cell in enumerate(cells):
        if not (cell.written or cell.column.best):
            if cell.mark and last is not None and not result[last].mark:
                result[last] = replace(result[last], mark=cell.mark)
            result[index] = replace(cell, mark="")
            continue
        if cell.written and last is not None:
            mark = result[last].mark
            before = next((each.written for each in result[last::-1] if each.written), "") + mark
            is_kept = keeps_typed and result[last].state in ("typed", "scripted")
            if not is_kept and join_text([before, cell.written]) != before + cell.written:
                result[last] = replace(result[last], mark=f"{mark} ")
        last = index
    return tuple(result)


def _pieces(cells: Cells) -> list[Cells]:
    inner = {index for run in units(cells) for index in run[1:]}
    starts = [index for index in range(len(cells)) if index not in inner]
    return [cells[a:b] for a, b in zip(starts, [*starts[1:], len(cells)], strict=False)]


def _between(
    heard: Cells, old: list[Cell], before: Column | None, after: Column | None, lexicon: Lexicon
) -> list[Cell]:
    start = min(before.end, old[0].column.moment) if before else -math.inf
    end = max(after.start, old[-1].column.moment + 1e-6) if after else math.inf
    places = [n for n, cell in enumerate(heard) if start <= cell.column.moment < end]
    # The search may place a fixed character a little outside its own time.
    for edge, fixed in ((0, before), (-1, after)):
        if (
            places
            and fixed
            and heard[places[edge]].column.best == fixed.best != old[edge].column.best
        ):
            del places[edge]
    new = [heard[place] for place in places]
    cuts_a_piece = any(
        not set(run) <= set(places) for run in units(heard) if set(run) & set(places)
    )
    new = _written(new, lexicon) if cuts_a_piece else new
    return [replace(cell, column=_within(cell.column, start, end)) for cell in new]


def _within(column: Column, start: Seconds, end: Seconds) -> Column:
    return replace(column, start=max(column.start, start), end=min(column.end, end))


def _replaced(old: list[Cell], new: list[Cell]) -> list[Cell]:
    """Return `new` with the punctuation of `old`, and with what differs marked as changed."""
    spoken = [cell for cell in old if cell.column.best]
    fresh = [index for index, cell in enumerate(new) if cell.column.best]
    marks = {}
    for cell in spoken:
        earlier = [n for n in fresh if new[n].column.start <= cell.column.moment]
        if cell.mark and fresh:
            marks[fresh[-1] if cell is spoken[-1] else max(earlier, default=fresh[0])] = cell.mark
    inner = {index for run in units(new) for index in run[:-1]}
    result = []
    for index, cell in enumerate(new):
        column = cell.column
        same = (c for c in spoken if c.column.best == column.best and c.column.start < column.end)
        known = next((c.state for c in same if column.start < c.column.end), None)
        mark = "" if index in inner else marks.get(index, "")
        state = known or ("changed" if column.best else "heard")
        result.append(replace(cell, mark=mark, state=state))
    return result if fresh else old


def _written(cells: Sequence[Cell], lexicon: Lexicon, terms: Sequence[Mention] = ()) -> list[Cell]:
    marks = {index: cell.mark for index, cell in enumerate(cells) if cell.mark}
    result = [replace(cell, written="", mark="") for cell in cells]
    names = {term.columns for term in terms}
    for word in write_words([cell.column for cell in cells], marks, lexicon, terms):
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


def _is_numeral(text: str) -> bool:
    return bool(text) and text in f"{NUMERALS}点"


def _numerals_around(cells: Cells, own: range, index: int) -> range:
    """Widen a run to the numerals around it and the next word, which may decide their form."""
    runs = [run for run in units(cells) if cells[run.start].state != "typed"]
    first, stop = min(own.start, index), max(own.stop, index + 1)
    for run in reversed(runs):
        if run.stop == first and _is_numeral(cells[run.stop - 1].column.best):
            first = run.start
    for run in runs:
        if run.start == stop and (stop == own.stop or _is_numeral(cells[stop - 1].column.best)):
            stop = run.stop
    return range(first, stop)
