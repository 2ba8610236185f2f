"""Patches: what an edit did to some drafts, in a form that applies to them as they are later."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from tingzhun.workspace.editing.cells import Cells, pieces, units
from tingzhun.workspace.editing.drafts import SAME_TIME, Draft
from tingzhun.workspace.editing.hunks import Hunk, carried, hunks_between, with_hunks

_SETTINGS = ("speaker", "alias"), ("topic",), ("is_confirmed",)


class Patch(NamedTuple):
    """One draft changed, split, added or removed, or two merged.

    The drafts are outlines with only a first cell, except for one that is added or removed.
    """

    before: tuple[Draft, ...]
    after: tuple[Draft, ...]
    hunks: tuple[Hunk, ...] = ()

    @staticmethod
    def between(before: Sequence[Draft], after: Sequence[Draft]) -> "Patch":
        if not (before and after):
            return Patch(tuple(before), tuple(after))
        hunks = hunks_between(_cells_of(before), _cells_of(after))
        return Patch(tuple(map(_outline, before)), tuple(map(_outline, after)), hunks)

    def reversed(self) -> "Patch":
        return Patch(self.after, self.before, tuple(hunk.reversed() for hunk in self.hunks))

    def applied(self, drafts: Sequence[Draft]) -> list[Draft]:
        """Apply it to the drafts that now have its time. What others did since stays."""
        drafts = _with_cells(drafts, with_hunks(_cells_of(drafts), self.hunks))
        match self.before, self.after:
            case (), added:
                return drafts or list(added)
            case (removed,), ():
                return [each for each in drafts if not _is_unedited(each, removed)]
            case (old,), (new,):
                return [_with_settings(each, old, new) for each in drafts]
            case (whole,), (first, second):
                return [part for each in drafts for part in _cut(each, whole, first, second)]
            case _:
                return _joined(drafts, *self.before, *self.after)


def _cells_of(drafts: Sequence[Draft]) -> Cells:
    return tuple(cell for draft in drafts for cell in draft.cells)


def _outline(draft: Draft) -> Draft:
    return replace(draft, cells=draft.cells[:1], suggested=(), conflicts=())


def _with_cells(drafts: Sequence[Draft], cells: Cells) -> list[Draft]:
    """Share out cells among drafts. Each goes where it was, or else where its time belongs."""
    homes = {cell.id: place for place, draft in enumerate(drafts) for cell in draft.cells}
    starts, own = [draft.start for draft in drafts[1:]], pieces(cells)
    places = (homes.get(p[0].id, bisect_right(starts, p[0].column.moment)) for p in own)
    shares: list[Cells] = [() for _ in drafts]
    for place, piece in zip(accumulate(places, max), own if drafts else (), strict=False):
        shares[place] += piece
    return [replace(draft, cells=share) for draft, share in zip(drafts, shares, strict=True)]


def _is_within(draft: Draft, other: Draft) -> bool:
    return other.start - SAME_TIME <= draft.start and draft.end <= other.end + SAME_TIME


def _is_unedited(draft: Draft, added: Draft) -> bool:
    def fixed(own: Draft) -> set[tuple[int, str]]:
        return {(cell.id, cell.text) for cell in own.cells if cell.is_fixed or cell.is_mark_fixed}

    is_alike = (draft.is_confirmed, draft.speaker) == (added.is_confirmed, added.speaker)
    return is_alike and _is_within(draft, added) and fixed(draft) <= fixed(added)


def _with_settings(draft: Draft, old: Draft, new: Draft) -> Draft:
    if old.cue_edits != new.cue_edits:
        kept = (
            each for each in draft.cue_edits if each in new.cue_edits or each not in old.cue_edits
        )
        added = (each for each in new.cue_edits if each not in old.cue_edits)
        own = (each for each in added if draft.start <= each.at < draft.end)
        draft = replace(draft, cue_edits=tuple(dict.fromkeys([*kept, *own])))
    return carried(draft, old, new, _SETTINGS) if _is_within(draft, old) else draft


def _cut(draft: Draft, whole: Draft, first: Draft, second: Draft) -> list[Draft]:
    """Split a draft where `second` began, if it runs across that."""
    if not draft.start + SAME_TIME / 2 < second.start < draft.end:
        return [draft]
    inner = {index for run in units(draft.cells) for index in run[1:]}
    starts = [(n, cell) for n, cell in enumerate(draft.cells) if n not in inner]
    places = [n for n, cell in starts if cell.id in {each.id for each in second.cells}]
    places += [n for n, cell in starts if cell.column.moment >= second.start]
    one, other = draft.cut([*places, len(draft.cells)][0], first.end, second.start)
    groups = *_SETTINGS, ("guess",), ("translation",)
    return [
        carried(one, whole, first, groups),
        replace(carried(other, whole, second, groups), id=second.id),
    ]


def _joined(drafts: list[Draft], first: Draft, second: Draft, whole: Draft) -> list[Draft]:
    """Merge the two drafts that meet where `second` began, unless that would lose a setting."""
    for place, (one, other) in enumerate(pairwise(drafts)):
        if abs(other.start - second.start) <= SAME_TIME:
            one = carried(one, first, whole, _SETTINGS)
            other = carried(other, second, whole, _SETTINGS)
            if all(getattr(one, n) == getattr(other, n) for group in _SETTINGS for n in group):
                merged = one.joined(other, one.cells + other.cells)
                return [*drafts[:place], merged, *drafts[place + 2 :]]
    return drafts
