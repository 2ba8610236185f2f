"""The tables of speakers: their traits, their adapted voices and their embeddings."""

import io
import unicodedata
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from tingzhun.core.errors import NotFoundError, WorkspaceError
from tingzhun.core.messages import Message
from tingzhun.core.units import Floats
from tingzhun.core.weights import Voice
from tingzhun.language.accents import mergers_of
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.storage.database import Database

MAX_SPEAKER_NAME_LENGTH = 100

_EXAMPLES = "examples"
_IS_SHOWN = (
    "(is_declared OR speakers.name IN "
    "(SELECT speaker FROM recordings) OR EXISTS "
    "(SELECT 1 FROM utterances WHERE speaker = speakers.name))"
)


@dataclass(frozen=True)
class Speaker:
    name: str
    accent: str | None
    gender: str | None
    confirmed: int  # utterances
    taught: int  # of those, how many the last adaptation saw
    has_voice: bool


@dataclass(frozen=True)
class StoredVoice:
    version: str  # new with each adaptation
    fingerprint: str  # of the phone model and group layers that it was fitted to
    arrays: bytes | None  # in NumPy's .npz format: a `Voice` and `examples`, as far as kept
    uses_wording: bool

    def load(self) -> Voice | None:
        parts = {n: a if a.ndim else float(a) for n, a in self._read().items() if n != _EXAMPLES}
        return Voice(**parts) if parts else None  # type: ignore[arg-type]

    @property
    def examples(self) -> list[int]:
        """The ids of the utterances that they are cut from."""
        return list(map(int, self._read().get(_EXAMPLES, ())))

    def _read(self) -> dict[str, Floats]:
        return dict(np.load(io.BytesIO(self.arrays))) if self.arrays else {}


class SpeakerTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Speaker]:
        rows = self._database.rows(
            "SELECT name, accent, gender, "
            "(SELECT count(*) FROM utterances u JOIN recordings r ON r.id = u.recording "
            " WHERE u.speaker = speakers.name AND is_confirmed AND NOT is_trashed), "
            "(SELECT count(*) FROM taught WHERE speaker = name), "
            "EXISTS (SELECT 1 FROM voices WHERE speaker = name AND arrays IS NOT NULL) "
            f"FROM speakers WHERE {_IS_SHOWN} ORDER BY name"
        )
        return [Speaker(*row[:-1], bool(row[-1])) for row in rows]  # type: ignore[call-arg]

    def knows(self, name: str | None) -> bool:
        query = f"SELECT 1 FROM speakers WHERE name = ? AND {_IS_SHOWN}"
        return bool(name and self._database.rows(query, name))

    def get(self, name: str) -> Speaker:
        known = self.all()
        found = next((each for each in known if each.name == tidy_name(name)), None)
        if found is None:
            names = ", ".join(each.name for each in known) or Message("none_yet")
            raise NotFoundError(
                Message("no_speaker", name=name, folder=self._database.folder, names=names)
            )
        return found

    def declare(
        self, name: str, accent: str | None = None, gender: str | None = None, *, stays: bool = True
    ) -> str:
        """Make the speaker if need be, and set whichever traits are given.

        A new one is listed only while someone has the name, unless it `stays`.
        """
        mergers_of(accent)  # refuses a bad pair
        self._database.rows(
            "INSERT INTO speakers VALUES (?1, nullif(?2, ''), nullif(?3, ''), ?4) "
            "ON CONFLICT (name) DO UPDATE SET "
            f"is_declared = CASE WHEN {_IS_SHOWN} THEN is_declared ELSE ?4 END, "
            "accent = nullif(coalesce(?2, accent), ''), "
            "gender = nullif(coalesce(?3, gender), '')",
            *(name := tidy_name(name), accent, gender, stays),
        )
        return name

    def traits(self, name: str | None) -> tuple[str | None, ...]:
        """Return the accent and the gender, or nothing if there is no such speaker."""
        rows = self._database.rows("SELECT accent, gender FROM speakers WHERE name = ?", name)
        return tuple(rows[0]) if rows else ()

    def rename(self, name: str, to: str) -> None:
        """Rename a speaker everywhere. If there is one called `to` already, the two become one."""
        database, name, to = self._database, self.get(name).name, tidy_name(to)
        with database.transaction():
            self._replace_guesses(name, to)
            if name == to or not database.rows("SELECT 1 FROM speakers WHERE name = ?", to):
                database.rows("UPDATE speakers SET name = ? WHERE name = ?", to, name)
                return
            if not self.knows(to):
                self.declare(to, *self.traits(name))
            for table in ("recordings", "utterances", "outlines"):
                database.rows(f"UPDATE {table} SET speaker = ? WHERE speaker = ?", to, name)
            database.rows("DELETE FROM speakers WHERE name = ?", name)

    def delete(self, name: str) -> None:
        with self._database.transaction():
            self._replace_guesses(name, None)
            self._database.rows("DELETE FROM speakers WHERE name = ?", name)
        self._database.scrub()

    def voice(self, name: str) -> StoredVoice | None:
        query = "SELECT version, fingerprint, arrays, uses_wording FROM voices WHERE speaker = ?"
        return next((StoredVoice(*row) for row in self._database.rows(query, name)), None)

    def save_voice(
        self,
        name: str,
        fingerprint: str,
        voice: Voice | None,
        taught: Iterable[Draft],
        *,
        uses_wording: bool,
        examples: Sequence[int] = (),
    ) -> None:
        """Replace the speaker's voice, and the list of the utterances that it was learned from."""
        file = io.BytesIO()
        parts = asdict(voice) if voice else {}
        if examples:
            parts[_EXAMPLES] = examples
        if parts:
            np.savez(file, **parts)
        self._database.rows("DELETE FROM voices WHERE speaker = ?", name)
        self._database.rows(
            "INSERT INTO voices VALUES (?, ?, ?, ?, ?)",
            *(name, uuid.uuid4().hex, fingerprint, file.getvalue() or None, uses_wording),
        )
        for draft in taught:
            self._database.rows("INSERT INTO taught VALUES (?, ?, ?)", name, draft.id, draft.text)

    def delete_stale_voice(self, name: str, fingerprint: str) -> None:
        query = "DELETE FROM voices WHERE speaker = ? AND fingerprint != ?"
        self._database.rows(query, name, fingerprint)

    def delete_voice_taught_by(self, utterance: int) -> None:
        taught = "SELECT speaker FROM taught WHERE utterance = ?"
        self._database.rows(f"DELETE FROM voices WHERE speaker IN ({taught})", utterance)

    def taught_texts(self, name: str, limit: int) -> list[str]:
        """Return the latest texts that the speaker's voice was learned from."""
        query = "SELECT text FROM taught WHERE speaker = ? ORDER BY utterance DESC LIMIT ?"
        return [text for (text,) in self._database.rows(query, name, limit)]

    def embeddings(self, name: str, fingerprint: str, limit: int) -> list[Floats]:
        """Return those of the speaker's latest utterances, by the model with that fingerprint."""
        rows = self._database.rows(
            "SELECT vector FROM prints JOIN utterances ON id = utterance "
            "WHERE speaker = ? AND fingerprint = ? ORDER BY id DESC LIMIT ?",
            *(name, fingerprint, limit),
        )
        return [np.frombuffer(vector, "<f4") for (vector,) in rows]

    def embeddings_in(self, recording: int, fingerprint: str) -> list[tuple[int, float, Floats]]:
        """Return the id, the length in seconds and the embedding of each utterance, in order."""
        rows = self._database.rows(
            "SELECT id, json_extract(body, '$.end') - start, vector FROM prints "
            "JOIN utterances ON id = utterance WHERE recording = ? AND fingerprint = ? "
            "ORDER BY start",
            *(recording, fingerprint),
        )
        return [(number, length, np.frombuffer(vector, "<f4")) for number, length, vector in rows]

    def save_embedding(self, utterance: int, fingerprint: str, embedding: Floats) -> None:
        vector = embedding.astype("<f4").tobytes()
        self._database.rows("REPLACE INTO prints VALUES (?, ?, ?)", utterance, fingerprint, vector)

    def _replace_guesses(self, name: str, to: str | None) -> None:
        for table in ("utterances", "outlines"):
            self._database.rows(f"UPDATE {table} SET guess = ? WHERE guess = ?", to, name)


def tidy_name(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not 0 < len(name) <= MAX_SPEAKER_NAME_LENGTH or not name.isprintable():
        raise WorkspaceError(Message("bad_speaker_name", maximum=MAX_SPEAKER_NAME_LENGTH))
    return name
