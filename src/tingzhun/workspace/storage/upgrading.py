"""What SQL alone cannot do in moving a workspace from format 2 to 3."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tingzhun.core.terms import MAX_TERM_LENGTH
from tingzhun.core.transcript import join_text
from tingzhun.workspace.editing.cells import ID_BITS, Cells
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.editing.hunks import suggested_hunks
from tingzhun.workspace.editing.patches import Patch
from tingzhun.workspace.storage.database import Database
from tingzhun.workspace.storage.draft_rows import FIELDS, draft_of, load_cells, row_of
from tingzhun.workspace.storage.edits import EditTable
from tingzhun.workspace.storage.proposals import ProposalTable


def open_database(folder: Path) -> Database:
    """Open a workspace's database, and bring it to the present format."""
    return Database(folder, {3: _upgrade_to_3})


def _upgrade_to_3(database: Database) -> None:
    """Give cells their ids, turn whole versions into patches, and store the proposers' texts."""
    _convert_versions(database)
    for recording, options in database.rows("SELECT id, options FROM recordings"):
        drafts = list(_convert_utterances(database, recording))
        if json.loads(options).get("proposer"):
            _store_proposals(ProposalTable(database), drafts)


def _convert_versions(database: Database) -> None:
    edits = EditTable(database)
    query = (
        "SELECT *, (SELECT guess FROM utterances WHERE id = versions.id) AS guess "
        "FROM versions WHERE edit = ? AND is_after = ? ORDER BY start"
    )
    # A sample's text is no edit that anyone could undo.
    database.rows("DELETE FROM edits WHERE operation = 'learn'")
    for edit, operation in database.rows("SELECT id, operation FROM edits ORDER BY id"):
        before, after = ([*map(_draft, database.rows(query, edit, side))] for side in (0, 1))
        if operation in ("split", "merge"):
            edits.add_patch(edit, Patch.between(before, after))
            continue
        earlier = {draft.id: draft for draft in before}
        for draft in after:
            edits.add_patch(edit, Patch.between([earlier[draft.id]] if before else [], [draft]))
    database.rows("DROP TABLE versions")


def _convert_utterances(database: Database, recording: int) -> Iterator[Draft]:
    for (number,) in database.rows("SELECT id FROM utterances WHERE recording = ?", recording):
        [row] = database.rows("SELECT * FROM utterances WHERE id = ?", number)
        draft = _draft(row)
        if draft.revision:
            author = database.value(
                "SELECT author FROM receipts WHERE revision = ?", draft.revision
            )
            draft = replace(draft, authors=((author or "", draft.revision),))
        query = f"UPDATE utterances SET ({FIELDS}) = (?{', ?' * 7}) WHERE id = ?"
        database.rows(query, *row_of(draft), number)
        yield draft


def _store_proposals(proposals: ProposalTable, drafts: list[Draft]) -> None:
    """Store the machine's text as far as the cells still tell it."""
    texts: dict[tuple[str | None, float], list[str]] = defaultdict(list)
    for draft in sorted(drafts, key=lambda draft: draft.start):
        for start, end in draft.sources:
            texts[draft.channel, start] += [
                cell.machines_text + cell.mark
                for cell in draft.cells
                if start <= cell.column.moment < end
            ]
    for (channel, start), parts in texts.items():
        proposals.save(drafts[0].recording, channel, start, join_text(parts))


def _draft(row: Mapping[str, Any]) -> Draft:
    draft = draft_of(row)
    cells = _cells(draft.cells, draft.channel)
    suggestion = _cells(load_cells(json.loads(row["body"])["suggestion"] or []), draft.channel)
    return replace(
        draft, cells=cells, suggested=suggested_hunks(cells, suggestion) if suggestion else ()
    )


def _cells(cells: Cells, channel: str | None) -> Cells:
    """Name each cell after its time and text, so that it has one id in all its versions."""
    counts: Counter[str] = Counter()
    result, previous = [], None
    for cell in cells:
        counts[name := f"{channel} {cell.column.start} {cell.column.best}"] += 1
        digest = hashlib.sha256(f"{name} {counts[name]}".encode()).digest()
        # Each typed cell had a copy of all that its stretch replaced, which grew each time.
        was = cell.was
        is_copy = was and len(was) > 1 and (was == previous or len(was) > MAX_TERM_LENGTH)
        previous = was
        result.append(
            replace(
                cell,
                was="" if is_copy else was,
                is_mark_fixed=cell.state in ("typed", "scripted") and bool(cell.column.best),
                id=int.from_bytes(digest[: ID_BITS // 8]),
            )
        )
    return tuple(result)
