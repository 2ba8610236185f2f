"""Storing, undoing and redoing edits, with what each has taught kept in step."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tingzhun.core.errors import WorkspaceError
from tingzhun.core.messages import Message
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.editing.patches import Patch
from tingzhun.workspace.storage.tables import Storage
from tingzhun.workspace.teaching import Teacher

# Drafts as they were read, and those that take their place: one for one, a split, a merge, or new.
Step = tuple[Sequence[Draft], Sequence[Draft]]


class Signature(NamedTuple):
    author: str = ""  # "" is every program and command that gives no name
    key: str | None = None  # keeps the edit from being made twice


class Undone(NamedTuple):
    drafts: list[Draft]
    has_old_settings: bool  # its text was searched before the recording's terms last changed


class History:
    """All but `prepare` runs inside the caller's transaction."""

    def __init__(self, storage: Storage, teacher: Teacher) -> None:
        self._storage, self._teacher = storage, teacher

    def prepare(self, steps: Sequence[Step]) -> None:
        """Load and run the models that these steps will learn with. This needs no transaction."""
        for before, after in steps:
            for draft in after:
                if _teaches_anew(draft, before):
                    self._teacher.words(draft)

    def is_current(self, steps: Sequence[Step]) -> bool:
        """Return whether the steps' drafts are still stored as they were read."""
        find = self._storage.utterances.find
        return all(find(draft.id) == draft for before, _ in steps for draft in before)

    def record(
        self, recording: int, operation: str, steps: Sequence[Step], signature: Signature
    ) -> list[Draft]:
        """Store the steps as one edit of the author's, and return the drafts that they made."""
        edits, revision, saved = self._storage.edits, self._sign(recording, signature), []
        edit = edits.begin(recording, operation, *signature, revision)
        for before, after in steps:
            saved += (own := self.replace(before, after, signature.author, revision))
            edits.add_patch(edit, Patch.between(before, own))
        return saved

    def step(
        self, recording: int, signature: Signature, *, forward: bool, anyone: bool, key: str | None
    ) -> Undone:
        """Undo the author's last edit, or redo the one last undone, if it has that `key`."""
        storage, author = self._storage, signature.author
        edit = storage.edits.next_step(recording, None if anyone else author, forward=forward)
        if edit is None or key not in (None, edit.key):
            raise WorkspaceError(
                Message("nothing_to_redo") if forward else Message("nothing_to_undo")
            )
        storage.edits.set_undone(edit.id, not forward)
        patches, revision = storage.edits.patches(edit.id), self._sign(recording, signature)
        saved: dict[int, Draft] = {}
        for patch in patches if forward else [each.reversed() for each in reversed(patches)]:
            now = storage.utterances.in_place_of(*(patch.before or patch.after))
            if (after := patch.applied(now)) != now:
                old, new = [d for d in now if d not in after], [d for d in after if d not in now]
                saved |= {each.id: each for each in self.replace(old, new, author, revision)}
        is_old = edit.revision < storage.recordings.settings_revision(recording)
        return Undone(sorted(saved.values(), key=lambda draft: draft.start), is_old)

    def replace(
        self, old: Sequence[Draft], new: Sequence[Draft], author: str, revision: int
    ) -> list[Draft]:
        """Store drafts in place of others, and learn from them anew. This alone is no edit."""
        storage, successors = self._storage, {draft.id: draft for draft in new}
        for draft in old:
            successor = successors.get(draft.id)
            is_changed = successor is None or _teaching(successor) != _teaching(draft)
            if is_changed:
                storage.words.delete_taught_by(draft.id)
            if is_changed or (successor and successor.speaker != draft.speaker):
                storage.speakers.delete_voice_taught_by(draft.id)
            if successor is None:
                storage.utterances.delete(draft.id)
        authors = [each for draft in old for each in draft.authors]
        if [draft.text for draft in old] != [draft.text for draft in new]:
            authors.append((author, revision))
        latest = dict(sorted(authors, key=lambda each: each[1]))
        recent = tuple(sorted(latest.items(), key=lambda each: each[1])[-2:])
        is_delivered = any(each.is_delivered for each in old)
        saved = []
        for draft in new:
            draft = replace(draft, revision=revision, is_delivered=is_delivered, authors=recent)
            saved.append(draft := storage.utterances.save(draft))
            if _teaches_anew(draft, old):
                storage.words.teach(self._teacher.words(draft), draft)
        return saved

    def _sign(self, recording: int, signature: Signature) -> int:
        revision = self._storage.edits.next_revision()
        if signature.key is not None:
            self._storage.edits.save_receipt(recording, signature.author, signature.key, revision)
        return revision


def _teaches_anew(draft: Draft, old: Sequence[Draft]) -> bool:
    earlier = (_teaching(each) for each in old if each.id == draft.id)
    return draft.is_confirmed and _teaching(draft) not in earlier


def _teaching(draft: Draft) -> tuple[object, ...]:
    """Return all of a draft that decides which words are learned from it."""
    return draft.is_confirmed, [column.best for column in draft.columns]
