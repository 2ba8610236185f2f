"""Utterances as text, subtitles, minutes or JSON, and candidate columns for a terminal."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import IO

from tingzhun.audio.muxing import add_subtitles
from tingzhun.core.transcript import Column, Utterance
from tingzhun.formats.transcripts.cues import CueStyle, make_cues
from tingzhun.formats.transcripts.json_output import write_json
from tingzhun.formats.transcripts.minutes import Heading, write_docx, write_markdown
from tingzhun.formats.transcripts.subtitles import (
    cue_text,
    with_names_at_changes,
    write_ass,
    write_lrc,
    write_srt,
    write_vtt,
)

_NOTHING = "-"
_MIN_SHOWN = 0.001
_SUBTITLES = {"srt": write_srt, "vtt": write_vtt, "ass": write_ass, "lrc": write_lrc}


@dataclass(frozen=True)
class Layout:
    """What a format may need besides the utterances."""

    name: str = ""  # the recording's
    cues: CueStyle = CueStyle()  # noqa: RUF009 - it is frozen
    heading: Heading = Heading()  # noqa: RUF009 - it is frozen
    ascii_only: bool = False  # of JSON
    more: Mapping[str, object] = field(default_factory=dict)  # JSON's further fields
    source: Path | None = None  # the recording's file, for a video


def render(utterances: Iterable[Utterance], form: str, layout: Layout) -> Iterator[str]:
    """Write any format that is text, as its utterances come."""
    if form in _SUBTITLES:
        return _SUBTITLES[form](make_cues(utterances, layout.cues))
    if form == "json":
        return write_json(utterances, layout.name, layout.more, ascii_only=layout.ascii_only)
    return write_markdown(utterances, layout.heading) if form == "md" else write_text(utterances)


def write_file(file: IO[bytes], utterances: Iterable[Utterance], form: str, layout: Layout) -> None:
    """Write any format, be it text, minutes or the recording's video with a subtitle track."""
    if form == "docx":
        file.write(write_docx(utterances, layout.heading))
    elif form in ("mkv", "mp4"):
        assert layout.source
        cues = with_names_at_changes(make_cues(utterances, layout.cues))
        add_subtitles(layout.source, [(c.start, c.end, cue_text(c)) for c in cues], file, form)
    else:
        parts = render(utterances, form, layout)
        file.writelines(part.encode(errors="backslashreplace") for part in parts)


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
