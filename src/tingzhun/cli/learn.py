"""`tingzhun learn`"""

from argparse import Namespace
from dataclasses import replace

from tqdm import tqdm

from tingzhun.cli.opening import open_workspace, report_adaptation
from tingzhun.core.errors import FormatError
from tingzhun.formats.tables.manifests import Entry, read_manifest


def run(arguments: Namespace) -> int:
    entries = _own(read_manifest(arguments.manifest), arguments) if arguments.manifest else []
    with open_workspace(arguments, create=bool(entries)) as workspace:
        if arguments.accent or arguments.gender:
            workspace.speakers.declare(arguments.speaker, arguments.accent, arguments.gender)
        listening = tqdm(entries, "Listening", leave=False, disable=None if entries else True)
        report_adaptation(workspace.speakers.learn(arguments.speaker, listening))
    return 0


def _own(entries: list[Entry], arguments: Namespace) -> list[Entry]:
    """One voice must not be fitted to a manifest of several speakers."""
    names = list(dict.fromkeys(entry.speaker for entry in entries))
    if len(names) > 1 and arguments.speaker not in names:
        raise FormatError(
            f"{arguments.manifest}: {arguments.speaker} is none of its {len(names)} speakers "
            f"({', '.join(names[:5])}{', …' * (len(names) > 5)})"
        )
    return [
        replace(
            entry, accent=arguments.accent or entry.accent, gender=arguments.gender or entry.gender
        )
        for entry in entries
        if len(names) == 1 or entry.speaker == arguments.speaker
    ]
