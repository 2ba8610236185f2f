"""`tingzhun speakers`"""

from argparse import Namespace

from tingzhun.cli.console import report, show
from tingzhun.cli.opening import open_workspace, report_adaptation
from tingzhun.formats.files import check_new


def run(arguments: Namespace) -> int:
    with open_workspace(arguments, create=arguments.action == "import") as workspace:
        match arguments.action:
            case "list":
                for each in workspace.speakers.all():
                    traits = f"{each.name}\t{each.accent or ''}\t{each.gender or ''}"
                    voice = f"adapted on {each.taught}" if each.has_voice else "not adapted"
                    show(f"{traits}\t{each.confirmed} confirmed\t{voice}\n")
            case "export":
                check_new(arguments.file, overwrite=arguments.overwrite)
                count = workspace.speakers.export(arguments.name, arguments.file)
                report(f"Wrote {count} utterances to {arguments.file}")
            case "import":
                report_adaptation(workspace.speakers.import_from(arguments.file, arguments.speaker))
            case "forget":
                workspace.speakers.forget(arguments.name)
    return 0
