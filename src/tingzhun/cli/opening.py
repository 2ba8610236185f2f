"""What the commands that work on a workspace share."""

from argparse import Namespace
from functools import partial
from typing import TYPE_CHECKING

from tingzhun.cli.console import report, show
from tingzhun.cli.recognition import load_recognizer
from tingzhun.learning.adaptation import MIN_LESSONS
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.workspace import Workspace

if TYPE_CHECKING:
    from tingzhun.learning.adaptation import Adaptation


def open_workspace(arguments: Namespace, *, create: bool = False) -> Workspace:
    """The usual folder is made when it is first needed. A mistyped one is not."""
    given = getattr(arguments, "workspace", None)
    workspace = Workspace(given, partial(load_recognizer, arguments), create=create or not given)
    workspace.background.looks_ahead = False  # this process ends before the next utterance
    return workspace


def show_draft(draft: Draft) -> None:
    is_changed = any(cell.state == "changed" for cell in draft.cells)
    state = "confirmed" if draft.is_confirmed else "changed" if is_changed else ""
    speaker = draft.label or ""
    show(f"{draft.id}\t{draft.start:.1f}\t{speaker}\t{state}\t{draft.text}\n")
    if draft.suggested_text:
        show(f"{draft.id}\t{draft.start:.1f}\t{speaker}\tsuggested\t{draft.suggested_text}\n")


def report_adaptation(result: "Adaptation") -> None:

    if result.lessons < MIN_LESSONS:
        report(
            f"A voice needs {MIN_LESSONS} utterances that match their text, not {result.lessons}"
        )
        return
    report(
        f"Adapted on {result.lessons} utterances. Errors on those held back went from "
        f"{result.errors_before} to {result.errors_after}, so the new voice is "
        f"{'kept' if result.voice else 'not kept'}"
    )
