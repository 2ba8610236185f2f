"""The operator's operations. Each is one edit, which is stored before it returns."""

import os
import unicodedata
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

from tingzhun.core.errors import WorkspaceError
from tingzhun.core.transcript import CueEdit
from tingzhun.diarization.turns import is_machines_label
from tingzhun.formats.documents import read_document
from tingzhun.language.lexicon import Lexicon
from tingzhun.workspace.background import Background
from tingzhun.workspace.editing.drafts import Cells, Draft, text_of, units
from tingzhun.workspace.editing.merging import picked, spaced
from tingzhun.workspace.editing.retyping import has_token, retyped
from tingzhun.workspace.history import History
from tingzhun.workspace.redecoding import Redecoder
from tingzhun.workspace.storage.tables import Storage

MAX_TEXT_LENGTH = 2000  # characters in an utterance


class Editor:
    """Each operation takes the draft as the operator saw it, and returns it as it then is.

    Places are offsets in its text, but a pick takes a column's index.
    """

    def __init__(
        self,
        storage: Storage,
        lexicon: Lexicon,
        history: History,
        redecoder: Redecoder,
        background: Background,
    ) -> None:
        self._storage, self._lexicon, self._history = storage, lexicon, history
        self._redecoder, self._background = redecoder, background
        self._signature: tuple[str, str] | None = None

    def signed(self, author: str, key: str) -> Self:
        """Return an editor for one edit, which is stored together with a receipt."""
        editor = copy(self)
        editor._signature = author, key
        return editor

    def has_receipt(self, key: str) -> bool:
        return self._storage.edits.has_receipt(key)

    def last_author(self, draft: Draft) -> str | None:
        return self._storage.edits.author_of(draft.revision)

    def pick(self, draft: Draft, column: int, text: str, *, wait: bool = True) -> Draft:
        """Fix one of a column's candidates, and search the rest again. "" is nothing there."""
        if not 0 <= column < len(draft.cells):
            raise WorkspaceError(f"utterance {draft.id} has no column {column}")
        offered = [candidate.text for candidate in draft.columns[column].candidates]
        if text not in offered:
            raise WorkspaceError(f"{text!r} is not among the column's candidates: {offered}")
        saved = self._change("pick", draft, picked(draft.cells, column, text, self._lexicon))
        if saved.is_confirmed:
            return saved
        if wait:
            return self._redecoder.follow_pick(saved, column)
        self._background.follow_pick(saved, column)
        return saved

    def type(self, draft: Draft, text: str) -> Draft:
        """Replace the whole text. Only what differs counts as the operator's."""
        return self._retype("type", draft, 0, len(draft.text), text)

    def insert(self, draft: Draft, place: int, text: str) -> Draft:
        return self._retype("insert", draft, place, place, text)

    def delete(self, draft: Draft, start: int, stop: int) -> Draft:
        return self._retype("delete", draft, start, stop, "")

    def replace(self, draft: Draft, start: int, stop: int, text: str) -> Draft:
        return self._retype("replace", draft, start, stop, text)

    def replace_all(self, recording: int, old: str, new: str) -> list[Draft]:
        """Replace a text throughout a recording, as one edit."""
        drafts = self._storage.utterances.containing(recording, old) if old else []
        if not drafts:
            raise WorkspaceError(f"{old!r} is not in the recording")
        texts = (_tidy(each.text.replace(old, new), may_be_bare=not new) for each in drafts)
        after = [
            replace(draft, cells=self._cells(draft, text), suggestion=None)
            for draft, text in zip(drafts, texts, strict=True)
        ]
        return self._edit("replace", drafts, after)

    def add(self, drafts: Sequence[Draft], text: str | None = None) -> list[Draft]:
        """Add new utterances. With `text`, there is one, and that is what was said in it."""
        if text is not None:
            cells = self._cells(drafts[0], _tidy(text, may_be_bare=False))
            drafts = [replace(drafts[0], cells=cells)]
        return self._edit("add", [], drafts)

    def edit_cue(self, draft: Draft, edit: CueEdit) -> Draft:
        """Add a subtitler's decision, in place of any earlier one about the same edge."""
        if not draft.text:
            raise WorkspaceError(f"utterance {draft.id} has no text to make cues of")
        columns = [draft.columns[run.start] for run in units(draft.cells)]
        place = edit.place(columns)

        def is_overruled(old: CueEdit) -> bool:
            is_same_edge = old.edge(columns) == edit.edge(columns)
            return is_same_edge and (old.kind == edit.kind or "join" in (old.kind, edit.kind))

        edits = (
            *(old for old in draft.cue_edits if not is_overruled(old)),
            edit._replace(at=columns[place].moment),
        )
        return self._edit("cue", [draft], [replace(draft, cue_edits=edits)])[0]

    def accept(self, draft: Draft) -> Draft:
        """Take the machine's suggestion."""
        if draft.suggestion is None:
            raise WorkspaceError(f"utterance {draft.id} has no suggestion")
        return self._change("accept", draft, draft.suggestion)

    def split(self, draft: Draft, place: int) -> tuple[Draft, Draft]:
        """Split it in two. Punctuation at `place` stays with the first half."""
        cells = draft.cells
        for run in units(cells)[1:]:
            before = text_of(cells[: run.start])
            marks = next(cell.mark for cell in cells[run.start - 1 :: -1] if cell.column.best)
            if len(before) - len(marks) <= place <= len(before):
                one, other = self._edit("split", [draft], draft.halves(run.start))
                return one, other
        raise WorkspaceError(f"{place} is not between two words or characters of {draft.text}")

    def merge(self, draft: Draft) -> Draft:
        """Join it to the next utterance of its channel."""
        if (other := self._storage.utterances.next_in_channel(draft)) is None:
            raise WorkspaceError(f"no utterance follows utterance {draft.id}")
        if len(draft.text + other.text) > MAX_TEXT_LENGTH:
            raise WorkspaceError(f"an utterance may have at most {MAX_TEXT_LENGTH:,} characters")
        is_confirmed = draft.is_confirmed and other.is_confirmed
        cells = spaced([cell for each in (draft, other) for cell in _guarded(each, is_confirmed)])
        speaker = draft.speaker if draft.speaker == other.speaker else None
        merged = replace(draft.joined(other, cells), speaker=speaker, is_confirmed=is_confirmed)
        return self._edit("merge", [draft, other], [merged])[0]

    def set_speaker(
        self, draft: Draft, name: str | None, accent: str | None = None, gender: str | None = None
    ) -> Draft:
        """Say who spoke, and search it again in the background with that speaker's voice."""
        return self._set_speakers([draft], name, accent, gender)[0]

    def name_speaker(self, recording: int, label: str | None, name: str | None) -> list[Draft]:
        """Name every utterance with that label. A name that another label has merges the two."""
        if not (drafts := self._storage.utterances.labelled(recording, label)):
            raise WorkspaceError(f"recording {recording} has no utterance by {label}")
        return self._set_speakers(drafts, name)

    def set_topic(self, draft: Draft, path: str | os.PathLike[str] | None) -> Draft:
        """Set the topic of this utterance, and of the later ones that had the same as it."""
        text = None if path is None else read_document(Path(path))
        with self._storage.transaction():
            topic = self._storage.recordings.store_text(text)
            before = [draft, *self._storage.utterances.later_with_same_topic(draft)]
            saved = self._edit("topic", before, [replace(each, topic=topic) for each in before])
        self._background.refresh(saved)
        return saved[0]

    def confirm(self, draft: Draft, text: str | None = None) -> Draft:
        """Mark its text, or `text`, as right. The machine leaves it alone, and learns from it."""
        cells = (
            draft.cells
            if text in (None, draft.text)
            else self._cells(draft, _tidy(text or "", may_be_bare=False))
        )
        confirmed = replace(draft, cells=cells, is_confirmed=True, suggestion=None)
        return self._edit("confirm", [draft], [confirmed])[0]

    def undo(self, recording: int) -> list[Draft]:
        return self._commit(recording, partial(self._history.step, recording, forward=False))

    def redo(self, recording: int) -> list[Draft]:
        return self._commit(recording, partial(self._history.step, recording, forward=True))

    def _set_speakers(
        self, drafts: list[Draft], name: str | None, *traits: str | None
    ) -> list[Draft]:
        with self._storage.transaction():
            alias = (
                name if is_machines_label(name) and not self._storage.speakers.knows(name) else None
            )
            name = None if name is None or alias else self._storage.speakers.declare(name, *traits)
            after = [replace(each, speaker=name, alias=alias) for each in drafts]
            saved = self._edit("speaker", drafts, after)
        self._background.refresh(saved)
        return saved

    def _retype(self, operation: str, draft: Draft, start: int, stop: int, text: str) -> Draft:
        if not 0 <= start <= stop <= len(draft.text):
            raise WorkspaceError(f"utterance {draft.id} has places from 0 to {len(draft.text)}")
        whole = draft.text[:start] + text + draft.text[stop:]
        return self._change(
            operation, draft, self._cells(draft, _tidy(whole, may_be_bare=not text))
        )

    def _cells(self, draft: Draft, text: str) -> Cells:
        return retyped(draft, text, partial(self._redecoder.align, draft))

    def _change(self, operation: str, draft: Draft, cells: Cells) -> Draft:
        return self._edit(operation, [draft], [replace(draft, cells=cells, suggestion=None)])[0]

    def _edit(self, operation: str, before: Sequence[Draft], after: Sequence[Draft]) -> list[Draft]:
        recording = (*before, *after)[0].recording
        return self._commit(recording, partial(self._history.edit, operation, before, after))

    def _commit(self, recording: int, edit: Callable[[], list[Draft]]) -> list[Draft]:
        """Make an edit in one transaction with its receipt, and start what follows from it."""
        with self._storage.transaction():
            known = self._storage.words.by_text()
            saved = edit()
            now = self._storage.words.by_text()
            if self._signature:
                self._storage.edits.save_receipt(recording, *self._signature)
        changed = () if now is known else sorted(known.keys() ^ now.keys())
        words = [now.get(text) or known[text] for text in changed]
        speakers = {draft.speaker for draft in saved if draft.speaker}
        if saved:
            self._background.follow(saved[0], words, speakers)
        return saved


def _tidy(text: str, *, may_be_bare: bool) -> str:
    text = " ".join(text.split())
    if len(text) > MAX_TEXT_LENGTH:
        raise WorkspaceError(f"an utterance may have at most {MAX_TEXT_LENGTH:,} characters")
    if text and not (may_be_bare or has_token(text)):
        raise WorkspaceError(f"{text!r} has no character, letter or digit")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise WorkspaceError("the text has a control character, or bytes that are not text")
    return text


def _guarded(draft: Draft, stays_confirmed: bool) -> Cells:
    """Fix a confirmed draft's cells, so that they stay when it joins an unconfirmed one."""
    if stays_confirmed or not draft.is_confirmed:
        return draft.cells
    return tuple(cell if cell.is_fixed else replace(cell, state="typed") for cell in draft.cells)
