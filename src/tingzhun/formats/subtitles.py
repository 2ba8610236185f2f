"""SubRip and WebVTT."""

from collections.abc import Iterable, Iterator
from html import escape

from tingzhun.formats.cues import Cue


def write_srt(cues: Iterable[Cue]) -> Iterator[str]:
    for number, cue in enumerate(cues, 1):
        lines = [
            f"[{line.speaker}]\n{line.text}" if line.speaker else line.text for line in cue.lines
        ]
        yield "\n".join([str(number), _timing(cue, ","), *lines, "\n"])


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
