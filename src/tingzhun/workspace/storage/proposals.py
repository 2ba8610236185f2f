"""The table of what other recognisers have proposed for each stretch of a recording."""

from tingzhun.core.units import Seconds, to_milliseconds
from tingzhun.workspace.storage.database import Database


class ProposalTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, recording: int, channel: str | None, start: Seconds) -> str | None:
        text: str | None = self._database.value(
            "SELECT text FROM proposals WHERE recording = ? AND channel = ? AND milliseconds = ?",
            *(recording, channel or "", to_milliseconds(start)),
        )
        return text

    def save(self, recording: int, channel: str | None, start: Seconds, text: str) -> None:
        query = "REPLACE INTO proposals VALUES (?, ?, ?, ?)"
        self._database.rows(query, recording, channel or "", to_milliseconds(start), text)
