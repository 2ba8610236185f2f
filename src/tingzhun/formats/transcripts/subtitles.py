"""Cues as SubRip, WebVTT, ASS or LRC."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from html import escape

from tingzhun.formats.transcripts.cues import Cue, Line

# SubRip and ASS have no escapes. Players take these for tags, overrides, line breaks and timings.
_MARKUP = re.compile(r"<[^<>]*>|<(?=/?[A-Za-z])|[{}]|\\(?=[Nnh])|(?<=--)>")
_FULL_WIDTH = str.maketrans("<>{}\\", "＜＞｛｝＼")
_LRC_MARKUP = re.compile(r"\[\d+:\d[^\[\]]*\]|<\d+:\d[^<>]*>")
_LRC_CLEARS_AFTER = 1000  # milliseconds with no text


def with_names_at_changes(cues: Iterable[Cue]) -> Iterator[Cue]:
    """Leave out the speakers of each cue that has the same ones as the cue before."""
    before: list[str | None] = []
    for cue in cues:
        speakers = [line.speaker for line in cue.lines]
        unnamed = tuple(replace(line, speaker=None) for line in cue.lines)
        yield replace(cue, lines=unnamed) if speakers == before else cue
        before = speakers


def cue_text(cue: Cue) -> str:
    """Return its two lines at most. A name has a line of its own only if there is one to spare."""
    is_alone = len(cue.lines) == 1 and "\n" not in cue.lines[0].text
    lines = [_named(line, "\n" if is_alone else " ") for line in cue.lines]
    return _MARKUP.sub(lambda found: found[0].translate(_FULL_WIDTH), _two_lines(lines))


def write_srt(cues: Iterable[Cue]) -> Iterator[str]:
    for number, cue in enumerate(with_names_at_changes(cues), 1):
        yield "\n".join([str(number), _timing(cue, ","), cue_text(cue), "\n"])


def write_vtt(cues: Iterable[Cue]) -> Iterator[str]:
    """Every cue has its voice tag, which players do not show."""
    yield "WEBVTT\n\n"
    for cue in cues:
        lines = []
        for line in cue.lines:
            text = escape(line.text, quote=False)
            lines.append(f"<v {escape(line.speaker)}>{text}</v>" if line.speaker else text)
        yield "\n".join([_timing(cue, "."), _two_lines(lines), "\n"])


def write_ass(cues: Iterable[Cue]) -> Iterator[str]:
    from pysubs2 import SSAEvent, SSAFile

    file = SSAFile()
    file.info |= {"PlayResX": "1920", "PlayResY": "1080"}
    style = file.styles["Default"]
    style.fontname, style.fontsize, style.marginv, style.shadow = "Microsoft YaHei", 64, 48, 0
    for cue in with_names_at_changes(cues):
        file.append(SSAEvent(cue.start, cue.end, cue_text(cue).replace("\n", r"\N")))
    yield file.to_string("ass", header_notice="")


def write_lrc(cues: Iterable[Cue]) -> Iterator[str]:
    """A line has only a start, so an empty one clears it before a pause."""

    def stamp(milliseconds: int) -> str:
        minutes, hundredths = divmod(round(milliseconds / 10), 6000)
        return f"[{minutes:02}:{hundredths / 100:05.2f}]"

    end = None
    for cue in with_names_at_changes(cues):
        if end is not None and cue.start - end >= _LRC_CLEARS_AFTER:
            yield f"{stamp(end)}\n"
        text = " ".join(f"{x.speaker}：{x.text}" if x.speaker else x.text for x in cue.lines)
        text = _LRC_MARKUP.sub(lambda found: f"［{found[0][1:-1]}］", text.replace("\n", " "))
        yield f"{stamp(cue.start)}{text}\n"
        end = cue.end
    if end is not None:
        yield f"{stamp(end)}\n"


def clock(milliseconds: int) -> str:
    minutes, rest = divmod(milliseconds, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest / 1000:06.3f}"


def _named(line: Line, gap: str) -> str:
    return f"[{line.speaker}]{gap}{line.text}" if line.speaker else line.text


def _two_lines(texts: list[str]) -> str:
    first, *rest = texts if len(texts) == 1 else (text.replace("\n", " ") for text in texts)
    return "\n".join(filter(None, [first, " ".join(rest)]))


def _timing(cue: Cue, decimal_mark: str) -> str:
    return f"{clock(cue.start)} --> {clock(cue.end)}".replace(".", decimal_mark)
