"""Recordings and drafts as the API's JSON."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from tingzhun.core.messages import translated
from tingzhun.core.terms import Term
from tingzhun.server.service import Service
from tingzhun.workspace.editing.cells import Cell
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.editing.rebasing import Pairing, Seen
from tingzhun.workspace.storage.recordings import Recording
from tingzhun.workspace.storage.utterances import Changes

Json = dict[str, Any]


def recording_view(recording: Recording, service: Service) -> Json:
    options = recording.options
    if recording.id in service.streams.values():
        state = "live"
    elif recording.is_complete:
        state = "complete"
    else:
        state = "recognising" if recording.id in service.queue.waiting else "stopped"
    names = "id", "name", "added", "length", "reached", "utterances", "confirmed", "speaker"
    return {name: getattr(recording, name) for name in names} | {
        "state": state,
        "ahead": service.queue.ahead_of(recording),
        "seconds_left": service.queue.seconds_left(recording) if state == "recognising" else None,
        "note": recording.note and translated(recording.note),
        "track": recording.track,
        "numbers": options.get("numbers", "digits"),
        "is_live": recording.is_live,
        "domain": options.get("domain") and Path(options["domain"]).name,
        "proposer": options.get("proposer"),
    }


def changes_view(changes: Changes) -> Json:
    return {
        "stamp": changes.stamp,
        "utterances": [draft_view(each, is_brief=changes.is_brief) for each in changes.drafts],
        "removed": changes.removed,
    }


def word_view(word: Term) -> Json:
    return {"text": word.text, "times": word.weight, "aliases": word.aliases}


def draft_view(draft: Draft, *, is_brief: bool = False) -> Json:
    return {
        "id": draft.id,
        "start": draft.start,
        "end": draft.end,
        "text": draft.text,
        "traditional": draft.traditional,
        "label": draft.label,
        "speaker": draft.speaker,
        "confirmed": draft.is_confirmed,
        "revision": draft.revision,
        "suggestion": draft.suggested_text,
        "differences": _differences(draft),
        "channel": draft.channel,
        "conflicts": [
            {"term": each.term, "place": each.place, "homes": each.homes}
            for each in draft.standing_conflicts
        ],
        "cells": list(map(_cell, draft.cells)),
        "cell_ids": [cell.id for cell in draft.cells],
        "candidates": None
        if is_brief
        else [[(c.text, c.probability) for c in column.candidates] for column in draft.columns],
    }


def _cell(cell: Cell) -> tuple[object, ...]:
    column = cell.column
    sureness = round(column.candidates[0].probability, 3)
    written = cell.lead + cell.written
    return column.start, column.end, written, cell.mark, column.best, sureness, cell.state


def _differences(draft: Draft) -> list[tuple[int, int, str]]:
    """Return the spans of the text that the suggestion changes, each with its new text."""
    if (suggested := draft.suggested_text) is None:
        return []
    wanted = replace(Seen.of(draft), text=suggested, cells=())
    return [change[:3] for change in Pairing(wanted, [draft]).differences()]
