"""`tingzhun align`"""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, get_args

from tingzhun.cli.console import counted, needs_ascii_json, progress_bar, report, show
from tingzhun.cli.options import (
    Overwrite,
    RecognizerOptions,
    Track,
    WorkspaceFolder,
    WritingOptions,
    choice,
    output_format,
)
from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message
from tingzhun.core.options import OutputFormat


def align(
    audio: Path,
    text: Path,
    /,
    *,
    format: Annotated[OutputFormat | None, choice(OutputFormat)] = None,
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
    from tingzhun.audio.muxing import check_has_video
    from tingzhun.core.units import to_milliseconds
    from tingzhun.formats.files import check_new, check_writable, writing_whole
    from tingzhun.formats.transcripts.rendering import render, write_file
    from tingzhun.formats.transcripts.script_files import read_script
    from tingzhun.formats.transcripts.subtitles import clock
    from tingzhun.language.styles import restyled
    from tingzhun.language.written_form import in_script
    from tingzhun.text_alignment.alignment import align_script
    from tingzhun.workspace.workspace import Workspace

    sentences, length = read_script(text), stated_length(audio, track)
    is_unknown = output and output.suffix.lower()[1:] not in get_args(OutputFormat)
    form = output_format(format or ("srt" if is_unknown else None), output, OutputFormat, "srt")
    if form in ("mkv", "mp4"):
        check_has_video(audio)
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

    lexicon, layout = recognizer.searcher.lexicon, writing.layout(audio)
    styled = (
        restyled(u, writing.numbers, writing.style, lexicon) for u in result.transcript.utterances
    )
    found = (in_script(each, writing.script) for each in styled if each)
    layout = replace(layout, more={"disagreements": list(map(asdict, result.disagreements))})
    if output:
        with writing_whole(output) as file:
            write_file(file, found, form, layout)
    else:
        show("".join(render(found, form, replace(layout, ascii_only=needs_ascii_json()))))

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
