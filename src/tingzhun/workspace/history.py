"""Applying, undoing and redoing edits, with what each has taught kept in step."""

from collections.abc import Sequence
from dataclasses import replace

from tingzhun.core.errors import EditConflictError, WorkspaceError
from tingzhun.language.lexicon import Lexicon
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.storage.tables import Storage
from tingzhun.workspace.words import corrected_words


class History:
    def __init__(self, storage: Storage, lexicon: Lexicon) -> None:
        self._storage, self._lexicon = storage, lexicon

    def edit(self, operation: str, before: Sequence[Draft], after: Sequence[Draft]) -> list[Draft]:
        """Replace the drafts that an operator saw. This outranks any change of the machine's."""
        storage = self._storage
        with storage.transaction():
            for draft in before:
                current = storage.utterances.find(draft.id, is_brief=True)
                if current is None or current.revision != draft.revision:
                    now = f"reads {current.text}" if current else "is gone"
                    raise EditConflictError(f"utterance {draft.id} was edited elsewhere, and {now}")
            edit = storage.edits.begin((*before, *after)[0].recording, operation)
            saved = self._replace(before, after)
            storage.edits.save_versions(edit, before, is_after=False)
            storage.edits.save_versions(edit, saved, is_after=True)
        return saved

    def step(self, recording: int, *, forward: bool) -> list[Draft]:
        """Undo the recording's last edit, or redo the one that was last undone."""
        edits, utterances = self._storage.edits, self._storage.utterances
        with self._storage.transaction():
            if (edit := edits.step(recording, forward=forward)) is None:
                raise WorkspaceError(f"nothing to {'redo' if forward else 'undo'}")
            # With what the machine has changed since, so that stepping back gives just this again.
            now = [utterances.get(each.id) for each in edits.versions(edit, is_after=not forward)]
            edits.save_versions(edit, now, is_after=not forward)
            return self._replace(now, edits.versions(edit, is_after=forward))

    def _replace(self, old: Sequence[Draft], new: Sequence[Draft]) -> list[Draft]:
        storage, successors = self._storage, {draft.id: draft for draft in new}
        stored = [storage.utterances.get(draft.id, is_brief=True) for draft in old]
        for draft in old:
            successor = successors.get(draft.id)
            if successor is None or _teaching(successor) != _teaching(draft):
                storage.words.delete_taught_by(draft.id)
                storage.speakers.delete_voice_taught_by(draft.id)
            if successor is None:
                storage.utterances.delete(draft.id)
        revision, guesses = storage.edits.next_revision(), {each.id: each.guess for each in stored}
        is_delivered = any(each.is_delivered for each in stored)
        taught, saved = {draft.id: _teaching(draft) for draft in old}, []
        for draft in new:
            guess = guesses.get(draft.id, stored[0].guess if stored else None)
            draft = replace(draft, revision=revision, is_delivered=is_delivered, guess=guess)
            saved.append(draft := storage.utterances.save(draft))
            if draft.is_confirmed and taught.get(draft.id) != _teaching(draft):
                storage.words.insert(dict.fromkeys(corrected_words(draft, self._lexicon)), draft.id)
        return saved


def _teaching(draft: Draft) -> tuple[object, ...]:
    """Return all of a draft that decides what is learned from it."""
    return draft.is_confirmed, draft.speaker, [column.best for column in draft.columns]
