"""`tingzhun edit`"""

from argparse import Namespace

from tingzhun.cli.opening import open_workspace, show_draft
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.editor import Editor


def run(arguments: Namespace) -> int:
    """Prints every utterance that the edit has changed, there or elsewhere."""
    with open_workspace(arguments) as workspace:
        draft = workspace.utterance(arguments.utterance) if "utterance" in arguments else None
        recording = draft.recording if draft else arguments.recording
        before = {_seen(each) for each in workspace.utterances(recording) if each != draft}
        if draft:
            _apply(arguments, workspace.edit, draft)
        else:
            (workspace.edit.undo if arguments.action == "undo" else workspace.edit.redo)(recording)
        workspace.background.wait()
        for each in workspace.utterances(recording):
            if _seen(each) not in before:
                show_draft(each)
    return 0


def _seen(draft: Draft) -> tuple[object, ...]:
    return draft.id, draft.revision, draft.text, draft.suggested_text


def _apply(arguments: Namespace, edit: Editor, draft: Draft) -> None:
    match arguments.action:
        case "pick":
            edit.pick(draft, arguments.column, "" if arguments.text == "-" else arguments.text)
        case "type":
            edit.type(draft, arguments.text)
        case "insert":
            edit.insert(draft, arguments.place, arguments.text)
        case "delete":
            edit.delete(draft, arguments.start, arguments.stop)
        case "split":
            edit.split(draft, arguments.place)
        case "merge":
            edit.merge(draft)
        case "speaker":
            edit.set_speaker(draft, arguments.name, arguments.accent, arguments.gender)
        case "topic":
            edit.set_topic(draft, arguments.file)
        case "accept":
            edit.accept(draft)
        case "confirm":
            edit.confirm(draft)
