"""The operator's operations. Each is one edit, which is stored before it returns."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

from tingzhun.core.errors import WorkspaceError
from tingzhun.core.messages import Message
from tingzhun.core.options import ChineseScript
from tingzhun.core.units import Seconds
from tingzhun.diarization.turns import is_machines_label
from tingzhun.domain.names import tidy
from tingzhun.formats.documents import read_document
from tingzhun.formats.transcripts.cues import Cue, CueStyle, cues_of
from tingzhun.language.lexicon import Lexicon
from tingzhun.workspace.background import Background
from tingzhun.workspace.editing import operations
from tingzhun.workspace.editing.cue_editing import CueChange, CueRow
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.editing.number_forms import in_form, switched
from tingzhun.workspace.editing.picking import offers, picked
from tingzhun.workspace.editing.rebasing import Pairing, Seen
from tingzhun.workspace.editing.retyping import Change
from tingzhun.workspace.history import History, Signature, Step
from tingzhun.workspace.redecoding import Redecoder
from tingzhun.workspace.rewording import Rewording, check_not_reworded
from tingzhun.workspace.storage.tables import Storage
from tingzhun.workspace.words import check_word

_CUE_REACH: Seconds = 30  # beyond its utterance, to which a cue's edge may be moved


class Editor:
    """Each operation takes the draft as the operator saw it, and returns it as it then is.

    Places are offsets in the text that was seen, but a pick takes a column's index. An edit is
    worked out outside any lock, and again if its drafts have changed before it can be stored.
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
        self._rewording = Rewording(storage, lexicon, redecoder)
        self._signature = Signature()
        self._clashes_as: str | None = ""

    def signed(self, author: str, key: str | None = None, *, overrules: bool = False) -> Self:
        """Return an author's editor. With a `key`, it is for one edit, which is made only once.

        One that `overrules` types over characters that another author has changed meanwhile.
        """
        editor = copy(self)
        editor._signature = Signature(author, key)
        editor._clashes_as = None if overrules else author
        return editor

    def has_receipt(self, key: str) -> bool:
        return self._storage.edits.has_receipt(key)

    def pick(self, draft: Draft, column: int, text: str, *, wait: bool = True) -> Draft:
        """Fix one of a column's candidates, and search the rest again. "" is nothing there."""
        if not 0 <= column < len(draft.cells):
            raise WorkspaceError(Message("no_column", utterance=draft.id, column=column))
        cell = draft.cells[column]
        if text not in (offered := [each.text for each in cell.column.candidates]):
            raise WorkspaceError(Message("not_a_candidate", text=text, offered=offered))
        change = Change(*draft.span_of(column), text)
        return self.pick_at(Seen.of(draft), change, cell.id, cell.column.moment, wait=wait)

    def pick_at(
        self, seen: Seen, change: Change, cell: int | None, time: Seconds, *, wait: bool
    ) -> Draft:
        """Pick in the cell with that id, or at that time. If it has lost that text, type it."""
        chosen: list[int] = []

        def plan() -> list[Step]:
            drafts = self._rewording.drafts_of(seen)
            holding = (each for each in drafts if any(own.id == cell for own in each.cells))
            draft = next(holding, None) or _at(drafts, time)
            if (index := offers(draft.cells, change.text, cell, time)) is None:
                chosen.clear()
                return self._rewording.replace(seen, change, self._clashes_as)
            target = draft.cells[index]
            if target.is_fixed and Pairing(seen, drafts).is_unseen(target, change):
                check_not_reworded(seen, drafts, self._clashes_as)
            chosen[:] = [target.id]
            cells = picked(draft.cells, index, change.text, self._lexicon)
            cells = in_form(cells, self._storage.recordings.numbers(draft.recording))
            return [([draft], [replace(draft, cells=cells)])]

        saved = self._edit(seen.recording, "pick", plan)[0]
        if saved.is_confirmed or not chosen:
            return saved
        if wait:
            return self._redecoder.follow_pick(saved, chosen[0])
        self._background.follow_pick(saved, chosen[0])
        return saved

    def type(self, draft: Draft, text: str) -> Draft:
        """Replace the whole text, all of which is then the operator's."""
        plan = partial(self._rewording.retype, Seen.of(draft), text, self._clashes_as)
        return self._edit(draft.recording, "type", plan, text)[0]

    def insert(self, draft: Draft, place: int, text: str) -> Draft:
        return self.replace(draft, place, place, text)

    def delete(self, draft: Draft, start: int, stop: int) -> Draft:
        return self.replace(draft, start, stop, "")

    def replace(
        self, draft: Draft | Seen, start: int, stop: int, text: str, first_id: int | None = None
    ) -> Draft:
        seen = Seen.of(draft)
        change = Change(start, stop, text, first_id, seen.script)
        plan = partial(self._rewording.replace, seen, change, self._clashes_as)
        return self._edit(seen.recording, "replace", plan, text)[0]

    def replace_all(
        self, recording: int, old: str, new: str, script: ChineseScript = "simplified"
    ) -> list[Draft]:
        """Replace a text throughout a recording, as one edit."""
        plan = partial(self._rewording.replace_all, recording, old, new, script)
        return self._edit(recording, "replace", plan)

    def add(
        self, drafts: Sequence[Draft], text: str | None = None, first_id: int | None = None
    ) -> list[Draft]:
        """Add new utterances. With `text`, there is one, and that is what was said in it."""
        if text is not None:
            change = Change(0, len(drafts[0].text), text, first_id)
            drafts = [replace(drafts[0], cells=self._rewording.cells(drafts[0], [change]))]
        recording = drafts[0].recording
        with self._storage.transaction():
            self._storage.utterances.check_free(recording, drafts[0].start, drafts[-1].end)
            return self._edit(recording, "add", lambda: [([], [each]) for each in drafts])

    def edit_cue(
        self, draft: Draft | Seen, kind: CueChange, at: Seconds, to: Seconds, style: CueStyle
    ) -> Draft:
        """Break or join cues at a character's time, or move an edge. `style` is what was shown."""
        names, recording = self._storage.words.by_text(), draft.recording

        def layout(each: Draft) -> list[Cue]:
            return list(cues_of(each.as_utterance(self._lexicon, names), style))

        def plan() -> list[Step]:
            own = _at(self._rewording.drafts_of(Seen.of(draft)), at)
            limit = self._storage.recordings.get(recording).end
            start, end = max(own.start - _CUE_REACH, 0), min(own.end + _CUE_REACH, limit)
            near = self._storage.utterances.overlapping(recording, start, end)
            drafts = [own if d.id == own.id else d for d in near if d.channel == own.channel]
            row = CueRow(drafts, layout, (start, end))
            row.change(own, kind, at, to)
            return [([old], [new]) for old, new in row.changed()]

        return self._edit(recording, "cue", plan)[0]

    def switch_number(self, draft: Draft | Seen, place: int) -> Draft:
        """Write the number that follows a place as it was said, or else in digits."""

        def plan() -> list[Step]:
            pairing = Pairing(seen := Seen.of(draft), self._rewording.drafts_of(seen))
            offset = pairing.span(place, place + 1)[0] if 0 <= place < len(seen.text) else -1
            for own in pairing.drafts:
                for index in range(len(own.cells)):
                    if offset in range(*own.span_of(index)):
                        return [([own], [replace(own, cells=switched(own.cells, index))])]
                offset -= len(own.text)
            raise WorkspaceError(Message("no_number_here"))

        return self._edit(draft.recording, "number", plan)[0]

    def accept(self, draft: Draft | Seen) -> Draft:
        """Take the machine's suggestion."""

        def plan() -> list[Step]:
            drafts = self._rewording.drafts_of(Seen.of(draft))
            if not any(each.suggestion for each in drafts):
                raise WorkspaceError(Message("no_suggestion", utterance=drafts[0].id))
            return [([d], [replace(d, cells=d.suggestion)]) for d in drafts if d.suggestion]

        return self._edit(draft.recording, "accept", plan)[0]

    def split(self, draft: Draft | Seen, place: int) -> tuple[Draft, Draft]:
        """Split it in two. Punctuation at `place` stays with the first half."""

        def plan() -> list[Step]:
            seen = Seen.of(draft)
            if not 0 < place < len(seen.text):
                raise WorkspaceError(Message("split_at_edge", position=place, text=seen.text))
            pairing = Pairing(seen, drafts := self._rewording.drafts_of(seen))
            offset = pairing.span(place, place + 1)[0]
            for number, own in enumerate(drafts):
                if number and offset == 0:  # someone has split it there already
                    return [([each], [each]) for each in drafts[number - 1 : number + 1]]
                if offset < len(own.text) or own is drafts[-1]:
                    break
                offset -= len(own.text)
            return [([own], operations.split(own, offset))]

        first, second = self._edit(draft.recording, "split", plan)
        return first, second

    def merge(self, draft: Draft | Seen) -> Draft:
        """Join it to the next utterance of its channel."""

        def plan() -> list[Step]:
            drafts = self._rewording.drafts_of(seen := Seen.of(draft))
            if Pairing(seen, drafts).has_more_after:  # someone has merged the two already
                return [([drafts[-1]], [drafts[-1]])]
            if (other := self._storage.utterances.next_in_channel(drafts[-1])) is None:
                raise WorkspaceError(Message("nothing_to_merge", utterance=drafts[-1].id))
            return [([drafts[-1], other], [operations.merged(drafts[-1], other)])]

        return self._edit(draft.recording, "merge", plan)[0]

    def set_speaker(
        self,
        draft: Draft | Seen,
        name: str | None,
        accent: str | None = None,
        gender: str | None = None,
    ) -> Draft:
        """Say who spoke, and search it again in the background with that speaker's voice."""
        find = partial(self._rewording.drafts_of, Seen.of(draft))
        return self._set_speakers(draft.recording, find, name, accent, gender)[0]

    def name_speaker(self, recording: int, label: str | None, name: str | None) -> list[Draft]:
        """Name every utterance with that label. A name that another label has merges the two."""

        def find() -> list[Draft]:
            if not (drafts := self._storage.utterances.labelled(recording, label)):
                raise WorkspaceError(Message("unknown_label", recording=recording, label=label))
            return drafts

        speakers, recordings = self._storage.speakers, self._storage.recordings
        with self._storage.transaction():
            # A name that is new is the same person's, spelt better.
            traits = () if speakers.knows(name) else speakers.traits(label)
            saved = self._set_speakers(recording, find, name, *traits)
            if label and recordings.get(recording).speaker == label:
                recordings.change(recording, speaker=saved[0].speaker)
        return saved

    def take_guesses(self, recording: int) -> list[Draft]:
        """Give each utterance that is not confirmed to the speaker that the machine has guessed."""

        def plan() -> list[Step]:
            names = {each.name for each in self._storage.speakers.all()}
            return [
                ([d], [replace(d, speaker=d.guess if d.guess in names else None, alias=None)])
                for d in self._storage.utterances.of_recording(recording)
                if d.guess and d.label != d.guess and not d.is_confirmed
            ]

        return self._edit(recording, "speaker", plan)

    def set_topic(self, draft: Draft, path: str | os.PathLike[str] | None) -> Draft:
        """Set the topic of this utterance, and of those after it up to one with another topic."""
        text = None if path is None else read_document(Path(path))

        def plan() -> list[Step]:
            topic = self._storage.recordings.store_text(text)
            first = self._rewording.drafts_of(Seen.of(draft))[0]
            drafts = [first, *self._storage.utterances.following_with_same_topic(first)]
            return [([each], [replace(each, topic=topic)]) for each in drafts]

        with self._storage.transaction():
            saved = self._edit(draft.recording, "topic", plan)
        self._background.refresh(saved)
        return saved[0]

    def confirm(self, draft: Draft | Seen) -> Draft:
        """Mark its text, as it was seen, as right. The machine leaves it alone, and learns."""

        def plan() -> list[Step]:
            steps = self._rewording.restore(Seen.of(draft), self._clashes_as)
            return [(old, [replace(new, is_confirmed=True)]) for old, [new] in steps]

        return self._edit(draft.recording, "confirm", plan)[0]

    def change_word(self, text: str, to: str) -> None:
        """Put another word in the place of a learned one, as if it had been learned instead."""
        text, to = (tidy(each, self._lexicon) for each in (text, to))
        check_word(to)
        with self._committing() as saved:
            saved += filter(
                None, map(self._storage.utterances.find, self._storage.words.change(text, to))
            )

    def undo(self, recording: int, *, anyone: bool = False, key: str | None = None) -> list[Draft]:
        """Undo this author's last edit, or `anyone`'s. What others have done since stays.

        With a `key`, it must be the edit that was signed with that.
        """
        return self._step(recording, forward=False, anyone=anyone, key=key)

    def redo(self, recording: int, *, anyone: bool = False, key: str | None = None) -> list[Draft]:
        return self._step(recording, forward=True, anyone=anyone, key=key)

    def _step(self, recording: int, *, forward: bool, anyone: bool, key: str | None) -> list[Draft]:
        with self._committing() as saved:
            drafts, has_old_settings = self._history.step(
                recording, self._signature, forward=forward, anyone=anyone, key=key
            )
            saved += drafts
        if has_old_settings:
            self._background.refresh(saved)
        return saved

    def _set_speakers(
        self, recording: int, find: Callable[[], list[Draft]], name: str | None, *traits: str | None
    ) -> list[Draft]:
        speakers = self._storage.speakers
        with self._storage.transaction():
            alias = name if is_machines_label(name) and not speakers.knows(name) else None
            name = None if name is None or alias else speakers.declare(name, *traits, stays=False)
            steps = [([each], [replace(each, speaker=name, alias=alias)]) for each in find()]
            saved = self._edit(recording, "speaker", lambda: steps)
        self._background.refresh(saved)
        return saved

    def _edit(
        self, recording: int, operation: str, plan: Callable[[], Sequence[Step]], typed: str = ""
    ) -> list[Draft]:
        history = self._history
        while True:
            history.prepare(steps := plan())
            with self._committing() as saved:
                if history.is_current(steps):
                    if typed:
                        self._storage.words.allow_again(typed, steps[0][1][0])
                    saved += history.record(recording, operation, steps, self._signature)
                    return saved

    @contextmanager
    def _committing(self) -> Iterator[list[Draft]]:
        """Hold a transaction, then start what follows from the drafts that were put in the list."""
        saved: list[Draft] = []
        with self._storage.transaction():
            known = self._storage.words.by_text()
            yield saved
            now = self._storage.words.by_text()
        changed = () if now is known else sorted(known.keys() ^ now.keys())
        words = [now.get(text) or known[text] for text in changed]
        if saved:
            speakers = {draft.speaker for draft in saved if draft.speaker}
            self._background.follow(saved[0], words, speakers)


def _at(drafts: Sequence[Draft], time: Seconds) -> Draft:
    return next((each for each in reversed(drafts) if each.start <= time), drafts[0])
