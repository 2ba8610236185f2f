"""Speakers, and the voice and wording that each has been adapted to."""

import io
import unicodedata
import uuid
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from tingzhun.core.errors import NotFoundError, WorkspaceError
from tingzhun.core.evidence import Evidence, Heard, Proposed
from tingzhun.core.transcript import join_text
from tingzhun.core.units import FRAME_SECONDS
from tingzhun.core.voice import Voice
from tingzhun.domain.guidance import Guidance
from tingzhun.domain.library import Library
from tingzhun.language.lexicon import Lexicon
from tingzhun.recognizer import Recognizer
from tingzhun.search.anchors import place_proposal
from tingzhun.search.searcher import Searcher
from tingzhun.workspace.database import Database
from tingzhun.workspace.drafts import Draft
from tingzhun.workspace.evidence_cache import EvidenceCache
from tingzhun.workspace.store import Store

if TYPE_CHECKING:
    from tingzhun.learning.adaptation import Adaptation

LONGEST_NAME = 100
_MOST_LESSONS = 600  # the first 150, which hold what is held back, and the latest


@dataclass(frozen=True)
class Speaker:
    name: str
    accent: str | None
    gender: str | None
    confirmed: int  # utterances
    taught: int  # of those, how many the last adaptation saw
    has_voice: bool


class Voices:
    def __init__(
        self,
        database: Database,
        store: Store,
        evidence: EvidenceCache,
        recognizer: Callable[[], Recognizer],
        lexicon: Lexicon,
    ) -> None:
        self._database, self._store, self._evidence = database, store, evidence
        self._recognizer, self._lexicon = recognizer, lexicon
        self._loaded: dict[str, tuple[str, Voice | None, tuple[Library, ...]]] = {}

    def speakers(self) -> list[Speaker]:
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

    def speaker(self, name: str) -> Speaker:
        known = self.speakers()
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

    def guide(self, name: str, base: Guidance) -> Guidance:
        """A voice that was fitted to other models is fitted again first."""
        speaker = self.speaker(name)
        query = "SELECT * FROM voices WHERE speaker = ?"
        rows = self._database.rows(query, speaker.name)
        if rows and rows[0]["fingerprint"] != self._fingerprint(speaker):
            self.adapt(name)
            rows = self._database.rows(query, speaker.name)
        accent, gender = base.accent or speaker.accent, base.gender or speaker.gender
        base = replace(base, accent=accent, gender=gender)
        if not rows:
            return base
        loaded = self._loaded.get(speaker.name)
        if loaded is None or loaded[0] != rows[0]["version"]:
            self._loaded[speaker.name] = loaded = rows[0]["version"], *self._load(rows[0])
        _, voice, wording = loaded
        return replace(base, voice=voice, wording=(*base.wording, *wording))

    def adapt(self, name: str) -> "Adaptation":
        """From the speaker's confirmed utterances. Searches go on with the old voice meanwhile."""
        from tingzhun.learning.adaptation import adapt
        from tingzhun.learning.lessons import place_text

        database, speaker, searcher = (
            self._database,
            self.speaker(name),
            self._recognizer().searcher,
        )
        fingerprint = self._fingerprint(speaker)
        stale = "DELETE FROM voices WHERE speaker = ? AND fingerprint != ?"
        database.rows(stale, speaker.name, fingerprint)
        current = replace(self.guide(name, Guidance()), wording=())
        drafts = self._store.find("speaker = ? AND is_confirmed", speaker.name)
        used = drafts[:150] + drafts[150:][150 - _MOST_LESSONS :]
        lessons = [
            lesson
            for draft in used
            for lesson in place_text(
                _spoken(draft), [*self._own_evidence(draft, searcher)], searcher
            )
        ]
        result = adapt(lessons, searcher, current)
        with database.writing():
            now = {
                d.id: _spoken(d)
                for d in self._store.find("speaker = ? AND is_confirmed", speaker.name)
            }
            if drafts and all(now.get(draft.id) == _spoken(draft) for draft in drafts):
                self._save(speaker.name, fingerprint, result, drafts, result.voice or current.voice)
        return result

    def _save(
        self,
        name: str,
        fingerprint: str,
        result: "Adaptation",
        drafts: Sequence[Draft],
        voice: Voice | None,
    ) -> None:
        file = io.BytesIO()
        if voice:
            np.savez(file, **asdict(voice))
        self._database.rows("DELETE FROM voices WHERE speaker = ?", name)
        self._database.rows(
            "INSERT INTO voices VALUES (?, ?, ?, ?, ?)",
            *(name, uuid.uuid4().hex, fingerprint, file.getvalue() or None, result.uses_wording),
        )
        for draft in drafts:
            self._database.rows("INSERT INTO taught VALUES (?, ?, ?)", name, draft.id, draft.text)

    def _load(self, row: Any) -> tuple[Voice | None, tuple[Library, ...]]:
        voice = None
        if row["arrays"]:
            arrays = dict(np.load(io.BytesIO(row["arrays"])))
            voice = Voice(**{name: a if a.ndim else float(a) for name, a in arrays.items()})  # type: ignore[arg-type]
        if not row["uses_wording"]:
            return voice, ()
        from tingzhun.domain.compiling import wording_library

        query = "SELECT text FROM taught WHERE speaker = ? ORDER BY utterance DESC LIMIT ?"
        texts = self._database.rows(query, row["speaker"], _MOST_LESSONS)
        return voice, (wording_library((text for (text,) in texts), self._lexicon),)

    def _fingerprint(self, speaker: Speaker) -> str:
        phone_model = self._recognizer().searcher.phone_model
        groups = phone_model.group_layer(speaker.accent, speaker.gender)
        return f"{phone_model.fingerprint} {zlib.crc32(groups.tobytes())}"

    def _own_evidence(self, draft: Draft, searcher: Searcher) -> Iterator[Evidence]:
        for heard in self._evidence.of(draft):
            if (
                draft.start <= heard.start + FRAME_SECONDS
                and heard.end - FRAME_SECONDS <= draft.end
            ):
                yield heard.evidence
            elif min(heard.end, draft.end) - max(heard.start, draft.start) > 3 * FRAME_SECONDS:
                yield _part(heard, draft, searcher)


def tidy_name(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise WorkspaceError(f"a speaker's name has from 1 to {LONGEST_NAME} printable characters")
    return name


def _spoken(draft: Draft) -> str:
    return join_text(column.best for column in draft.columns)


def _part(heard: Heard, draft: Draft, searcher: Searcher) -> Evidence:
    """What is left to one half of a split."""
    evidence = heard.evidence
    first, stop = (round((time - heard.start) / FRAME_SECONDS) for time in (draft.start, draft.end))
    phones = searcher.phone_model.posteriors(evidence.hidden)
    anchors = place_proposal(evidence.proposal or (), phones, searcher.lexicon)
    own = tuple(
        Proposed(a.text, a.probabilities, a.mark) for a in anchors if first <= a.nucleus < stop
    )
    hidden = evidence.hidden[max(first, 0) : stop]
    return replace(evidence, hidden=hidden, proposal=evidence.proposal and own)
