"""`tingzhun workspace`"""

from argparse import Namespace

from tingzhun.cli.console import report, show
from tingzhun.cli.opening import open_workspace
from tingzhun.formats.files import check_new
from tingzhun.workspace.storage.tables import DEFAULT_SETTINGS
from tingzhun.workspace.workspace import Workspace


def run(arguments: Namespace) -> int:
    if arguments.action == "restore":
        Workspace.restore(arguments.file, getattr(arguments, "workspace", None))
        return 0
    given = {
        name: n for name in DEFAULT_SETTINGS if (n := getattr(arguments, name, None)) is not None
    }
    with open_workspace(arguments, create=bool(given)) as workspace:
        match arguments.action:
            case "settings":
                workspace.configure(**given)
                show(f"folder\t{workspace.folder}\n")
                for name in DEFAULT_SETTINGS:
                    show(f"{name.replace('_', '-')}\t{workspace.setting(name)}\n")
            case "backup":
                check_new(arguments.file, overwrite=arguments.overwrite)
                workspace.back_up(arguments.file)
            case "empty-trash":
                report(f"Removed {workspace.empty_trash()} recordings")
    return 0
