"""The operator's operations. Each is one edit, which is stored before it returns."""

import os
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from tingzhun.core.errors import WorkspaceError
from tingzhun.formats.documents import read_document
from tingzhun.language.lexicon import Lexicon
from tingzhun.workspace.background import Background
from tingzhun.workspace.database import Database
from tingzhun.workspace.drafts import Cells, Draft, text_of, units
from tingzhun.workspace.retyping import has_token, retyped
from tingzhun.workspace.revising import picked, spaced
from tingzhun.workspace.searches import Searches
from tingzhun.workspace.store import Store
from tingzhun.workspace.voices import Voices
from tingzhun.workspace.words import Words

LONGEST_TEXT = 2000  # characters in an utterance


class Editor:
    """An operation takes the utterance as the operator saw it, and gives it as it then is. Places
    are offsets in its text, but a pick takes a column's index.
    """

    def __init__(
        self,
        database: Database,
        store: Store,
        searches: Searches,
        words: Words,
        voices: Voices,
        background: Background,
        lexicon: Lexicon,
    ) -> None:
        self._database, self._store, self._searches = database, store, searches
        self._words, self._voices = words, voices
        self._background, self._lexicon = background, lexicon

    def pick(self, draft: Draft, column: int, text: str) -> Draft:
        """Fix one of a column's candidates, and search the rest again. "" is nothing there."""
        if not 0 <= column < len(draft.cells):
            raise WorkspaceError(f"utterance {draft.id} has no column {column}")
        offered = [candidate.text for candidate in draft.columns[column].candidates]
        if text not in offered:
            raise WorkspaceError(f"{text!r} is not among the column's candidates: {offered}")
        saved = self._change("pick", draft, picked(draft.cells, column, text, self._lexicon))
        return saved if saved.is_confirmed else self._searches.follow_pick(saved, column)

    def type(self, draft: Draft, text: str) -> Draft:
        """Replace the whole text. Only what differs counts as the operator's."""
        return self._retype("type", draft, 0, len(draft.text), text)

    def insert(self, draft: Draft, place: int, text: str) -> Draft:
        return self._retype("insert", draft, place, place, text)

    def delete(self, draft: Draft, start: int, stop: int) -> Draft:
        return self._retype("delete", draft, start, stop, "")

    def accept(self, draft: Draft) -> Draft:
        """Take the machine's suggestion."""
        if draft.suggestion is None:
            raise WorkspaceError(f"utterance {draft.id} has no suggestion")
        return self._change("accept", draft, draft.suggestion)

    def split(self, draft: Draft, place: int) -> tuple[Draft, Draft]:
        """Punctuation at `place` stays with the first half."""
        cells = draft.cells
        for run in units(cells)[1:]:
            before = text_of(cells[: run.start])
            marks = next(cell.mark for cell in cells[run.start - 1 :: -1] if cell.column.best)
            if len(before) - len(marks) <= place <= len(before):
                time = max(cells[run.start].column.start, draft.start + 0.001)
                first = replace(draft, end=time, cells=cells[: run.start], suggestion=None)
                second = replace(first, id=0, start=time, end=draft.end, cells=cells[run.start :])
                one, other = self._edit("split", [draft], [_trimmed(first), _trimmed(second)])
                return one, other
        raise WorkspaceError(f"{place} is not between two words or characters of {draft.text}")

    def merge(self, draft: Draft) -> Draft:
        """With the next utterance of its channel."""
        following = "recording = ? AND start > ? AND json_extract(body, '$.channel') IS ?"
        found = self._store.find(following, draft.recording, draft.start, draft.channel, limit=1)
        if not found:
            raise WorkspaceError(f"no utterance follows utterance {draft.id}")
        [other] = found
        if len(draft.text + other.text) > LONGEST_TEXT:
            raise WorkspaceError(f"an utterance may have at most {LONGEST_TEXT:,} characters")
        is_confirmed = draft.is_confirmed and other.is_confirmed
        merged = replace(
            draft,
            end=other.end,
            cells=spaced([c for each in (draft, other) for c in _guarded(each, is_confirmed)]),
            sources=tuple(dict.fromkeys(draft.sources + other.sources)),
            speaker=draft.speaker if draft.speaker == other.speaker else None,
            is_confirmed=is_confirmed,
            suggestion=None,
        )
        return self._edit("merge", [draft, other], [merged])[0]

    def set_speaker(
        self, draft: Draft, name: str | None, accent: str | None = None, gender: str | None = None
    ) -> Draft:
        """It is then searched again in the background, with that speaker's voice."""
        with self._database.writing():
            name = None if name is None else self._voices.declare(name, accent, gender)
            [saved] = self._edit("speaker", [draft], [replace(draft, speaker=name)])
        self._background.refresh([saved])
        return saved

    def set_topic(self, draft: Draft, path: str | os.PathLike[str] | None) -> Draft:
        """For this utterance and those after it, as far as they had the same topic as it."""
        text = None if path is None else read_document(Path(path))
        with self._database.writing():
            topic = None if text is None else store_topic(self._database, text)
            later = "recording = ? AND start > ? AND topic IS ?"
            before = [draft, *self._store.find(later, draft.recording, draft.start, draft.topic)]
            saved = self._edit("topic", before, [replace(each, topic=topic) for each in before])
        self._background.refresh(saved)
        return saved[0]

    def confirm(self, draft: Draft) -> Draft:
        """The text is right. The machine leaves it alone, and learns from it."""
        confirmed = replace(draft, is_confirmed=True, suggestion=None)
        return self._edit("confirm", [draft], [confirmed])[0]

    def undo(self, recording: int) -> list[Draft]:
        return self._following(partial(self._store.step, recording, forward=False))

    def redo(self, recording: int) -> list[Draft]:
        return self._following(partial(self._store.step, recording, forward=True))

    def _retype(self, operation: str, draft: Draft, start: int, stop: int, text: str) -> Draft:
        if not 0 <= start <= stop <= len(draft.text):
            raise WorkspaceError(f"utterance {draft.id} has places from 0 to {len(draft.text)}")
        whole = " ".join((draft.text[:start] + text + draft.text[stop:]).split())
        if len(whole) > LONGEST_TEXT:
            raise WorkspaceError(f"an utterance may have at most {LONGEST_TEXT:,} characters")
        if whole and not has_token(whole) and text:
            raise WorkspaceError(f"{whole!r} has no character, letter or digit")
        if any(unicodedata.category(character) in ("Cc", "Cs") for character in whole):
            raise WorkspaceError("the text has a control character, or bytes that are not text")
        return self._change(
            operation, draft, retyped(draft, whole, partial(self._searches.align, draft))
        )

    def _change(self, operation: str, draft: Draft, cells: Cells) -> Draft:
        return self._edit(operation, [draft], [replace(draft, cells=cells, suggestion=None)])[0]

    def _edit(self, operation: str, before: Sequence[Draft], after: Sequence[Draft]) -> list[Draft]:
        return self._following(partial(self._store.edit, operation, before, after))

    def _following(self, edit: Callable[[], list[Draft]]) -> list[Draft]:
        with self._database.writing():
            known = self._words.by_text()
            saved = edit()
            now = self._words.by_text()
        changed = () if now is known else sorted(known.keys() ^ now.keys())
        words = [now.get(text) or known[text] for text in changed]
        speakers = {draft.speaker for draft in saved if draft.speaker}
        self._background.follow(saved[0], words, speakers)
        return saved


def store_topic(database: Database, text: str) -> int:
    known = database.value("SELECT id FROM topics WHERE text = ?", text)
    return int(known or database.value("INSERT INTO topics (text) VALUES (?) RETURNING id", text))


def _trimmed(draft: Draft) -> Draft:
    own = tuple(s for s in draft.sources if s[0] < draft.end and draft.start < s[1])
    return replace(draft, sources=own)


def _guarded(draft: Draft, stays_confirmed: bool) -> Cells:
    """Confirmed text is still the operator's after it has been joined to text that is not."""
    if stays_confirmed or not draft.is_confirmed:
        return draft.cells
    return tuple(cell if cell.is_fixed else replace(cell, state="typed") for cell in draft.cells)
