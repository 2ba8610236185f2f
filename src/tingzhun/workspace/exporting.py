"""A stored recording in each of the formats that it leaves in."""

from collections.abc import Iterable
from pathlib import PurePath
from typing import IO

from tingzhun.core.errors import WorkspaceError
from tingzhun.core.options import ChineseScript, ExportFormat, check_choice
from tingzhun.formats.transcripts.cues import CueStyle
from tingzhun.formats.transcripts.minutes import write_minutes
from tingzhun.formats.transcripts.rendering import render
from tingzhun.workspace.workspace import Workspace


def export(
    workspace: Workspace,
    recording: int,
    file: IO[bytes],
    form: ExportFormat,
    script: ChineseScript,
    style: CueStyle,
) -> None:
    check_choice("format", form, ExportFormat)
    name = workspace.recordings.get(recording).name
    if form == "manifest":
        drafts = [each for each in workspace.utterances(recording) if each.is_confirmed]
        if not workspace.speakers.write_clips(file, drafts):
            raise WorkspaceError("no utterance has been confirmed yet")
        return
    utterances = workspace.export(recording, script).utterances
    parts: Iterable[bytes]
    if form == "docx":
        parts = [write_minutes(utterances, _stem(name))]
    else:
        parts = (part.encode() for part in render(utterances, form, name, style, ascii_only=False))
    file.writelines(parts)


def file_name(name: str, form: ExportFormat) -> str:
    """Return a safe file name for a recording, whose own name may have any characters."""
    safe = "".join("_" if each in '\\/:*?"<>|' or each < " " else each for each in name)
    return f"{_stem(safe).strip('. ')[:80] or 'transcript'}.{'zip' if form == 'manifest' else form}"


def _stem(name: str) -> str:
    """Return the name without its suffix. The .5 of 1.5 in a title is none."""
    suffix = PurePath(name).suffix
    is_suffix = suffix.isascii() and suffix[1:].isalnum() and not suffix[1:].isdigit()
    return name.removesuffix(suffix) if is_suffix else name
