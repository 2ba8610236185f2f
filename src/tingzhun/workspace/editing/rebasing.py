"""Finding, in the utterances as they are now, the places that an author meant in what she saw."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel

from tingzhun.core.options import ChineseScript
from tingzhun.core.units import Seconds
from tingzhun.workspace.editing.cells import Cell
from tingzhun.workspace.editing.drafts import SAME_TIME, Draft
from tingzhun.workspace.editing.retyping import Change, has_token


@dataclass(frozen=True)
class Seen:
    """An utterance as an edit's author saw it. It may have been split or merged since."""

    recording: int
    utterance: int
    revision: int
    text: str
    start: Seconds = 0
    end: Seconds = 0  # both are 0 where they are not known
    # The id of each cell, with the length of its text. Without them, only the text is compared.
    cells: tuple[tuple[int, int], ...] = ()
    script: ChineseScript = "simplified"  # in which it was shown, and is typed

    @staticmethod
    def of(draft: "Draft | Seen") -> "Seen":
        if isinstance(draft, Seen):
            return draft
        cells = tuple((cell.id, len(cell.text)) for cell in draft.cells if cell.text)
        return Seen(
            draft.recording, draft.id, draft.revision, draft.text, draft.start, draft.end, cells
        )

    @property
    def ids(self) -> list[int]:
        """The id of the cell of each character."""
        return [number for number, length in self.cells for _ in range(length)]

    @property
    def writing_ids(self) -> set[int]:
        """The ids of the cells that showed more than a mark."""
        return {n for n, letter in zip(self.ids, self.text, strict=False) if has_token(letter)}

    def among(self, drafts: Sequence[Draft]) -> list[Draft]:
        """Choose, among drafts near its time, those that now hold it."""
        ids = set(self.ids)
        sharing = [each for each in drafts if any(cell.id in ids for cell in each.cells)]
        if sharing:
            channel, start, end = sharing[0].channel, sharing[0].start, sharing[-1].end
        else:
            named = [each for each in drafts if each.id == self.utterance]
            ending = [
                each for each in drafts if each.start + SAME_TIME < self.end <= each.end + SAME_TIME
            ]
            if not (likely := named or ending):
                return []
            best = max(likely, key=lambda each: Indel.normalized_similarity(each.text, self.text))
            channel, start = best.channel, self.start or best.start
            end = self.end
        return [
            each
            for each in drafts
            if each.channel == channel and start < each.end and each.start < end
        ]


class _Letter(NamedTuple):
    id: int | None
    character: str
    is_operators: bool = False


# From the surest to the weakest: what is left between the pairs of one is paired by the next.
_KEYS: tuple[Callable[[_Letter], Hashable], ...] = (
    lambda letter: (letter.id, letter.character),
    lambda letter: letter.id,
    lambda letter: letter.character,
)


class Pairing:
    """Pairs each character that was seen with the one that now stands in its place, if any.

    The present text is that of all the `drafts`, joined.
    """

    def __init__(self, seen: Seen, drafts: Sequence[Draft]) -> None:
        self.drafts, self._seen = drafts, seen
        ids: Sequence[int | None] = seen.ids or [None] * len(seen.text)
        self._old = [_Letter(*each) for each in zip(ids, seen.text, strict=True)]
        cells = [cell for draft in drafts for cell in draft.cells if cell.text]
        self._now = [letter for cell in cells for letter in _letters(cell)]
        known, edges = set(ids), [0, *accumulate(len(cell.text) for cell in cells)]
        end = seen.end or drafts[-1].end
        own = [
            place
            for place, cell in enumerate(cells)
            if cell.id in known or seen.start - SAME_TIME <= cell.column.moment <= end
        ]
        # The rest has been merged into it since.
        self.extent = range(edges[own[0]], edges[own[-1] + 1]) if own else range(0)
        self.has_more_before, self.has_more_after = (
            self.extent.start > 0,
            self.extent.stop < edges[-1],
        )
        self._pairs = dict(self._paired(range(len(self._old)), self.extent, _KEYS))

    def span(self, start: int, stop: int) -> tuple[int, int]:
        """Map a span of the seen text. What was inserted at its edges stays outside it."""
        if inside := [self._pairs[n] for n in range(start, stop) if n in self._pairs]:
            return inside[0], inside[-1] + 1
        before = (self._pairs[n] + 1 for n in reversed(range(start)) if n in self._pairs)
        place = next(before, self._pairs.get(start, self.extent.start))
        return place, place

    def has_changed(self, start: int, stop: int, *, counts_deletions: bool = True) -> bool:
        """Return whether a character of the span is gone, or an operator has put another there."""
        unchanged = {
            self._pairs[n]
            for n in range(start, stop)
            if n in self._pairs and self._now[self._pairs[n]].character == self._old[n].character
        }
        unseen = (self._now[n] for n in range(*self.span(start, stop)) if n not in unchanged)
        is_gone = counts_deletions and any(n not in self._pairs for n in range(start, stop))
        return is_gone or any(letter.is_operators for letter in unseen)

    def is_unseen(self, cell: Cell, change: Change) -> bool:
        """Return whether a cell, which stands where the change is, shows other text than it did."""
        if change.start == change.stop:
            return bool(cell.column.best)
        return self.has_changed(change.start, change.stop)

    def differences(self) -> list[Change]:
        """Return the changes that would bring the seen text back."""
        same = [
            (old, now)
            for old, now in sorted(self._pairs.items())
            if self._old[old].character == self._now[now].character
        ]
        ends = (-1, self.extent.start - 1), *same, (len(self._old), self.extent.stop)
        return [
            Change(now + 1, next_now, self._seen.text[old + 1 : next_old], None, self._seen.script)
            for (old, now), (next_old, next_now) in pairwise(ends)
            if (old + 1, now + 1) != (next_old, next_now)
        ]

    def by_draft(self, changes: Sequence[Change]) -> list[list[Change]]:
        """Divide changes of the present text among the drafts. Text goes where its span starts."""
        edges = [0, *accumulate(len(draft.text) for draft in self.drafts)]
        shares: list[list[Change]] = [[] for _ in self.drafts]
        for change in changes:
            reach = change.start + (change.stop > change.start)
            home = next(n for n, stop in enumerate(edges[1:]) if reach <= stop)
            for place, (first, stop) in enumerate(pairwise(edges)):
                start, end = max(change.start, first) - first, min(change.stop, stop) - first
                if place == home:
                    shares[place].append(change._replace(start=start, stop=end))
                elif start < end:
                    shares[place].append(Change(start, end, ""))
        return shares

    def _paired(
        self, old: range, now: range, keys: Sequence[Callable[[_Letter], Hashable]]
    ) -> Iterator[tuple[int, int]]:
        if not (keys and old and now):
            yield from zip(old, now, strict=False)
            return
        sides = [keys[0](self._old[n]) for n in old], [keys[0](self._now[n]) for n in now]
        first = second = 0
        for block in Indel.opcodes(*sides).as_matching_blocks():
            yield from self._paired(old[first : block.a], now[second : block.b], keys[1:])
            first, second = block.a + block.size, block.b + block.size
            yield from zip(old[block.a : first], now[block.b : second], strict=True)


def _letters(cell: Cell) -> Iterator[_Letter]:
    parts = (cell.lead, True), (cell.written, cell.is_fixed), (cell.mark, cell.is_mark_fixed)
    for text, is_operators in parts:
        yield from (_Letter(cell.id, character, is_operators) for character in text)
