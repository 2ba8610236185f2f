"""`tingzhun search`"""

import json
from dataclasses import asdict

from tingzhun.cli.console import needs_ascii_json, report, show
from tingzhun.cli.options import Positive, TextOrJson, WorkspaceFolder, open_workspace
from tingzhun.core.messages import Message
from tingzhun.core.options import MAX_HITS


def search(
    words: list[str],
    /,
    *,
    limit: Positive = MAX_HITS,
    no_sound: bool = False,
    format: TextOrJson = "txt",
    workspace: WorkspaceFolder = None,
) -> None:
    """Find words in all stored recordings, by their letters and by their sound.

    Example: tingzhun search 章雯博 预算

    Args:
        words: A line must have them all.
        limit: The most lines to show.
        no_sound: Leave out what only sounds like the words.
    """
    from tingzhun.core.units import to_milliseconds
    from tingzhun.formats.transcripts.subtitles import clock

    with open_workspace(workspace) as opened:
        hits = opened.search(" ".join(words), limit=limit, by_sound=not no_sound)
    if format == "json":
        show(json.dumps(list(map(asdict, hits)), ensure_ascii=needs_ascii_json()) + "\n")
    for hit in hits if format == "txt" else ():
        time, how = clock(to_milliseconds(hit.start))[:-2], "by sound" * hit.is_by_sound
        show(f"{hit.recording}\t{hit.name}\t{time}\t{hit.speaker or ''}\t{how}\t{hit.text}\n")
    if len(hits) in (0, limit):
        report(Message("more_hits", limit=limit) if hits else Message("nothing_found"))
