"""Routes for edits. Each says what its author saw, and can be sent again without harm."""

from typing import Annotated, Literal, Self

from fastapi import APIRouter
from pydantic import BaseModel, Field, model_validator
from starlette.concurrency import run_in_threadpool
from starlette.responses import JSONResponse, Response

from tingzhun.core.errors import ModelError, NotFoundError, WorkspaceError
from tingzhun.core.messages import Message, message_of
from tingzhun.core.options import LINE_WIDTH, ChineseScript, Punctuation
from tingzhun.formats.transcripts.cues import CueStyle
from tingzhun.server.errors import refusal
from tingzhun.server.parameters import ShortText, SpeakerSetting
from tingzhun.server.service import Serving
from tingzhun.server.views import Json, changes_view, draft_view, word_view
from tingzhun.workspace.editing.cells import ID_BITS
from tingzhun.workspace.editing.cue_editing import CueChange
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.editing.rebasing import Seen
from tingzhun.workspace.editing.retyping import Change
from tingzhun.workspace.editor import Editor
from tingzhun.workspace.rewording import ClashError
from tingzhun.workspace.workspace import Workspace

router = APIRouter(prefix="/api")

_EditText = Annotated[str, Field(max_length=10_000)]
_Time = Annotated[float, Field(ge=0, le=10**6)]
_CellId = Annotated[int, Field(ge=0, lt=2 ** (ID_BITS + 1))]
_OF_RECORDING = ("undo", "redo", "replace_all", "name_speaker", "fill", "tell_speakers")
_SLOW = ("fill", "tell_speakers")


class Edit(BaseModel, extra="forbid"):
    key: ShortText
    author: ShortText
    operation: Literal[
        "pick", "replace", "confirm", "accept", "split", "merge", "speaker", "cue", "number",
        "undo", "redo", "replace_all", "name_speaker", "fill", "tell_speakers",
    ]  # fmt: skip
    utterance: int = 0
    revision: int = 0
    seen: _EditText | None = None  # the text that `start` and `stop` are places in
    seen_start: _Time = 0
    seen_end: _Time = 0
    seen_cells: list[tuple[_CellId, Annotated[int, Field(ge=1)]]] = []  # ids, and their lengths
    start: int = Field(0, ge=0)
    stop: int = Field(0, ge=0)
    text: _EditText | None = None
    old: _EditText | None = None
    at: _Time = 0
    to: _Time = 0
    kind: CueChange = "break"
    line_width: int = Field(LINE_WIDTH, ge=1, le=1000)
    punctuation: Punctuation = "keep"
    script: ChineseScript = "simplified"
    cell: _CellId | None = None
    first_id: _CellId | None = None
    target: ShortText | None = None
    speakers: SpeakerSetting = "auto"
    overrules: bool = False

    @model_validator(mode="after")
    def _cells_fit(self) -> Self:
        if self.seen_cells and sum(n for _, n in self.seen_cells) != len(self.seen or ""):
            raise ValueError("the lengths in seen_cells must add up to that of seen")
        return self


@router.get("/utterances/{number}")
def utterance(service: Serving, number: int) -> Json:
    stamp = service.workspace.stamp()
    return {
        "stamp": stamp,
        "utterances": [draft_view(service.workspace.utterance(number))],
        "removed": [],
    }


@router.post("/recordings/{number}/edits")
async def post_edit(
    service: Serving, number: int, edit: Edit, since: int | None = None
) -> Response:
    run = service.run_slow if edit.operation in _SLOW else run_in_threadpool
    return await run(_answer, service.workspace, number, edit, since)


def _answer(workspace: Workspace, number: int, edit: Edit, since: int | None) -> Response:
    workspace.recordings.get(number)
    stamp = workspace.stamp() if since is None else since
    editor = workspace.edit.signed(edit.author, edit.key, overrules=edit.overrules)
    edited = None
    try:
        if editor.has_receipt(edit.key):
            pass
        elif edit.operation in _OF_RECORDING:
            edited = [draft.id for draft in _on_recording(workspace, editor, number, edit)]
        else:
            _on_utterance(editor, _seen(workspace, number, edit), edit)
    except WorkspaceError as error:
        if editor.has_receipt(edit.key):  # another copy of it has been made meanwhile
            pass
        elif isinstance(error, ClashError):
            views = list(map(draft_view, error.drafts))
            message = Message("clash")
            return refusal(409, message, theirs=next(iter(views), None), utterances=views)
        else:
            raise
    changes = changes_view(workspace.changes(number, stamp, also=edit.utterance))
    learned = workspace.words.taught_by(edit.utterance) if edit.operation == "confirm" else []
    return JSONResponse(changes | {"edited": edited, "learned": list(map(word_view, learned))})


def _seen(workspace: Workspace, recording: int, edit: Edit) -> Seen:
    now = workspace.storage.utterances.find(edit.utterance, is_brief=True)
    if now and now.recording != recording:
        raise NotFoundError(Message("utterance_elsewhere", utterance=now.id, recording=recording))
    text = (now.text if now else "") if edit.seen is None else edit.seen
    times = edit.seen_start, edit.seen_end
    return Seen(
        recording, edit.utterance, edit.revision, text, *times, tuple(edit.seen_cells), edit.script
    )


def _on_recording(workspace: Workspace, editor: Editor, number: int, edit: Edit) -> list[Draft]:
    match edit.operation:
        case "undo":
            return editor.undo(number, key=edit.target)
        case "redo":
            return editor.redo(number, key=edit.target)
        case "replace_all":
            return editor.replace_all(number, edit.old or "", edit.text or "", edit.script)
        case "name_speaker":
            return editor.name_speaker(number, edit.old, edit.text or None)
        case "tell_speakers":
            try:
                workspace.change_settings(number, speakers=edit.speakers)
            except ModelError as error:  # or the page would send it again and again
                raise WorkspaceError(message_of(error)) from error
            return editor.take_guesses(number)
        case _:
            gap = workspace.ingest.gap(number, edit.at, edit.to, edit.text is None)
            return editor.add(gap, edit.text, edit.first_id)


def _on_utterance(editor: Editor, seen: Seen, edit: Edit) -> None:
    change = Change(edit.start, max(edit.start, edit.stop), edit.text or "", edit.first_id)
    match edit.operation:
        case "pick":
            editor.pick_at(seen, change, edit.cell, edit.at, wait=False)
        case "replace":
            editor.replace(seen, change.start, change.stop, change.text, change.first_id)
        case "confirm":
            editor.confirm(seen)
        case "accept":
            editor.accept(seen)
        case "split":
            editor.split(seen, edit.start)
        case "number":
            editor.switch_number(seen, edit.start)
        case "merge":
            editor.merge(seen)
        case "speaker":
            editor.set_speaker(seen, edit.text or None)
        case "cue":
            style = CueStyle(edit.line_width, punctuation=edit.punctuation)
            editor.edit_cue(seen, edit.kind, edit.at, edit.to, style)
