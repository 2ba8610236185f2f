"""Working out what an edit of text that its author saw earlier does to the drafts as they are."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from tingzhun.core.errors import EditConflictError, WorkspaceError
from tingzhun.core.messages import Message
from tingzhun.core.options import ChineseScript
from tingzhun.core.units import Seconds
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.tokens import to_script
from tingzhun.workspace.editing.cells import Cells, text_of
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.editing.operations import check_length, check_typed
from tingzhun.workspace.editing.picking import respelled, spelled_out
from tingzhun.workspace.editing.rebasing import Pairing, Seen
from tingzhun.workspace.editing.retyping import Change, has_token, retyped
from tingzhun.workspace.history import Step
from tingzhun.workspace.redecoding import Redecoder
from tingzhun.workspace.storage.tables import Storage

_NEAR: Seconds = 30  # by which a page may misjudge where an utterance that it split begins


class ClashError(EditConflictError):
    """An edit would undo what someone else has done to the `drafts`, which may be none."""

    def __init__(self, seen: Seen, drafts: Sequence[Draft]) -> None:
        text = "".join(each.text for each in drafts)
        now = Message("now_reads", text=text) if drafts else Message("now_gone")
        super().__init__(Message("edited_elsewhere", utterance=seen.utterance, now=now))
        self.drafts = drafts


class Rewording:
    """Gives steps, and stores nothing. With no `author`, another's characters are overwritten."""

    def __init__(self, storage: Storage, lexicon: Lexicon, redecoder: Redecoder) -> None:
        self._utterances, self._lexicon, self._redecoder = storage.utterances, lexicon, redecoder

    def drafts_of(self, seen: Seen) -> list[Draft]:
        """Return the drafts that now hold what was seen: several, if it has been split."""
        named = self._utterances.find(seen.utterance)
        if named and named.recording != seen.recording:
            named = None
        if named and (named.start, named.end) == (seen.start, seen.end):
            return [named]
        end = named.end if named and not seen.end else seen.end
        start = seen.start or min(named.start if named else end, end)
        near = self._utterances.overlapping(seen.recording, start - _NEAR, end + _NEAR)
        if not (drafts := replace(seen, end=end).among(near)):
            raise ClashError(seen, ())
        return drafts

    def replace(self, seen: Seen, change: Change, author: str | None) -> list[Step]:
        """Type over a span. It clashes only if another author has changed those characters."""
        start, stop = change.start, change.stop
        if not 0 <= start <= stop <= len(seen.text):
            raise WorkspaceError(
                Message("bad_place", utterance=seen.utterance, count=len(seen.text))
            )
        drafts, shown = self.drafts_of(seen), seen.writing_ids
        touched = set(seen.ids[start : max(stop, start + 1)])
        pairing = Pairing(
            seen, [replace(d, cells=spelled_out(d.cells, shown, touched)) for d in drafts]
        )
        if pairing.has_changed(start, stop, counts_deletions=bool(change.text)):
            check_not_reworded(seen, drafts, author)
        start, stop = pairing.span(start, stop)
        return self._steps(drafts, pairing, [change._replace(start=start, stop=stop)])

    def retype(self, seen: Seen, text: str, author: str | None) -> list[Step]:
        """Type over all of it, whatever the machine has made of it since."""
        pairing = Pairing(seen, self.drafts_of(seen))
        if pairing.differences():
            check_not_reworded(seen, pairing.drafts, author)
        whole = Change(pairing.extent.start, pairing.extent.stop, text)
        return self._steps(pairing.drafts, pairing, [whole])

    def restore(self, seen: Seen, author: str | None) -> list[Step]:
        """Take back what the machine has changed since. There is a step for each of its drafts."""
        drafts, shown = self.drafts_of(seen), seen.writing_ids
        # A page shows a number as it is said, until it hears how a change in it is written.
        fixed = {cell.id for draft in drafts for cell in draft.cells if cell.is_fixed}
        as_shown = [replace(d, cells=spelled_out(d.cells, shown, fixed)) for d in drafts]
        if (pairing := Pairing(seen, as_shown)).has_more_before or pairing.has_more_after:
            raise ClashError(seen, drafts)
        if changes := pairing.differences():
            check_not_reworded(seen, drafts, author)
        steps = {old.id: new for [old], new in self._steps(drafts, pairing, changes)}
        return [([draft], steps.get(draft.id, [draft])) for draft in drafts]

    def replace_all(self, recording: int, old: str, new: str, script: ChineseScript) -> list[Step]:
        old = to_script(old, "simplified") if script == "traditional" else old
        if not (drafts := self._utterances.containing(recording, old) if old else []):
            raise WorkspaceError(Message("not_found_in_text", old=old))
        steps: list[Step] = []
        for draft in drafts:
            changes = [
                Change(*each.span(), new, None, script)
                for each in re.finditer(re.escape(old), draft.text)
            ]
            steps.append(([draft], [replace(draft, cells=self.cells(draft, changes))]))
        return steps

    def cells(self, draft: Draft, changes: Sequence[Change]) -> Cells:
        """Return a draft's cells after changes of its present text."""
        typed = "".join(change.text for change in changes)
        check_typed(typed)
        removed = sum(change.stop - change.start for change in changes)
        check_length(len(draft.text) + len(typed) - removed)
        cells = retyped(draft, changes, partial(self._redecoder.align, draft))
        if typed.strip() and not has_token(text_of(cells)):
            raise WorkspaceError(Message("only_signs", typed=typed))
        return cells

    def _steps(
        self, drafts: Sequence[Draft], pairing: Pairing, changes: Sequence[Change]
    ) -> list[Step]:
        """Make changes in the pairing's drafts, which are `drafts` with numbers spelled out."""
        steps: list[Step] = []
        for draft, shown, own in zip(
            drafts, pairing.drafts, pairing.by_draft(changes), strict=True
        ):
            if own:
                cells = respelled(self.cells(shown, own), draft.cells, self._lexicon)
                steps.append(([draft], [replace(draft, cells=cells)]))
        return steps


def check_not_reworded(seen: Seen, drafts: Sequence[Draft], author: str | None) -> None:
    """Refuse to go on if another author has changed the text. The machine never clashes."""
    if author is not None and any(draft.was_reworded(seen.revision, author) for draft in drafts):
        raise ClashError(seen, drafts)
