"""Changing an utterance's text. The operator owns all that she types, and nothing else."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from tingzhun.core.options import ChineseScript
from tingzhun.language.tokens import TOKEN, is_han, is_traditional, to_script
from tingzhun.workspace.editing.cells import Cell, Cells, new_id, units
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.editing.placing import Aligner, Placer, TypedToken

_WIDE = re.compile("[０-９Ａ-Ｚａ-ｚ％]")


class Change(NamedTuple):
    """Text that is typed in place of a span."""

    start: int
    stop: int
    text: str
    first_id: int | None = None  # a new cell's id is this plus its offset in `text`
    script: ChineseScript = "simplified"  # in which the text was shown


class _Letter(NamedTuple):
    character: str
    origin: int | None  # its place in the old text, unless it is typed
    id: int | None = None  # for a cell that starts at it
    traditional: str = ""


class _Kept(NamedTuple):
    """A unit whose written text has not been touched."""

    cells: range
    letters: range  # in the new text


def retyped(draft: Draft, changes: Sequence[Change], align: Aligner) -> Cells:
    """Return its cells after the changes, which are in order. Spaces are tidied.

    A text that is left with only punctuation becomes empty.
    """
    cells, letters = draft.cells, _changed(draft.text, changes)
    text = "".join(letter.character for letter in letters)
    matches = {match.start(): match for match in _tokens(text)}
    kept = list(_untouched(cells, letters, list(matches.values())))
    inside = {place for each in kept for place in each.letters}
    spans = [range(*match.span()) for start, match in matches.items() if start not in inside]
    starts = sorted(span.start for span in (*spans, *(each.letters for each in kept)))
    following = dict(zip(starts, [*starts[1:], len(text)], strict=False))
    typed = {
        span.start: TypedToken(
            to_script(matches[span.start][0], "simplified"),
            text[span.start : span.stop],
            text[span.stop : following[span.start]],
            letters[span.start].id or new_id(),
            letters[span.start].traditional,
        )
        for span in spans
    }
    placer, by_start = Placer(draft, align), {each.letters.start: each for each in kept}
    waiting: list[TypedToken] = []
    for start in starts:
        if unit := by_start.get(start):
            own = list(cells[unit.cells.start : unit.cells.stop])
            own[0] = replace(own[0], lead="") if own[0].lead else own[0]
            own[-1] = _marked(own[-1], letters[unit.letters.stop : following[start]])
            placer.keep(waiting, unit.cells, own)
            waiting = []
        else:
            waiting.append(typed[start])
    return _led(placer.finish(waiting), text[: starts[0]] if starts else "")


def retyped_whole(draft: Draft, text: str, align: Aligner) -> Cells:
    return retyped(draft, [Change(0, len(draft.text), text)], align)


def has_token(text: str) -> bool:
    return bool(_tokens(text))


def _tokens(text: str) -> list[re.Match[str]]:
    return list(TOKEN.finditer(_WIDE.sub(lambda c: unicodedata.normalize("NFKC", c[0]), text)))


def _changed(text: str, changes: Sequence[Change]) -> list[_Letter]:
    letters = [_Letter(character, place) for place, character in enumerate(text)]
    for change in reversed(changes):
        letters[change.start : change.stop] = _typed(change)
    tidy: list[_Letter] = []
    for letter in letters:
        if letter.character != " " or (tidy and tidy[-1].character != " "):
            tidy.append(letter)
    return tidy[:-1] if tidy and tidy[-1].character == " " else tidy


def _typed(change: Change) -> Iterator[_Letter]:
    """Traditional text is stored in simplified characters, with her own beside them."""
    is_converted = change.script == "traditional"
    stored = to_script(change.text, "simplified") if is_converted else change.text
    for offset, (character, typed) in enumerate(zip(stored, change.text, strict=True)):
        exact = typed if is_converted and is_han(typed) and is_traditional(typed) else ""
        number = change.first_id and change.first_id + offset
        yield _Letter(" " if character.isspace() else character, None, number, exact)


def _untouched(
    cells: Cells, letters: list[_Letter], tokens: list[re.Match[str]]
) -> Iterator[_Kept]:
    """Yield the units that are still there whole, and that no new word or number runs into."""
    places = {letter.origin: place for place, letter in enumerate(letters)}
    within_a_token = {place for each in tokens for place in range(each.start() + 1, each.end())}
    runs, offset = {run.start: run for run in units(cells)}, 0
    for index, cell in enumerate(cells):
        first = offset + len(cell.lead)
        offset += len(cell.text)
        if cell.written and first in places:
            own = range(places[first], places[first] + len(cell.written))
            is_whole = all(places.get(first + n) == place for n, place in enumerate(own))
            if is_whole and not within_a_token & {own.start, own.stop}:
                yield _Kept(runs[index], own)


def _marked(cell: Cell, signs: list[_Letter]) -> Cell:
    mark = "".join(letter.character for letter in signs)
    is_untouched = mark == cell.mark and all(letter.origin is not None for letter in signs)
    return cell if is_untouched else replace(cell, mark=mark, is_mark_fixed=True)


def _led(cells: list[Cell], lead: str) -> Cells:
    if lead:
        first = next(index for index, cell in enumerate(cells) if cell.written)
        cells[first] = replace(cells[first], lead=lead)
    return tuple(cells)
