"""`tingzhun export`"""

from argparse import Namespace

from tingzhun.cli.console import needs_ascii_json, report, show
from tingzhun.cli.opening import open_workspace
from tingzhun.cli.recognition import cue_style
from tingzhun.core.errors import OutputError
from tingzhun.core.options import EXPORT_SUFFIXES
from tingzhun.formats.files import check_new, writing_whole
from tingzhun.formats.transcripts.rendering import render
from tingzhun.workspace.exporting import export


def run(arguments: Namespace) -> int:
    number, output, style = arguments.recording, arguments.output, cue_style(arguments)
    form = arguments.format or (EXPORT_SUFFIXES.get(output.suffix.lower()) if output else "txt")
    if form is None:
        raise OutputError(f"{output}: give --format, or one of {', '.join(EXPORT_SUFFIXES)}")
    with open_workspace(arguments) as workspace:
        if output:
            check_new(output, overwrite=arguments.overwrite)
            with writing_whole(output) as file:
                export(workspace, number, file, form, arguments.script, style)
            report(f"Wrote {output}")
        elif form in ("docx", "manifest"):
            raise OutputError(f"{form} is not text: name a file with --output")
        else:
            name = workspace.recordings.get(number).name
            found = workspace.export(number, arguments.script).utterances
            show("".join(render(found, form, name, style, needs_ascii_json())))
    return 0
