"""Utterances in whichever format was asked for."""

from collections.abc import Iterable, Iterator

from tingzhun.core.transcript import Utterance
from tingzhun.formats.cues import CueStyle, make_cues
from tingzhun.formats.json_output import write_json
from tingzhun.formats.plain_text import write_text
from tingzhun.formats.subtitles import write_srt, write_vtt


def render(
    utterances: Iterable[Utterance], form: str, file: str, style: CueStyle, ascii_only: bool
) -> Iterator[str]:
    match form:
        case "json":
            return write_json(utterances, file, ascii_only=ascii_only)
        case "srt":
            return write_srt(make_cues(utterances, style))
        case "vtt":
            return write_vtt(make_cues(utterances, style))
    return write_text(utterances)
