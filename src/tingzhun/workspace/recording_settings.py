"""What the user has told a recording's searches: its pack, terms, topic and traits."""

import json
import logging
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message
from tingzhun.domain.guidance import Guidance, TypedTerms
from tingzhun.domain.pack import pack_version
from tingzhun.workspace.storage.folder import CACHE
from tingzhun.workspace.storage.recordings import Recording
from tingzhun.workspace.storage.tables import Storage

_OF_GUIDANCE = ("term_files", "domain", "grammar", "term_weight", "accent", "gender")

logger = logging.getLogger(__name__)


class RecordingSettings:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._loaded = lru_cache(16)(self._load)

    def guidance(self, recording: int, topic: int | None) -> Guidance:
        """Return them as guidance, which is the same object for as long as they stay the same."""
        row = self._storage.recordings.settings_row(recording)
        if not row:
            return Guidance()
        options = json.loads(row[0])
        version = pack_version(options.get("domain"), options.get("grammar"))
        return self._loaded(recording, *row, topic, version)

    def change(self, recording: Recording, settings: Mapping[str, Any]) -> None:
        """Store `terms` and `topic`, which are texts, and any other settings as options."""
        texts = {
            name: settings[name].strip() or None for name in ("terms", "topic") if name in settings
        }
        options = recording.options | {name: settings[name] for name in settings.keys() - texts}
        storage = self._storage
        with storage.transaction():
            stored = {name: storage.recordings.store_text(text) for name, text in texts.items()}
            stored["settings_revision"] = storage.edits.next_revision()
            storage.recordings.change(recording.id, options=json.dumps(options), **stored)
            if stored.get("topic", recording.topic) != recording.topic:
                storage.utterances.set_topic_of_unconfirmed(recording.id, stored["topic"])

    def _load(
        self, recording: int, stored: str, terms: int | None, topic: int | None, version: object
    ) -> Guidance:
        if topic is not None:
            return self._loaded(recording, stored, terms, None, version).with_topic(
                self._storage.recordings.text(topic)
            )
        options = {name: each for name, each in json.loads(stored).items() if name in _OF_GUIDANCE}
        typed = None
        if terms is not None:
            folder = self._storage.folder / CACHE / str(recording)
            typed = TypedTerms(self._storage.recordings.text(terms), folder)
        try:
            return Guidance.load(**options, typed=typed)
        except FormatError as error:  # the workspace has moved, a file has, or the list is unclear
            logger.warning(problem := Message("terms_unavailable", cause=error))
            accent, gender = options.get("accent"), options.get("gender")
            return Guidance(accent=accent, gender=gender, problems=(problem,))
