"""`tingzhun edit`. Each action prints every utterance that it has changed, there or elsewhere."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

from tingzhun.cli.options import (
    Count,
    RecognizerOptions,
    RecordingNumber,
    TraitOptions,
    WorkspaceFolder,
    open_workspace,
)
from tingzhun.cli.recordings import show_draft

if TYPE_CHECKING:
    from tingzhun.workspace.editing.drafts import Draft
    from tingzhun.workspace.editor import Editor
    from tingzhun.workspace.workspace import Workspace

_UtteranceNumber = Annotated[Count, Parameter(help="Its number in `recordings show`.")]
_Offset = Annotated[Count, Parameter(help="How many characters stand before it.")]
_Anyone = Annotated[bool, Parameter(help="Also take an edit that was made in the workbench.")]
_Text = Annotated[str, Parameter(allow_leading_hyphen=True)]

app = App(name="edit", help="Correct an utterance of a stored recording.")


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class _EditOptions:
    workspace: WorkspaceFolder = None
    models: RecognizerOptions = RecognizerOptions()


@app.command
def pick(
    utterance: _UtteranceNumber,
    column: Count,
    text: _Text,
    /,
    *,
    options: _EditOptions = _EditOptions(),
) -> None:
    """Choose a column's candidate.

    Example: tingzhun edit pick 1 3 章

    Args:
        column: Counted from 0.
        text: One of its candidates, or - for nothing.
    """
    with _editing(utterance, options) as (edit, draft):
        edit.pick(draft, column, "" if text == "-" else text)


@app.command(name="type")
def retype(
    utterance: _UtteranceNumber, text: _Text, /, *, options: _EditOptions = _EditOptions()
) -> None:
    """Give the utterance's whole text.

    Example: tingzhun edit type 1 下面请章雯博介绍项目进度。
    """
    with _editing(utterance, options) as (edit, draft):
        edit.type(draft, text)


@app.command
def insert(
    utterance: _UtteranceNumber,
    place: _Offset,
    text: _Text,
    /,
    *,
    options: _EditOptions = _EditOptions(),
) -> None:
    """Insert text.

    Example: tingzhun edit insert 1 0 那么
    """
    with _editing(utterance, options) as (edit, draft):
        edit.insert(draft, place, text)


@app.command
def delete(
    utterance: _UtteranceNumber,
    start: _Offset,
    stop: _Offset,
    /,
    *,
    options: _EditOptions = _EditOptions(),
) -> None:
    """Delete the text between two places.

    Example: tingzhun edit delete 1 0 2
    """
    with _editing(utterance, options) as (edit, draft):
        edit.delete(draft, start, stop)


@app.command
def split(
    utterance: _UtteranceNumber, place: _Offset, /, *, options: _EditOptions = _EditOptions()
) -> None:
    """Split the utterance in two.

    Example: tingzhun edit split 1 6
    """
    with _editing(utterance, options) as (edit, draft):
        edit.split(draft, place)


@app.command
def merge(utterance: _UtteranceNumber, /, *, options: _EditOptions = _EditOptions()) -> None:
    """Join the utterance to the next.

    Example: tingzhun edit merge 1
    """
    with _editing(utterance, options) as (edit, draft):
        edit.merge(draft)


@app.command
def speaker(
    utterance: _UtteranceNumber,
    name: str | None = None,
    /,
    *,
    traits: TraitOptions = TraitOptions(),
    options: _EditOptions = _EditOptions(),
) -> None:
    """Say who spoke, or with no name take that back.

    Example: tingzhun edit speaker 1 小林
    """
    with _editing(utterance, options) as (edit, draft):
        edit.set_speaker(draft, name, traits.accent, traits.gender)


@app.command
def topic(
    utterance: _UtteranceNumber,
    file: Path | None = None,
    /,
    *,
    options: _EditOptions = _EditOptions(),
) -> None:
    """Switch to another topic from here on, or to none.

    Example: tingzhun edit topic 12 budget.docx
    """
    with _editing(utterance, options) as (edit, draft):
        edit.set_topic(draft, file)


@app.command
def accept(utterance: _UtteranceNumber, /, *, options: _EditOptions = _EditOptions()) -> None:
    """Take the suggested text.

    Example: tingzhun edit accept 3
    """
    with _editing(utterance, options) as (edit, draft):
        edit.accept(draft)


@app.command
def confirm(utterance: _UtteranceNumber, /, *, options: _EditOptions = _EditOptions()) -> None:
    """Mark the text as right, and learn from it.

    Example: tingzhun edit confirm 1
    """
    with _editing(utterance, options) as (edit, draft):
        edit.confirm(draft)


@app.command
def number(
    utterance: _UtteranceNumber, place: _Offset, /, *, options: _EditOptions = _EditOptions()
) -> None:
    """Switch the number after a place between digits and characters.

    Example: tingzhun edit number 1 4
    """
    with _editing(utterance, options) as (edit, draft):
        edit.switch_number(draft, place)


@app.command
def name(
    recording: RecordingNumber, label: str, name: str, /, *, options: _EditOptions = _EditOptions()
) -> None:
    """Name the speaker of all the utterances that have one label.

    Example: tingzhun edit name 1 "speaker 2" 主持人

    Args:
        label: As `recordings show` has it. A number stands for that speaker.
    """
    number = re.fullmatch(r"(?i:speaker|说话人|說話人)? ?(\d+)", label)
    with (
        open_workspace(options.workspace, options.models) as opened,
        _showing_changes(opened, recording),
    ):
        opened.edit.name_speaker(recording, f"speaker {number[1]}" if number else label, name)


@app.command
def undo(
    recording: RecordingNumber,
    /,
    *,
    anyone: _Anyone = False,
    options: _EditOptions = _EditOptions(),
) -> None:
    """Undo the last edit that a command made in a recording.

    Example: tingzhun edit undo 1
    """
    with (
        open_workspace(options.workspace, options.models) as opened,
        _showing_changes(opened, recording),
    ):
        opened.edit.undo(recording, anyone=anyone)


@app.command
def redo(
    recording: RecordingNumber,
    /,
    *,
    anyone: _Anyone = False,
    options: _EditOptions = _EditOptions(),
) -> None:
    """Make an undone edit again.

    Example: tingzhun edit redo 1
    """
    with (
        open_workspace(options.workspace, options.models) as opened,
        _showing_changes(opened, recording),
    ):
        opened.edit.redo(recording, anyone=anyone)


@contextmanager
def _editing(utterance: int, options: _EditOptions) -> Iterator[tuple["Editor", "Draft"]]:
    with open_workspace(options.workspace, options.models) as opened:
        draft = opened.utterance(utterance)
        with _showing_changes(opened, draft.recording, always=draft.id):
            yield opened.edit, draft


@contextmanager
def _showing_changes(workspace: "Workspace", recording: int, always: int = 0) -> Iterator[None]:
    """Wait for what follows an edit, then print the utterances that differ from before it."""

    def seen(draft: "Draft") -> tuple[object, ...]:
        return draft.id, draft.revision, draft.text, draft.suggested_text

    before = set(map(seen, workspace.utterances(recording)))
    yield
    workspace.background.wait()
    for draft in workspace.utterances(recording):
        if draft.id == always or seen(draft) not in before:
            show_draft(draft)
