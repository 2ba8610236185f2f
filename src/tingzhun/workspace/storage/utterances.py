"""The table of utterances, with their index of syllables and the stamps of their changes."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from tingzhun.core.errors import NotFoundError, WorkspaceError
from tingzhun.core.messages import Message
from tingzhun.core.units import Seconds
from tingzhun.language.lexicon import Lexicon
from tingzhun.workspace.editing.drafts import SAME_TIME, Draft
from tingzhun.workspace.storage.database import Database
from tingzhun.workspace.storage.draft_rows import FIELDS, Glimpse, draft_of, row_of
from tingzhun.workspace.storage.syllable_index import pairs_of_columns, pairs_of_word

NOT_TRASHED = "recording IN (SELECT id FROM recordings WHERE NOT is_trashed)"

_SAVED = f"{FIELDS}, revision, text"
_CHANNEL, _END = "json_extract(body, '$.channel')", "json_extract(body, '$.end')"
_LATER = "recording = ? AND start > ?"
_MAX_IN_FULL = 30  # changed utterances that are reported with all their candidates
_MAX_UTTERANCE: Seconds = 900
_SLACK: Seconds = 0.05  # by which a new utterance may overlap another


@dataclass(frozen=True)
class Changes:
    stamp: int
    drafts: list[Draft]
    removed: list[int]
    is_brief: bool


class UtteranceTable:
    """Queries return drafts in time order, and none from a recording that is in the trash.

    With `is_brief`, each column has only its best candidate. Such a draft must never be saved.
    """

    def __init__(self, database: Database, lexicon: Lexicon) -> None:
        self._database, self._lexicon = database, lexicon

    def find(self, utterance: int, *, is_brief: bool = False) -> Draft | None:
        return next(iter(self._select("id = ?", utterance, is_brief=is_brief)), None)

    def get(self, utterance: int, *, is_brief: bool = False) -> Draft:
        if (draft := self.find(utterance, is_brief=is_brief)) is None:
            raise NotFoundError(Message("no_utterance", utterance=utterance))
        return draft

    def of_recording(self, recording: int, *, is_brief: bool = False) -> list[Draft]:
        return self._select("recording = ?", recording, is_brief=is_brief)

    def overlapping(
        self, recording: int, start: Seconds, end: Seconds, *, is_brief: bool = False
    ) -> list[Draft]:
        near = f"recording = ? AND start BETWEEN ? AND ? AND {_END} > ?"
        return self._select(near, recording, start - _MAX_UTTERANCE, end, start, is_brief=is_brief)

    def in_place_of(self, *drafts: Draft) -> list[Draft]:
        """Return the drafts that now have the time of these, which follow each other."""
        first, end = drafts[0], drafts[-1].end - SAME_TIME
        found = self.overlapping(first.recording, first.start + SAME_TIME, end)
        return [each for each in found if each.channel == first.channel]

    def check_free(self, recording: int, start: Seconds, end: Seconds) -> None:
        if self.overlapping(recording, start + _SLACK, end - _SLACK, is_brief=True):
            raise WorkspaceError(Message("gap_filled"))

    def containing(self, recording: int, text: str) -> list[Draft]:
        return self._select("recording = ? AND instr(text, ?)", recording, text)

    def sounding_like(self, recording: int, texts: Iterable[str]) -> list[Draft]:
        """Return the unconfirmed drafts that share a pair of syllables with any of the texts."""
        pairs = [pair for text in texts for pair in pairs_of_word(text, self._lexicon)]
        return self._select(
            "id IN (SELECT utterance FROM syllables WHERE recording = ? "
            "AND pair IN (SELECT value FROM json_each(?)))",
            *(recording, json.dumps(pairs)),
        )

    def texts_beside(self, draft: Draft) -> dict[int, str]:
        """Return the texts of the other utterances in its recording, by their ids."""
        query = "SELECT id, text FROM utterances WHERE recording = ? AND id != ? ORDER BY start"
        return dict(map(tuple, self._database.rows(query, draft.recording, draft.id)))

    def labelled(self, recording: int, label: str | None) -> list[Draft]:
        """Return the drafts whose `Draft.label` is this."""
        own = f"coalesce(speaker, json_extract(body, '$.alias'), guess, {_CHANNEL})"
        return self._select(f"recording = ? AND {own} IS ?", recording, label)

    def guessed_with_voice(self, recording: int, name: str) -> list[Draft]:
        """Return the brief drafts that were guessed to be this speaker's, if they have a voice."""
        own = "recording = ? AND guess = ? AND guess IN (SELECT speaker FROM voices)"
        return self._select(own, recording, name, is_brief=True)

    def with_voices(self, recording: int) -> list[Draft]:
        """Return the brief drafts whose speaker, named or guessed, has a voice. No sample is."""
        own = (
            "recording IN (SELECT id FROM recordings WHERE id = ? AND NOT is_sample) "
            "AND coalesce(speaker, guess) IN (SELECT speaker FROM voices)"
        )
        return self._select(own, recording, is_brief=True)

    def confirmed_of(self, speaker: str) -> list[Draft]:
        return self._select("speaker = ? AND is_confirmed", speaker)

    def latest_confirmed_of(self, speaker: str, limit: int) -> list[Draft]:
        """Return them as brief drafts."""
        latest = "SELECT id FROM utterances WHERE speaker = ? AND is_confirmed ORDER BY id DESC"
        return self._select(f"id IN ({latest} LIMIT ?)", speaker, limit, is_brief=True)

    def latest_of(self, speaker: str, limit: int) -> list[Draft]:
        latest = "SELECT id FROM utterances WHERE speaker = ? AND text != '' ORDER BY id DESC"
        return self._select(f"id IN ({latest} LIMIT ?)", speaker, limit)

    def glimpse(self, utterance: int) -> Glimpse | None:
        query = f"SELECT * FROM utterances WHERE id = ? AND {NOT_TRASHED}"
        return next(map(Glimpse, self._database.rows(query, utterance)), None)

    def glimpse_after(self, utterance: int) -> Glimpse | None:
        """Return a glimpse of the next utterance in its channel."""
        query = (
            "SELECT next.* FROM utterances own JOIN utterances next USING (recording) "
            "WHERE own.id = ? AND next.start > own.start AND json_extract(next.body, '$.channel') "
            "IS json_extract(own.body, '$.channel') ORDER BY next.start LIMIT 1"
        )
        return next(map(Glimpse, self._database.rows(query, utterance)), None)

    def next_in_channel(self, draft: Draft) -> Draft | None:
        return self.find(self.neighbour(draft, 1) or 0)

    def neighbour(self, draft: Draft, step: Literal[-1, 1]) -> int | None:
        """Return the id of the utterance before or after it in its channel, even in the trash."""
        side, order = (">", "ASC") if step > 0 else ("<", "DESC")
        number: int | None = self._database.value(
            f"SELECT id FROM utterances WHERE recording = ? AND start {side} ? AND {_CHANNEL} IS ? "
            f"ORDER BY start {order} LIMIT 1",
            *(draft.recording, draft.start, draft.channel),
        )
        return number

    def before(self, draft: Draft) -> Draft | None:
        return self.find(self.neighbour(draft, -1) or 0)

    def leading_to(self, draft: Draft, time: Seconds, limit: int) -> list[Draft]:
        """Return the last brief drafts in its channel that start before a time."""
        last = (
            f"SELECT id FROM utterances WHERE recording = ? AND start < ? AND {_CHANNEL} IS ? "
            "ORDER BY start DESC LIMIT ?"
        )
        values = draft.recording, time, draft.channel, limit
        return self._select(f"id IN ({last})", *values, is_brief=True)

    def following_with_same_topic(self, draft: Draft) -> list[Draft]:
        """Return the drafts after it, up to the first that has another topic."""
        other = "SELECT min(start) FROM utterances WHERE recording = ?1 AND start > ?2"
        own = f"{_LATER} AND start < coalesce(({other} AND topic IS NOT ?3), 1e9)"
        return self._select(own, draft.recording, draft.start, draft.topic)

    def later_unconfirmed(
        self, draft: Draft, limit: int, speaker: str | None = None
    ) -> list[Draft]:
        """Return the next unconfirmed drafts: anyone's, or only that speaker's."""
        own = f"{_LATER} AND NOT is_confirmed AND (?3 IS NULL OR speaker = ?3)"
        return self._select(own, draft.recording, draft.start, speaker, limit=limit)

    def reached(self, recording: int, channel: str | None) -> Seconds:
        """Return the time at which the channel's last utterance ends."""
        end = self._database.value(
            f"SELECT {_END} FROM utterances WHERE recording = ? AND {_CHANNEL} IS ? "
            "ORDER BY start DESC LIMIT 1",
            *(recording, channel),
        )
        return float(end or 0)

    def delete_unfinished(self, recording: int, time: Seconds) -> None:
        """Delete the utterances that go past a time, unless an edit or a turn's end holds them."""
        self._database.rows(
            f"DELETE FROM utterances WHERE recording = ?1 AND {_END} > ?2 + {_SLACK} "
            f"AND start + {_SLACK} > (SELECT closed_until FROM recordings WHERE id = ?1) "
            "AND NOT EXISTS (SELECT 1 FROM utterances later "
            " WHERE recording = ?1 AND later.start >= utterances.start AND later.revision)",
            *(recording, time),
        )

    def stamp(self) -> int:
        """Return the number of the latest change to any utterance."""
        return int(self._database.value("SELECT coalesce(max(stamp), 0) FROM changes"))

    def changes(self, recording: int, since: int | None, also: int = 0) -> Changes:
        """Return all its utterances, or utterance `also` and those changed `since` a stamp."""
        stamp = self.stamp()  # first, so that a change meanwhile is reported twice and not never
        if since is None:
            return Changes(stamp, self.of_recording(recording, is_brief=True), [], True)
        query = "SELECT utterance FROM changes WHERE recording = ? AND stamp > ?"
        numbers = {number for (number,) in self._database.rows(query, recording, since)}
        is_brief = len(numbers) > _MAX_IN_FULL
        drafts = self._select(
            f"id IN ({query} UNION SELECT ?)", recording, since, also, is_brief=is_brief
        )
        return Changes(stamp, drafts, sorted(numbers - {each.id for each in drafts}), is_brief)

    def save(self, draft: Draft) -> Draft:
        """Insert or update it, and index its syllables. A draft with the id 0 gets a new one."""
        database = self._database
        with database.transaction():
            updates = ", ".join(f"{name} = excluded.{name}" for name in _SAVED.split(", ")[2:])
            number = database.insert(
                f"INSERT INTO utterances ({_SAVED}, is_delivered) VALUES (?{', ?' * 10}) "
                f"ON CONFLICT (id) DO UPDATE SET {updates}",
                *(*row_of(draft), draft.revision, draft.text, draft.is_delivered),
            )
            [row] = database.rows("SELECT * FROM utterances WHERE id = ?", draft.id or number)
            draft = draft_of(row)
            database.rows("DELETE FROM syllables WHERE utterance = ?", draft.id)
            pairs = [] if draft.is_confirmed else [*pairs_of_columns(draft.columns, self._lexicon)]
            database.rows(
                "INSERT INTO syllables SELECT ?, value, ? FROM json_each(?)",
                *(draft.recording, draft.id, json.dumps(pairs)),
            )
        return draft

    def delete(self, utterance: int) -> None:
        self._database.rows("DELETE FROM utterances WHERE id = ?", utterance)

    def mark_delivered(self, utterance: int) -> None:
        self._database.rows("UPDATE utterances SET is_delivered = 1 WHERE id = ?", utterance)

    def mark_all_delivered(self, recording: int) -> None:
        self._database.rows("UPDATE utterances SET is_delivered = 1 WHERE recording = ?", recording)

    def set_guess(self, utterance: int, label: str | None) -> None:
        query = "UPDATE utterances SET guess = ?2 WHERE id = ?1 AND guess IS NOT ?2"
        self._database.rows(query, utterance, label)

    def clear_guesses(self, recording: int) -> None:
        query = "UPDATE utterances SET guess = NULL WHERE recording = ? AND guess IS NOT NULL"
        self._database.rows(query, recording)

    def set_topic_of_unconfirmed(self, recording: int, topic: int | None) -> None:
        query = "UPDATE utterances SET topic = ? WHERE recording = ? AND NOT is_confirmed"
        self._database.rows(query, topic, recording)

    def _select(
        self, condition: str, *values: object, limit: int = -1, is_brief: bool = False
    ) -> list[Draft]:
        query = f"SELECT * FROM utterances WHERE {condition} AND {NOT_TRASHED}"
        rows = self._database.rows(f"{query} ORDER BY recording, start, id LIMIT ?", *values, limit)
        return [draft_of(row, is_brief=is_brief) for row in rows]
