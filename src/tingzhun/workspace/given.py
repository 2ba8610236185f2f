"""What a recording's searches are told by the user: its pack, terms, topic and traits."""

import json
import logging
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from tingzhun.core.errors import FormatError
from tingzhun.domain.guidance import Guidance
from tingzhun.formats.output_folder import write_whole
from tingzhun.workspace.database import Database
from tingzhun.workspace.evidence_cache import CACHE
from tingzhun.workspace.recordings import Recording

_OF_GUIDANCE = ("term_files", "domain", "grammar", "term_weight", "accent", "gender")

logger = logging.getLogger(__name__)


class Given:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._loaded = lru_cache(16)(self._load)

    def of(self, recording: int, topic: int | None) -> Guidance:
        """The same object for as long as the recording's settings stay the same."""
        query = "SELECT options, terms FROM recordings WHERE id = ?"
        for options, terms in self._database.rows(query, recording):
            return self._loaded(recording, options, terms, topic)
        return Guidance()

    def text(self, number: int | None) -> str:
        return self._database.value("SELECT text FROM topics WHERE id = ?", number) or ""

    def store(self, text: str | None) -> int | None:
        """The number of a topic's or a term list's text."""
        if text is None:
            return None
        known = self._database.value("SELECT id FROM topics WHERE text = ?", text)
        query = "INSERT INTO topics (text) VALUES (?) RETURNING id"
        return int(known or self._database.value(query, text))

    def change(self, recording: Recording, settings: Mapping[str, Any]) -> None:
        texts = {
            name: settings[name].strip() or None for name in ("terms", "topic") if name in settings
        }
        options = recording.options | {name: settings[name] for name in settings.keys() - texts}
        database, number = self._database, recording.id
        with database.writing():
            database.rows(
                "UPDATE recordings SET options = ? WHERE id = ?", json.dumps(options), number
            )
            stored = {name: self.store(text) for name, text in texts.items()}
            for name, text in stored.items():
                database.rows(f"UPDATE recordings SET {name} = ? WHERE id = ?", text, number)
            if stored.get("topic", recording.topic) != recording.topic:
                query = "UPDATE utterances SET topic = ? WHERE recording = ? AND NOT is_confirmed"
                database.rows(query, stored["topic"], number)

    def _load(self, recording: int, stored: str, terms: int | None, topic: int | None) -> Guidance:
        if topic is not None:
            return self._loaded(recording, stored, terms, None).with_topic(self.text(topic))
        options = {name: each for name, each in json.loads(stored).items() if name in _OF_GUIDANCE}
        if terms is not None:  # as a file, it is read like any list, and compiled only once
            path = self._database.folder / CACHE / str(recording) / f"terms-{terms}.txt"
            write_whole(path, self.text(terms).encode())
            options["term_files"] = [*options.get("term_files", ()), path]
        try:
            return Guidance.load(**options)
        except FormatError as error:  # the workspace has moved, or the file has
            logger.warning("Going on without the recording's terms: %s", error)
            return Guidance(accent=options.get("accent"), gender=options.get("gender"))
