"""A stored recording in each of the formats that it leaves in."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import PurePath
from typing import IO

from tingzhun.audio.containers import stated_day
from tingzhun.audio.muxing import check_has_video
from tingzhun.core.errors import AudioError, OutputError, WorkspaceError
from tingzhun.core.messages import Message, renamed
from tingzhun.core.options import ChineseScript, ExportFormat, Numbers, Style, check_choice
from tingzhun.core.transcript import Utterance
from tingzhun.core.units import Seconds
from tingzhun.diarization.turns import with_labels
from tingzhun.formats.transcripts.cues import Cue, CueStyle, make_cues
from tingzhun.formats.transcripts.minutes import Heading
from tingzhun.formats.transcripts.rendering import Layout, render, write_file
from tingzhun.formats.transcripts.subtitles import with_names_at_changes
from tingzhun.language.styles import restyled
from tingzhun.workspace.storage.recordings import Recording
from tingzhun.workspace.workspace import Workspace


@dataclass(frozen=True)
class Writing:
    """How an export is written. None of it changes what is stored."""

    script: ChineseScript
    numbers: Numbers
    style: Style
    cues: CueStyle
    has_times: bool  # in minutes


def export(
    workspace: Workspace, recording: int, file: IO[bytes], form: ExportFormat, writing: Writing
) -> None:
    check_choice("format", form, ExportFormat)
    found = workspace.recordings.get(recording)
    if form == "manifest":
        drafts = [each for each in workspace.utterances(recording) if each.is_confirmed]
        if not workspace.speakers.write_clips(file, drafts):
            raise WorkspaceError(Message("nothing_confirmed"))
        return
    try:
        if form in ("mkv", "mp4"):  # before the text counts as delivered
            check_has_video(found.audio)
        write_file(
            file, _exported(workspace, recording, form, writing), form, _layout(found, writing)
        )
    except OutputError as error:
        raise WorkspaceError(renamed(error, found.audio, found.name)) from error


def as_text(
    workspace: Workspace, recording: int, form: str, writing: Writing, *, ascii_only: bool = False
) -> Iterator[str]:
    layout = replace(_layout(workspace.recordings.get(recording), writing), ascii_only=ascii_only)
    return render(_exported(workspace, recording, form, writing), form, layout)


def preview_cues(
    workspace: Workspace, recording: int, times: tuple[Seconds, Seconds], writing: Writing
) -> Iterator[Cue]:
    """Yield the cues between two times as they would be exported. Nothing is delivered."""
    style = replace(writing.cues, limit=workspace.recordings.get(recording).end)
    utterances = _styled(workspace, workspace.between(recording, *times, writing.script), writing)
    return with_names_at_changes(make_cues(with_labels(utterances, writing.script), style))


def _exported(
    workspace: Workspace, recording: int, form: str, writing: Writing
) -> Iterable[Utterance]:
    """Return the utterances, now marked as delivered. JSON keeps the labels that programs know."""
    utterances = _styled(workspace, workspace.export(recording, writing.script).utterances, writing)
    return utterances if form == "json" else with_labels(utterances, writing.script)


def _styled(
    workspace: Workspace, utterances: Iterable[Utterance], writing: Writing
) -> Iterator[Utterance]:
    lexicon = workspace.models.lexicon
    return filter(None, (restyled(u, writing.numbers, writing.style, lexicon) for u in utterances))


def _layout(recording: Recording, writing: Writing) -> Layout:
    heading = Heading(_stem(recording.name), _day(recording), recording.length, writing.has_times)
    cues = replace(writing.cues, limit=recording.end)
    return Layout(recording.name, cues, heading, source=recording.audio)


def _day(recording: Recording) -> date:
    """Return the day that its file had, or else that on which it was added."""
    if stored := recording.options.get("day"):
        return date.fromisoformat(stored)
    with suppress(AudioError):  # its text can still leave
        if stated := stated_day(recording.audio):
            return stated
    return datetime.fromisoformat(f"{recording.added}Z").astimezone().date()


def file_name(name: str, form: ExportFormat) -> str:
    """Return a safe file name for a recording, whose own name may have any characters."""
    safe = "".join("_" if each in '\\/:*?"<>|' or each < " " else each for each in name)
    return f"{_stem(safe).strip('. ')[:80] or 'transcript'}.{'zip' if form == 'manifest' else form}"


def _stem(name: str) -> str:
    """Return the name without its suffix. The .5 of 1.5 in a title is none."""
    suffix = PurePath(name).suffix
    is_suffix = suffix.isascii() and suffix[1:].isalnum() and not suffix[1:].isdigit()
    return name.removesuffix(suffix) if is_suffix else name
