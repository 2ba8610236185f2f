"""`tingzhun workspace`"""

from pathlib import Path
from typing import Annotated

from cyclopts import App

from tingzhun.cli.console import report, show
from tingzhun.cli.options import WHOLE_NUMBER, Overwrite, WorkspaceFolder, open_workspace
from tingzhun.core.messages import Message

app = App(name="workspace", help="Settings, backups and the trash.")


@app.command
def settings(
    *,
    adapt_every: Annotated[int | None, WHOLE_NUMBER] = None,
    cache_megabytes: Annotated[int | None, WHOLE_NUMBER] = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Show or change the settings.

    Example: tingzhun workspace settings --cache-megabytes 500

    Args:
        adapt_every: Confirmed utterances between two adaptations to a speaker. 0 is never.
        cache_megabytes: The maximum size of the evidence cache.
    """
    values = {"adapt_every": adapt_every, "cache_megabytes": cache_megabytes}
    given = {name: value for name, value in values.items() if value is not None}
    with open_workspace(workspace, create=bool(given)) as opened:
        opened.configure(**given)
        show(f"folder\t{opened.folder}\n")
        for name in values:
            show(f"{name.replace('_', '-')}\t{opened.setting(name)}\n")


@app.command
def backup(
    file: Path, /, *, overwrite: Overwrite = False, workspace: WorkspaceFolder = None
) -> None:
    """Write the whole workspace to one file.

    Example: tingzhun workspace backup backup.zip
    """
    from tingzhun.formats.files import check_new

    with open_workspace(workspace) as opened:
        check_new(file, overwrite=overwrite)
        opened.back_up(file)


@app.command
def restore(file: Path, /, *, workspace: WorkspaceFolder = None) -> None:
    """Make a workspace from a backup.

    Example: tingzhun workspace restore backup.zip --workspace restored
    """
    from tingzhun.workspace.workspace import Workspace

    Workspace.restore(file, workspace)


@app.command
def empty_trash(*, workspace: WorkspaceFolder = None) -> None:
    """Remove deleted recordings for good.

    Example: tingzhun workspace empty-trash
    """
    with open_workspace(workspace) as opened:
        report(Message("emptied_trash", count=opened.empty_trash()))
