"""Drafts as rows. Released workspaces hold this JSON, so it changes only with a migration."""

import json
from collections.abc import Mapping
from typing import Any

from tingzhun.core.transcript import Candidate, Column
from tingzhun.workspace.drafts import Cell, Cells, Draft

FIELDS = "id, recording, start, speaker, topic, is_confirmed, body"


def row_of(draft: Draft) -> tuple[object, ...]:
    """In the order of `FIELDS`."""
    body = {
        "end": draft.end,
        "channel": draft.channel,
        "sources": draft.sources,
        "cells": _dump(draft.cells),
        "suggestion": draft.suggestion and _dump(draft.suggestion),
    }
    text = json.dumps(body, ensure_ascii=False, separators=(",", ":"))
    head = draft.id or None, draft.recording, draft.start
    return *head, draft.speaker, draft.topic, draft.is_confirmed, text


def draft_of(row: Mapping[str, Any]) -> Draft:
    body, more = json.loads(row["body"]), dict(row)
    return Draft(
        row["id"],
        row["recording"],
        row["start"],
        body["end"],
        _load(body["cells"]),
        tuple(map(tuple, body["sources"])),
        body["channel"],
        row["speaker"],
        row["topic"],
        bool(row["is_confirmed"]),
        bool(more.get("is_delivered")),
        body["suggestion"] and _load(body["suggestion"]),
        more.get("revision", 0),
    )


def _dump(cells: Cells) -> list[list[object]]:
    return [
        [
            round(cell.column.start, 3),
            round(cell.column.end, 3),
            [(each.text, round(each.probability, 6)) for each in cell.column.candidates],
            *(cell.written, cell.mark, cell.state, cell.was, cell.is_glued),
        ]
        for cell in cells
    ]


def _load(rows: list[list[Any]]) -> Cells:
    return tuple(
        Cell(Column(start, end, tuple(Candidate(*each) for each in candidates)), *rest)
        for start, end, candidates, *rest in rows
    )
