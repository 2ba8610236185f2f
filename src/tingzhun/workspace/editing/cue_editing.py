"""A subtitler's decisions. The cues of an utterance stay as they are once she has touched one."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from tingzhun.core.errors import WorkspaceError
from tingzhun.core.messages import Message
from tingzhun.core.transcript import CueEdit
from tingzhun.core.units import Seconds
from tingzhun.formats.transcripts.cues import MIN_CUE_SECONDS, Cue
from tingzhun.workspace.editing.cells import units
from tingzhun.workspace.editing.drafts import SAME_TIME, Draft

CueChange = Literal["break", "join", "toggle", "start", "end"]


@dataclass
class _Piece:
    """A cue, as a run of its draft's pieces of text."""

    draft: Draft
    said: list[tuple[Seconds, Seconds, Seconds]]  # each one's start, moment and end
    set_start: Seconds | None = None
    set_end: Seconds | None = None

    @property
    def start(self) -> Seconds:
        return self.said[0][0] if self.set_start is None else self.set_start

    @property
    def end(self) -> Seconds:
        return self.said[-1][2] if self.set_end is None else self.set_end


class CueRow:
    """The cues of some drafts that follow each other, between two times that none may pass."""

    def __init__(
        self,
        drafts: Sequence[Draft],
        layout: Callable[[Draft], Sequence[Cue]],
        limits: tuple[Seconds, Seconds],
    ) -> None:
        self._pieces = [piece for draft in drafts for piece in _pieces(draft, layout(draft))]
        self._limits, self._touched = limits, dict[int, Draft]()

    def change(self, draft: Draft, kind: CueChange, at: Seconds, to: Seconds) -> None:
        """Break or join before the character at that time, or move that edge of its cue."""
        own = [
            (max(start - at, at - end), index, place)
            for index, piece in enumerate(self._pieces)
            for place, (start, _, end) in enumerate(piece.said)
            if piece.draft is draft
        ]
        if not own:
            raise WorkspaceError(Message("no_text_for_cues", utterance=draft.id))
        _, index, place = min(own)
        self._touched[draft.id] = draft
        if kind == "end":
            self._break(index, place + 1)
            self._move_end(index, to)
        elif kind == "start":
            self._move_start(index + self._break(index, place), to)
        elif kind != "break" and place == 0:
            self._join(index)
        elif kind != "join":
            self._break(index, place)

    def changed(self) -> Iterator[tuple[Draft, Draft]]:
        """Yield each draft that has been touched, as it was and as it is."""
        for draft in self._touched.values():
            own = (piece for piece in self._pieces if piece.draft is draft)
            yield draft, replace(draft, cue_edits=tuple(e for each in own for e in _edits(each)))

    def _break(self, index: int, place: int) -> bool:
        """Divide a cue, and move the new edge if a part would be too brief. Return if it did."""
        piece = self._pieces[index]
        if not 0 < place < len(piece.said):
            return False
        first = _Piece(piece.draft, piece.said[:place], set_start=piece.set_start)
        second = _Piece(piece.draft, piece.said[place:], set_end=piece.set_end)
        room = self._next_start(index) if piece.set_end is None else piece.end
        earliest, latest = piece.start + MIN_CUE_SECONDS, room - MIN_CUE_SECONDS
        if earliest > latest:
            raise WorkspaceError(Message("cue_too_brief"))
        if not earliest <= second.start <= latest:
            first.set_end = second.set_start = min(max(second.start, earliest), latest)
        self._pieces[index : index + 1] = first, second
        return True

    def _join(self, index: int) -> None:
        first, second = self._pieces[index - 1], self._pieces[index]
        if index == 0 or first.draft is not second.draft:
            raise WorkspaceError(Message("merge_first"))
        joined = _Piece(first.draft, first.said + second.said, first.set_start, second.set_end)
        self._pieces[index - 1 : index + 1] = [joined]

    def _move_start(self, index: int, to: Seconds) -> None:
        piece, other = self._pieces[index], self._pieces[index - 1] if index else None
        earliest = min(other.start + MIN_CUE_SECONDS, piece.start) if other else self._limits[0]
        piece.set_start = max(min(to, piece.end - MIN_CUE_SECONDS), earliest)
        if other and other.end > piece.start:
            other.set_end, self._touched[other.draft.id] = piece.start, other.draft

    def _move_end(self, index: int, to: Seconds) -> None:
        piece, other = self._pieces[index], next(iter(self._pieces[index + 1 :]), None)
        latest = max(other.end - MIN_CUE_SECONDS, other.start) if other else self._limits[1]
        piece.set_end = min(max(to, piece.start + MIN_CUE_SECONDS), latest)
        if other and other.start < piece.end:
            other.set_start, self._touched[other.draft.id] = piece.end, other.draft

    def _next_start(self, index: int) -> Seconds:
        return next((each.start for each in self._pieces[index + 1 :]), self._limits[1])


def _pieces(draft: Draft, cues: Sequence[Cue]) -> Iterator[_Piece]:
    columns = [(draft.cells[r.start].column, draft.cells[r[-1]].column) for r in units(draft.cells)]
    said = [(first.start, first.moment, last.end) for first, last in columns]
    starts = [start for start, _, _ in said]
    edges = [bisect_right(starts, cue.lines[0].spoken[0] - SAME_TIME / 2) for cue in cues]
    for cue, first, stop in zip(cues, edges, [*edges[1:], len(said)], strict=False):
        if first < stop:
            start = cue.start / 1000 if cue.is_start_set else None
            yield _Piece(draft, said[first:stop], start, cue.end / 1000 if cue.is_end_set else None)


def _edits(piece: _Piece) -> Iterator[CueEdit]:
    first, last = piece.said[0][1], piece.said[-1][1]
    if piece.said[0][0] > piece.draft.cells[units(piece.draft.cells)[0].start].column.start:
        yield CueEdit(first, "break")
    yield CueEdit(first, "keep")
    if piece.set_start is not None:
        yield CueEdit(first, "start", piece.set_start)
    if piece.set_end is not None:
        yield CueEdit(last, "end", piece.set_end)
