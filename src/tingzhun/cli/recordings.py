"""`tingzhun recordings` and `export`."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

from cyclopts import App

from tingzhun.cli.console import expand_folders, for_each_file, needs_ascii_json, report, show
from tingzhun.cli.options import (
    DiarizationOptions,
    GuidanceOptions,
    NumbersOption,
    Overwrite,
    RecognizerOptions,
    RecordingNumber,
    Track,
    WorkspaceFolder,
    WritingOptions,
    choice,
    open_workspace,
    output_format,
)
from tingzhun.core.messages import Message
from tingzhun.core.options import ExportFormat, FileFormat

if TYPE_CHECKING:
    from tingzhun.workspace.editing.drafts import Draft
    from tingzhun.workspace.storage.recordings import Recording

app = App(name="recordings", help="Keep recordings in a workspace, to correct them.")


@app.command
def add(
    files: list[Path],
    /,
    *,
    track: Track = None,
    numbers: NumbersOption = "digits",
    diarization: DiarizationOptions = DiarizationOptions(),
    guidance: GuidanceOptions = GuidanceOptions(),
    models: RecognizerOptions = RecognizerOptions(),
) -> int:
    """Copy recordings in, and recognise them.

    Example: tingzhun recordings add meeting.m4a --topic agenda.docx
    """
    options = {"speaker": guidance.speaker, **vars(diarization), **guidance.arguments()}
    with open_workspace(guidance.workspace, models, create=True) as opened:
        return for_each_file(
            expand_folders(files),
            lambda path: _show_recording(opened.add(path, track=track, numbers=numbers, **options)),
        )


@app.command(name="list")
def list_recordings(*, trash: bool = False, workspace: WorkspaceFolder = None) -> None:
    """List the recordings.

    Example: tingzhun recordings list --trash

    Args:
        trash: Those that were deleted.
    """
    with open_workspace(workspace) as opened:
        for recording in opened.recordings.all(trashed=trash):
            _show_recording(recording)


@app.command(name="show")
def show_utterances(
    recording: RecordingNumber, /, *, candidates: bool = False, workspace: WorkspaceFolder = None
) -> None:
    """List a recording's utterances.

    Example: tingzhun recordings show 1 --candidates

    Args:
        candidates: With their numbered columns.
    """
    from tingzhun.formats.transcripts.rendering import draw_columns

    with open_workspace(workspace) as opened:
        for draft in opened.utterances(recording):
            show_draft(draft)
            if candidates:
                show(draw_columns(draft.columns, shutil.get_terminal_size().columns, numbered=True))


@app.command
def export(
    recording: RecordingNumber,
    /,
    *,
    format: Annotated[ExportFormat | None, choice(ExportFormat)] = None,
    output: Path | None = None,
    overwrite: Overwrite = False,
    workspace: WorkspaceFolder = None,
    writing: WritingOptions = WritingOptions(),
) -> None:
    """Write a stored recording as text, subtitles, minutes or a subtitled video.

    Example: tingzhun export 1 --output minutes.docx

    Args:
        format: Otherwise that of the output's suffix, or txt.
        output: Write this file instead of printing.
    """
    from tingzhun.formats.files import check_new, writing_whole
    from tingzhun.workspace import exporting
    from tingzhun.workspace.storage.folder import writing_out

    form = output_format(format, output, ExportFormat, "txt")
    how = exporting.Writing(
        writing.script, writing.numbers, writing.style, writing.cue_style(), writing.times
    )
    with open_workspace(workspace) as opened:
        if not opened.recordings.get(recording).is_complete:
            report(Message("warning", what=Message("partial_export")))
        if output:
            check_new(output, overwrite=overwrite)
            has_audio = form not in get_args(FileFormat)
            with writing_out(opened.folder, output) if has_audio else writing_whole(output) as file:
                exporting.export(opened, recording, file, form, how)
            report(Message("wrote", output=output))
        else:
            show(
                "".join(
                    exporting.as_text(opened, recording, form, how, ascii_only=needs_ascii_json())
                )
            )


@app.command
def resume(
    recording: RecordingNumber,
    /,
    *,
    workspace: WorkspaceFolder = None,
    models: RecognizerOptions = RecognizerOptions(),
) -> None:
    """Finish recognising a recording that was cut short.

    Example: tingzhun recordings resume 1
    """
    with open_workspace(workspace, models) as opened:
        _show_recording(opened.resume(recording))


@app.command
def delete(recording: RecordingNumber, /, *, workspace: WorkspaceFolder = None) -> None:
    """Move a recording to the trash.

    Example: tingzhun recordings delete 1
    """
    with open_workspace(workspace) as opened:
        opened.recordings.delete(recording)
    report(Message("trashed", recording=recording))


@app.command
def restore(recording: RecordingNumber, /, *, workspace: WorkspaceFolder = None) -> None:
    """Take a recording out of the trash.

    Example: tingzhun recordings restore 1
    """
    with open_workspace(workspace) as opened:
        opened.recordings.restore(recording)


def show_draft(draft: "Draft") -> None:
    is_changed = any(cell.state == "changed" for cell in draft.cells)
    state = "confirmed" if draft.is_confirmed else "changed" if is_changed else ""
    speaker = draft.label or ""
    show(f"{draft.id}\t{draft.start:.1f}\t{speaker}\t{state}\t{draft.text}\n")
    if draft.suggested_text:
        show(f"{draft.id}\t{draft.start:.1f}\t{speaker}\tsuggested\t{draft.suggested_text}\n")


def _show_recording(recording: "Recording") -> None:
    progress = f"{recording.confirmed} of {recording.utterances} confirmed"
    progress += "" if recording.is_complete else ", unfinished"
    show(f"{recording.id}\t{recording.added}\t{progress}\t{recording.name}\n")
