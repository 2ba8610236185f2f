"""A stored recording in each of the formats that it leaves in."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePath
from typing import IO

from tingzhun.core.errors import WorkspaceError
from tingzhun.core.messages import Message, translated
from tingzhun.core.options import ChineseScript, ExportFormat, check_choice
from tingzhun.core.transcript import Utterance
from tingzhun.core.units import Seconds
from tingzhun.diarization.turns import is_machines_label
from tingzhun.formats.transcripts.cues import Cue, CueStyle, make_cues
from tingzhun.formats.transcripts.minutes import write_minutes
from tingzhun.formats.transcripts.rendering import render
from tingzhun.language.written_form import name_in_script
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
    if form == "manifest":
        drafts = [each for each in workspace.utterances(recording) if each.is_confirmed]
        if not workspace.speakers.write_clips(file, drafts):
            raise WorkspaceError(Message("nothing_confirmed"))
    elif form == "docx":
        utterances = _with_labels(workspace.export(recording, script).utterances, script)
        file.write(write_minutes(utterances, _stem(workspace.recordings.get(recording).name)))
    else:
        file.writelines(
            part.encode() for part in as_text(workspace, recording, form, script, style)
        )


def as_text(
    workspace: Workspace,
    recording: int,
    form: str,
    script: ChineseScript,
    style: CueStyle,
    *,
    ascii_only: bool = False,
) -> Iterator[str]:
    """Export it in a format that is text. JSON keeps the labels that programs know."""
    found, utterances = workspace.recordings.get(recording), workspace.export(recording, script)
    own = utterances.utterances if form == "json" else _with_labels(utterances.utterances, script)
    return render(own, form, found.name, replace(style, limit=found.end), ascii_only)


def preview_cues(
    workspace: Workspace,
    recording: int,
    times: tuple[Seconds, Seconds],
    script: ChineseScript,
    style: CueStyle,
) -> Iterator[Cue]:
    """Yield the cues between two times as they would be exported. Nothing is delivered."""
    style = replace(style, limit=workspace.recordings.get(recording).end)
    return make_cues(_with_labels(workspace.between(recording, *times, script), script), style)


def _with_labels(utterances: Iterable[Utterance], script: ChineseScript) -> Iterator[Utterance]:
    """Write the machine's labels for speakers in the reader's language."""
    for each in utterances:
        if each.speaker and is_machines_label(each.speaker):
            kind, number = each.speaker.split()
            label = (
                Message("speaker_label", number=number)
                if kind == "speaker"
                else Message("channel_label", number=number)
            )
            each = replace(each, speaker=name_in_script(translated(label), script))
        yield each


def file_name(name: str, form: ExportFormat) -> str:
    """Return a safe file name for a recording, whose own name may have any characters."""
    safe = "".join("_" if each in '\\/:*?"<>|' or each < " " else each for each in name)
    return f"{_stem(safe).strip('. ')[:80] or 'transcript'}.{'zip' if form == 'manifest' else form}"


def _stem(name: str) -> str:
    """Return the name without its suffix. The .5 of 1.5 in a title is none."""
    suffix = PurePath(name).suffix
    is_suffix = suffix.isascii() and suffix[1:].isalnum() and not suffix[1:].isdigit()
    return name.removesuffix(suffix) if is_suffix else name
