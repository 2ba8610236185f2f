"""The tables of speakers: their traits, their adapted voices and their embeddings."""

import io
import unicodedata
import uuid
from collections.abc import Iterable
from dataclasses import asdict, dataclass

import numpy as np

from tingzhun.core.errors import NotFoundError, WorkspaceError
from tingzhun.core.units import Floats
from tingzhun.core.weights import Voice
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.storage.database import Database

MAX_SPEAKER_NAME_LENGTH = 100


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
    arrays: bytes | None  # a `Voice` in NumPy's .npz format, if one was kept
    uses_wording: bool

    def load(self) -> Voice | None:
        if not self.arrays:
            return None
        arrays = np.load(io.BytesIO(self.arrays))
        return Voice(**{name: a if a.ndim else float(a) for name, a in arrays.items()})  # type: ignore[arg-type]


class SpeakerTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Speaker]:
        rows = self._database.rows(
            "SELECT name, accent, gender, "
            "(SELECT count(*) FROM utterances u JOIN recordings r ON r.id = u.recording "
            " WHERE u.speaker = s.name AND is_confirmed AND NOT is_trashed), "
            "(SELECT count(*) FROM taught WHERE speaker = s.name), "
            "EXISTS (SELECT 1 FROM voices WHERE speaker = s.name AND arrays IS NOT NULL) "
            "FROM speakers s ORDER BY name"
        )
        return [Speaker(*row[:-1], bool(row[-1])) for row in rows]  # type: ignore[call-arg]

    def knows(self, name: str | None) -> bool:
        return bool(name and self._database.rows("SELECT 1 FROM speakers WHERE name = ?", name))

    def get(self, name: str) -> Speaker:
        known = self.all()
        found = next((each for each in known if each.name == tidy_name(name)), None)
        if found is None:
            names = ", ".join(each.name for each in known) or "none yet"
            raise NotFoundError(f"there is no speaker {name} in {self._database.folder} ({names})")
        return found

    def declare(self, name: str, accent: str | None = None, gender: str | None = None) -> str:
        """Make the speaker if need be, and set whichever traits are given."""
        self._database.rows(
            "INSERT INTO speakers VALUES (?1, nullif(?2, ''), nullif(?3, '')) "
            "ON CONFLICT DO UPDATE SET "
            "accent = nullif(coalesce(?2, accent), ''), "
            "gender = nullif(coalesce(?3, gender), '')",
            *(name := tidy_name(name), accent, gender),
        )
        return name

    def rename(self, name: str, to: str) -> None:
        """Rename a speaker everywhere. If there is one called `to` already, the two become one."""
        database, name, to = self._database, self.get(name).name, tidy_name(to)
        with database.transaction():
            self._replace_guesses(name, to)
            if name == to or not self.knows(to):
                database.rows("UPDATE speakers SET name = ? WHERE name = ?", to, name)
                return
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
    ) -> None:
        """Replace the speaker's voice, and the list of the utterances that it was learned from."""
        file = io.BytesIO()
        if voice:
            np.savez(file, **asdict(voice))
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

    def save_embedding(self, utterance: int, fingerprint: str, embedding: Floats) -> None:
        vector = embedding.astype("<f4").tobytes()
        self._database.rows("REPLACE INTO prints VALUES (?, ?, ?)", utterance, fingerprint, vector)

    def _replace_guesses(self, name: str, to: str | None) -> None:
        for table in ("utterances", "outlines"):
            self._database.rows(f"UPDATE {table} SET guess = ? WHERE guess = ?", to, name)


def tidy_name(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not 0 < len(name) <= MAX_SPEAKER_NAME_LENGTH or not name.isprintable():
        raise WorkspaceError(
            f"a speaker's name has from 1 to {MAX_SPEAKER_NAME_LENGTH} printable characters"
        )
    return name
