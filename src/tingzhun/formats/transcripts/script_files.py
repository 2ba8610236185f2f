"""A script or a subtitle file, as sentences."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message
from tingzhun.formats.documents import read_document

_MAX_LENGTH = 80  # characters of a sentence, past which it is cut
_TIMING = re.compile(r"^.*\d[:：]\d\d.*-+>.*\d[:：]\d\d.*$", re.MULTILINE)
_MARKUP = re.compile(r"<[^<>]*>|\{\\[^{}]*\}")
_NOTE = re.compile(r"[（(\[【][^（(\[【]*[）)\]】]")  # such as (applause), alone on its line
_LABEL = re.compile(r"([^\s:：，。\d][^:：，。]{0,11})[:：]\s*")
_SENTENCE = re.compile(r".+?(?:[。？！?!；]+[”’」』）)\"]*|$)")
_CLAUSE = re.compile(rf".{{1,{_MAX_LENGTH}}}$|.{{1,{_MAX_LENGTH}}}[，,、： ]|.{{{_MAX_LENGTH}}}")
_HAN = re.compile("[一-鿿]")


class ScriptSentence(NamedTuple):
    text: str
    speaker: str | None
    translation: str = ""  # of a cue in two languages


def read_script(path: Path) -> list[ScriptSentence]:
    """Read a script as sentences. A subtitle file's own times are ignored."""
    if path.suffix.lower() in (".ass", ".ssa", ".lrc"):
        raise FormatError(Message("bad_script_kind", place=path))
    text = "\n".join(read_document(path).splitlines())
    cues = _cues(text) if _TIMING.search(text) else ((line, "") for line in text.split("\n"))
    tidied = ((" ".join(line.split()), translation) for line, translation in cues)
    pairs = [(a, b) for a, b in tidied if any(map(str.isalnum, a)) and not _NOTE.fullmatch(a)]
    lines = [line for line, _ in pairs]
    labels = Counter(match[1] for match in map(_LABEL.match, lines) if match)
    has_speakers = any(count > 1 for count in labels.values())
    sentences, speaker = [], None
    for line, translation in pairs:
        # A label that comes only once may be speech (他说：), unless it is as short as a name.
        if (
            has_speakers
            and (label := _LABEL.match(line))
            and (labels[label[1]] > 1 or len(label[1]) < 4)
        ):
            speaker, line = label[1].strip(), line[label.end() :]
        parts = (part.strip() for each in _SENTENCE.findall(line) for part in _CLAUSE.findall(each))
        sentences += [
            ScriptSentence(part, speaker, translation)
            for part in ([line] if translation else parts)  # a translation cannot be divided
            if any(map(str.isalnum, part))
        ]
    if not any(_HAN.search(each.text) for each in sentences):
        raise FormatError(Message("script_without_chinese", place=path))
    return sentences


def _cues(text: str) -> Iterator[tuple[str, str]]:
    """Yield each cue's text, and apart from it any lines in another language than Chinese."""
    for block in _TIMING.split(text)[1:]:
        lines = re.split(r"\n\s*\n", block.rstrip(" \t"))[0].split("\n")[1:]
        if lines[1:] and not lines[-1] and lines[-2].strip().isdecimal():
            del lines[-2:]  # the next cue's number, with no empty line before it
        lines = [html.unescape(_MARKUP.sub("", line)).strip().removeprefix("- ") for line in lines]
        others = " ".join(line for line in lines if line and not _HAN.search(line))
        chinese = "".join(filter(_HAN.search, lines))
        yield (chinese, others) if chinese else (others, "")
