"""`tingzhun recordings`"""

import shutil
from argparse import Namespace

from tingzhun.audio.decoding import list_recordings
from tingzhun.cli import export
from tingzhun.cli.console import report, show
from tingzhun.cli.opening import open_workspace, show_draft
from tingzhun.cli.recognition import guidance_options
from tingzhun.core.errors import AudioError
from tingzhun.formats.transcripts.rendering import draw_columns
from tingzhun.workspace.storage.recordings import Recording
from tingzhun.workspace.workspace import Workspace


def run(arguments: Namespace) -> int:
    if arguments.action == "export":
        return export.run(arguments)
    with open_workspace(arguments, create=arguments.action == "add") as workspace:
        match arguments.action:
            case "add":
                return _add(arguments, workspace)
            case "list":
                for recording in workspace.recordings.all(trashed=arguments.trash):
                    _show(recording)
            case "show":
                for draft in workspace.utterances(arguments.recording):
                    show_draft(draft)
                    if arguments.candidates:
                        width = shutil.get_terminal_size().columns
                        show(draw_columns(draft.columns, width, numbered=True))
            case "resume":
                _show(workspace.resume(arguments.recording))
            case "delete":
                workspace.recordings.delete(arguments.recording)
                report(f"In the trash; to undo: tingzhun recordings restore {arguments.recording}")
            case "restore":
                workspace.recordings.restore(arguments.recording)
    return 0


def _add(arguments: Namespace, workspace: Workspace) -> int:
    options = {name: getattr(arguments, name) for name in ("speaker", "channels", "speakers")}
    failed = False
    for path in (path for given in arguments.files for path in list_recordings(given) or [given]):
        try:
            _show(workspace.add(path, **options, **guidance_options(arguments)))
        except AudioError as error:
            report(f"error: {error}")
            failed = True
    return int(failed)


def _show(recording: Recording) -> None:
    progress = f"{recording.confirmed} of {recording.utterances} confirmed"
    progress += "" if recording.is_complete else ", unfinished"
    show(f"{recording.id}\t{recording.added}\t{progress}\t{recording.name}\n")
