"""`tingzhun align`"""

import json
from argparse import Namespace
from dataclasses import asdict

from tingzhun.audio.decoding import stated_length
from tingzhun.cli.console import counted, needs_ascii_json, progress_bar, report, show
from tingzhun.cli.recognition import cue_style, load_recognizer
from tingzhun.core.errors import FormatError
from tingzhun.core.units import to_milliseconds
from tingzhun.formats.files import check_new, write_whole
from tingzhun.formats.transcripts.rendering import clock, render
from tingzhun.formats.transcripts.script_files import read_script
from tingzhun.language.written_form import in_script
from tingzhun.text_alignment.alignment import Alignment, align_script
from tingzhun.workspace.workspace import Workspace


def run(arguments: Namespace) -> int:
    audio, sentences, output = arguments.audio, read_script(arguments.text), arguments.output
    length = stated_length(audio)
    if output:
        check_new(output, overwrite=arguments.overwrite)
    recognizer = load_recognizer(arguments)
    with progress_bar(audio.name, length) as bar:
        try:
            result = align_script(
                sentences, counted(recognizer.listen(audio), bar), recognizer.searcher
            )
        except FormatError as error:
            raise FormatError(f"{arguments.text}: {error}") from error
    text = _rendered(result, arguments)
    if output:
        write_whole(output, text.encode())
    else:
        show(text)
    for each in result.disagreements:
        texts = " | heard: ".join(filter(None, [each.script, each.heard]))
        report(f"{clock(to_milliseconds(each.start))[:8]} {each.kind}: {texts}")
    report(f"Timed {len(result.drafts)} of {len(sentences)} sentences")
    if arguments.store or "workspace" in arguments:
        with Workspace(getattr(arguments, "workspace", None), recognizer) as workspace:
            number = workspace.add_timed(audio, result.heard, result.drafts).id
        report(f"Stored as recording {number}; `tingzhun serve` opens it")
    return 0


def _rendered(result: Alignment, arguments: Namespace) -> str:
    suffix = arguments.output.suffix.lower()[1:] if arguments.output else ""
    form = arguments.format or (suffix if suffix in ("txt", "json", "vtt") else "srt")
    found = (in_script(each, arguments.script) for each in result.transcript.utterances)
    is_ascii = not arguments.output and needs_ascii_json()
    text = "".join(render(found, form, str(arguments.audio), cue_style(arguments), is_ascii))
    if form != "json":
        return text
    whole = json.loads(text) | {"disagreements": list(map(asdict, result.disagreements))}
    return f"{json.dumps(whole, ensure_ascii=is_ascii)}\n"
