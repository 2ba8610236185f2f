"""Routes for edits. Each says what its author saw, and can be sent again without harm."""

from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field
from starlette.responses import JSONResponse, Response

from tingzhun.core.errors import NotFoundError, WorkspaceError
from tingzhun.core.transcript import CueEdit
from tingzhun.server.errors import refusal
from tingzhun.server.parameters import ShortText
from tingzhun.server.service import Serving
from tingzhun.server.views import Json, changes_view, draft_view
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.editing.rebasing import column_at, moved_span
from tingzhun.workspace.editor import Editor
from tingzhun.workspace.workspace import Workspace

router = APIRouter(prefix="/api")

_EditText = Annotated[str, Field(max_length=10_000)]
_Time = Annotated[float, Field(ge=0, le=10**6)]
_OF_RECORDING = ("undo", "redo", "replace_all", "name_speaker", "fill")


class Edit(BaseModel, extra="forbid"):
    key: ShortText
    author: ShortText
    operation: Literal[
        "pick", "replace", "confirm", "accept", "split", "merge", "speaker", "cue",
        "undo", "redo", "replace_all", "name_speaker", "fill",
    ]  # fmt: skip
    utterance: int = 0
    revision: int = 0
    seen: _EditText | None = None  # the text that `start` and `stop` are places in
    seen_end: _Time = 0
    start: int = Field(0, ge=0)
    stop: int = Field(0, ge=0)
    text: _EditText | None = None
    old: _EditText | None = None
    at: _Time = 0
    to: _Time = 0
    kind: Literal["break", "join", "start", "end"] = "break"


@router.get("/utterances/{number}")
def utterance(service: Serving, number: int) -> Json:
    stamp = service.workspace.stamp()
    return {
        "stamp": stamp,
        "utterances": [draft_view(service.workspace.utterance(number))],
        "removed": [],
    }


@router.post("/recordings/{number}/edits")
def post_edit(service: Serving, number: int, edit: Edit) -> Response:
    workspace = service.workspace
    workspace.recordings.get(number)
    with service.editing:
        stamp, editor = workspace.stamp(), workspace.edit.signed(edit.author, edit.key)
        if editor.has_receipt(edit.key):
            pass
        elif edit.operation in _OF_RECORDING:
            _on_recording(workspace, editor, number, edit)
        else:
            draft = _current(workspace, number, edit)
            if draft is None or _clashes(draft, editor, edit):
                message = "the utterance was edited elsewhere"
                return refusal(409, message, theirs=draft and draft_view(draft))
            _on_utterance(editor, draft, edit)
    return JSONResponse(changes_view(workspace.changes(number, stamp, also=edit.utterance)))


def _current(workspace: Workspace, recording: int, edit: Edit) -> Draft | None:
    try:
        draft = workspace.utterance(edit.utterance)
    except NotFoundError:
        return None
    if draft.recording != recording:
        raise NotFoundError(f"utterance {draft.id} is not in recording {recording}")
    return workspace.diarizer.rejoined(draft, edit.seen_end)


def _clashes(draft: Draft, editor: Editor, edit: Edit) -> bool:
    """Return whether another author changed the text. The machine's changes never clash."""
    is_foreign = draft.revision != edit.revision and editor.last_author(draft) != edit.author
    return is_foreign and draft.text != edit.seen


def _on_recording(workspace: Workspace, editor: Editor, number: int, edit: Edit) -> None:
    match edit.operation:
        case "undo":
            editor.undo(number)
        case "redo":
            editor.redo(number)
        case "replace_all":
            editor.replace_all(number, edit.old or "", edit.text or "")
        case "name_speaker":
            editor.name_speaker(number, edit.old, edit.text or None)
        case "fill":
            editor.add(workspace.ingest.gap(number, edit.at, edit.to, edit.text is None), edit.text)


def _on_utterance(editor: Editor, draft: Draft, edit: Edit) -> None:
    seen, text = draft.text if edit.seen is None else edit.seen, edit.text or ""
    stop = max(edit.start, edit.stop)
    if stop > len(seen):
        raise WorkspaceError(f"the text has places from 0 to {len(seen)}")
    start, stop = moved_span(seen, draft.text, edit.start, stop)
    match edit.operation:
        case "pick" if (column := column_at(draft, edit.at, text)) is not None:
            editor.pick(draft, column, text, wait=False)
        case "pick" | "replace":
            editor.replace(draft, start, stop, text)
        case "confirm":
            editor.confirm(draft, seen)
        case "accept":
            editor.accept(draft)
        case "split":
            editor.split(draft, start)
        case "merge":
            editor.merge(draft)
        case "speaker":
            editor.set_speaker(draft, text or None)
        case "cue":
            editor.edit_cue(draft, CueEdit(edit.at, edit.kind, edit.to))
