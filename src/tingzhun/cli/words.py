"""`tingzhun words`"""

from argparse import Namespace

from tingzhun.cli.console import report, show
from tingzhun.cli.opening import open_workspace
from tingzhun.formats.files import check_new


def run(arguments: Namespace) -> int:
    with open_workspace(arguments, create=arguments.action == "import") as workspace:
        match arguments.action:
            case "list":
                show("".join(f"{word.text}\t{word.weight:g}\n" for word in workspace.words.all()))
            case "export":
                check_new(arguments.file, overwrite=arguments.overwrite)
                workspace.words.export(arguments.file)
            case "import":
                report(f"Added {workspace.words.import_from(arguments.file):,} words")
            case "forget":
                workspace.words.forget(*arguments.words)
    return 0
