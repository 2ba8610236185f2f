"""Utterances as plain text, SubRip, WebVTT or JSON, and candidate columns for a terminal."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import zip_longest

from tingzhun.core.transcript import Column, Utterance
from tingzhun.formats.transcripts.cues import Cue, CueStyle, make_cues
from tingzhun.formats.transcripts.json_output import write_json

_NOTHING = "-"
_MIN_SHOWN = 0.001
# SubRip has no escapes. Players take these for tags, overrides, line breaks and timings.
_SRT_MARKUP = re.compile(r"<[^<>]*>|<(?=/?[A-Za-z])|[{}]|\\(?=[Nnh])|(?<=--)>")
_FULL_WIDTH = str.maketrans("<>{}\\", "＜＞｛｝＼")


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


def write_text(utterances: Iterable[Utterance]) -> Iterator[str]:
    for utterance in utterances:
        yield (
            f"{utterance.speaker}: {utterance.text}\n"
            if utterance.speaker
            else f"{utterance.text}\n"
        )


def draw_columns(columns: Sequence[Column], width: int, *, numbered: bool = False) -> str:
    """Draw candidates one under another with their percentages, in blocks that fit a terminal."""
    blocks: list[list[list[str]]] = []
    room = 0
    for number, column in enumerate(columns):
        cells = [f"[{number}]"] * numbered + [
            f"{candidate.text or _NOTHING} {candidate.probability * 100:.0f}"
            for candidate in column.candidates
            if candidate.probability >= _MIN_SHOWN
        ]
        needed = max(map(_width, cells), default=0) + 2
        if needed > room:
            blocks.append([])
            room = width
        room -= needed
        blocks[-1].append([*(cell + " " * (needed - _width(cell)) for cell in cells), " " * needed])
    return "".join(
        "".join(cell or column[-1] for cell, column in zip(row, block, strict=True)).rstrip() + "\n"
        for block in blocks
        for row in zip_longest(*block)
    )


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def write_srt(cues: Iterable[Cue]) -> Iterator[str]:
    for number, cue in enumerate(cues, 1):
        yield "\n".join([str(number), _timing(cue, ","), srt_text(cue), "\n"])


def srt_text(cue: Cue) -> str:
    text = "\n".join(f"[{x.speaker}]\n{x.text}" if x.speaker else x.text for x in cue.lines)
    return _SRT_MARKUP.sub(lambda found: found[0].translate(_FULL_WIDTH), text)


def write_vtt(cues: Iterable[Cue]) -> Iterator[str]:
    yield "WEBVTT\n\n"
    for cue in cues:
        lines = []
        for line in cue.lines:
            text = escape(line.text, quote=False)
            lines.append(f"<v {escape(line.speaker)}>{text}</v>" if line.speaker else text)
        yield "\n".join([_timing(cue, "."), *lines, "\n"])


def _timing(cue: Cue, decimal_mark: str) -> str:
    return f"{clock(cue.start)} --> {clock(cue.end)}".replace(".", decimal_mark)


def clock(milliseconds: int) -> str:
    minutes, rest = divmod(milliseconds, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest / 1000:06.3f}"
