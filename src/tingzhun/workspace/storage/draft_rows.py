"""Drafts as rows. Released workspaces hold this JSON, so it changes only with a migration."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import astuple
from functools import cached_property
from typing import Any

from tingzhun.core.transcript import Candidate, Column, Conflict, CueEdit
from tingzhun.workspace.editing.cells import Cell, Cells
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.editing.hunks import Hunk

FIELDS = "id, recording, start, speaker, topic, is_confirmed, body, guess"


def row_of(draft: Draft) -> tuple[object, ...]:
    """Return a draft's values in the order of `FIELDS`."""
    body = {
        "end": draft.end,
        "channel": draft.channel,
        "sources": draft.sources,
        "cells": _dump(draft.cells),
        "suggested": dump_hunks(draft.suggested),
        "conflicts": list(map(astuple, draft.conflicts)),
        "cue_edits": draft.cue_edits,
        "alias": draft.alias,
        "authors": draft.authors,
        "translation": draft.translation,
    }
    head = draft.id or None, draft.recording, draft.start
    return *head, draft.speaker, draft.topic, draft.is_confirmed, compact_json(body), draft.guess


def draft_of(row: Mapping[str, Any], *, is_brief: bool = False) -> Draft:
    """Read a row. A brief draft has only each column's best candidate."""
    body, more = json.loads(row["body"]), dict(row)
    return Draft(
        row["id"],
        row["recording"],
        row["start"],
        body["end"],
        load_cells(body["cells"], 1 if is_brief else None),
        tuple(map(tuple, body["sources"])),
        body["channel"],
        row["speaker"],
        row["topic"],
        bool(row["is_confirmed"]),
        bool(more.get("is_delivered")),
        load_hunks(body.get("suggested", ())),
        more.get("revision", 0),
        more.get("guess"),
        tuple(
            Conflict(term, place, tuple(homes), *times)
            for term, place, homes, *times in body.get("conflicts", ())
        ),
        tuple(CueEdit(*each) for each in body.get("cue_edits", ())),
        body.get("alias"),
        tuple(map(tuple, body.get("authors", ()))),
        body.get("translation", ""),
    )


class Glimpse:
    """A row that is read only as far as it is needed, since a search goes through hundreds."""

    def __init__(self, row: Mapping[str, Any]) -> None:
        self._row = row
        self.id: int = row["id"]
        self.text: str = row["text"]

    @cached_property
    def candidates(self) -> list[list[tuple[str, float]]]:
        """Those of each column that was spoken."""
        return [each for _, _, each, *_ in json.loads(self._row["body"])["cells"] if each[0][0]]

    @cached_property
    def draft(self) -> Draft:
        return draft_of(self._row, is_brief=True)


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def dump_hunks(hunks: Iterable[Hunk]) -> list[list[object]]:
    return [[_dump(old), _dump(new), left, right] for old, new, left, right in hunks]


def load_hunks(rows: Iterable[list[Any]]) -> tuple[Hunk, ...]:
    return tuple(Hunk(load_cells(old), load_cells(new), *sides) for old, new, *sides in rows)


def load_cells(rows: list[list[Any]], maximum: int | None = None) -> Cells:
    return tuple(
        Cell(Column(start, end, tuple(Candidate(*each) for each in candidates[:maximum])), *rest)
        for start, end, candidates, *rest in rows
    )


def _dump(cells: Cells) -> list[list[object]]:
    return [
        [
            round(cell.column.start, 3),
            round(cell.column.end, 3),
            [(each.text, round(each.probability, 6)) for each in cell.column.candidates],
            *(cell.written, cell.mark, cell.state, cell.was, cell.is_glued),
            *(cell.is_mark_fixed, cell.lead, cell.id, cell.traditional, cell.is_form_fixed),
        ]
        for cell in cells
    ]
