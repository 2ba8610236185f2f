"""A workspace's storage as one object: its tables, its settings and its transactions."""

import hashlib
from pathlib import Path

from tingzhun.language.lexicon import Lexicon
from tingzhun.workspace.storage.edits import EditTable
from tingzhun.workspace.storage.folder import keep_reserve, make_private, remove_leftovers
from tingzhun.workspace.storage.proposals import ProposalTable
from tingzhun.workspace.storage.recordings import RecordingTable
from tingzhun.workspace.storage.search_index import SearchIndex
from tingzhun.workspace.storage.speakers import SpeakerTable
from tingzhun.workspace.storage.upgrading import open_database
from tingzhun.workspace.storage.utterances import UtteranceTable
from tingzhun.workspace.storage.words import WordTable

DEFAULT_SETTINGS = {"adapt_every": 20, "cache_megabytes": 2000}


class Storage:
    def __init__(self, folder: Path, lexicon: Lexicon) -> None:
        self.folder = folder
        self._database = database = open_database(folder)
        make_private(folder)
        remove_leftovers(folder)
        keep_reserve(folder)
        self.recordings = RecordingTable(database)
        self.utterances = UtteranceTable(database, lexicon)
        self.search_index = SearchIndex(database, self.utterances, lexicon)
        self.edits = EditTable(database)
        self.proposals = ProposalTable(database)
        self.speakers = SpeakerTable(database)
        self.words = WordTable(database)
        self.transaction, self.snapshot = database.transaction, database.snapshot
        self.watchers, self.wake_watchers = database.watchers, database.wake_watchers

    def identity(self) -> str:
        """Return a name that no other workspace has, not even a copy of this one."""
        own = f"{self.setting('identity')} {self.folder.resolve()}"
        return hashlib.sha256(own.encode(errors="replace")).hexdigest()[:16]

    def setting(self, name: str) -> int:
        stored = self._database.value("SELECT value FROM settings WHERE name = ?", name)
        return DEFAULT_SETTINGS[name] if stored is None else int(stored)

    def change_setting(self, name: str, value: int) -> None:
        if name not in DEFAULT_SETTINGS or value < 0:
            raise ValueError(f"the settings are {' and '.join(DEFAULT_SETTINGS)}, from 0 up")
        self._database.rows("REPLACE INTO settings VALUES (?, ?)", name, int(value))

    def close(self) -> None:
        self._database.close()
