"""`tingzhun align`"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from tingzhun.cli.console import counted, needs_ascii_json, progress_bar, report, show
from tingzhun.cli.options import (
    Overwrite,
    RecognizerOptions,
    Track,
    WorkspaceFolder,
    WritingOptions,
    choice,
)
from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message
from tingzhun.core.options import TextFormat


def align(
    audio: Path,
    text: Path,
    /,
    *,
    format: Annotated[TextFormat | None, choice(TextFormat)] = None,
    output: Path | None = None,
    overwrite: Overwrite = False,
    store: bool = False,
    track: Track = None,
    workspace: WorkspaceFolder = None,
    writing: WritingOptions = WritingOptions(),
    models: RecognizerOptions = RecognizerOptions(),
) -> None:
    """Time a script or subtitles against their recording.

    Example: tingzhun align talk.mp4 script.docx --output talk.srt

    Args:
        text: A txt, md, docx, pdf, srt or vtt file.
        format: Otherwise that of the output's suffix, or srt.
        output: Write this file instead of printing.
        store: Also keep it in the workspace, for the workbench.
    """
    from tingzhun.audio.containers import stated_length
    from tingzhun.core.units import to_milliseconds
    from tingzhun.formats.files import check_new, check_writable, write_whole
    from tingzhun.formats.transcripts.rendering import clock, render
    from tingzhun.formats.transcripts.script_files import read_script
    from tingzhun.language.written_form import in_script
    from tingzhun.text_alignment.alignment import align_script
    from tingzhun.workspace.workspace import Workspace

    sentences, length = read_script(text), stated_length(audio, track)
    if output:
        check_new(output, overwrite=overwrite)
        check_writable(output.parent)
    recognizer = models.load()
    track = track or recognizer.choose_track(audio)
    with progress_bar(audio.name, length) as bar:
        try:
            result = align_script(
                sentences, counted(recognizer.listen(audio, track=track), bar), recognizer.searcher
            )
        except FormatError as error:
            raise FormatError(Message("cause", place=text, cause=error)) from error

    suffix = output.suffix.lower()[1:] if output else ""
    form = format or (suffix if suffix in ("txt", "json", "vtt") else "srt")
    found = (in_script(each, writing.script) for each in result.transcript.utterances)
    is_ascii = not output and needs_ascii_json()
    timed = "".join(render(found, form, str(audio), writing.cue_style(), is_ascii))
    if form == "json":
        whole = json.loads(timed) | {"disagreements": list(map(asdict, result.disagreements))}
        timed = f"{json.dumps(whole, ensure_ascii=is_ascii)}\n"
    if output:
        write_whole(output, timed.encode())
    else:
        show(timed)

    for each in result.disagreements:
        texts = " | heard: ".join(filter(None, [each.script, each.heard]))
        report(
            Message(
                "disagreement",
                time=clock(to_milliseconds(each.start))[:8],
                kind=each.kind,
                texts=texts,
            )
        )
    report(Message("timed", count=len(result.drafts), total=len(sentences)))
    if store or workspace:
        with Workspace(workspace, recognizer) as opened:
            number = opened.add_timed(audio, result.heard, result.drafts, track).id
        report(Message("stored_as", number=number))
