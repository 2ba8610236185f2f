"""Results on standard output, and everything else on standard error, around any progress bar."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Never, TextIO

from tingzhun.cli.chinese import console_language
from tingzhun.core.errors import AudioError, OutputError
from tingzhun.core.messages import Message, translated

if TYPE_CHECKING:  # tqdm is imported where it is used, as it would add a tenth to `--help`
    from tqdm import tqdm

    from tingzhun.core.evidence import TimedEvidence

_MAX_NAMED = 10
_BAR = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"


def report(message: str) -> None:
    show(f"{translated(message, console_language())}\n", sys.stderr)


def show(text: str, stream: TextIO | None = None) -> None:
    from tqdm import tqdm

    stream = stream or sys.stdout
    tqdm.write(text, stream, end="")
    stream.flush()


def progress_bar(name: str, seconds: float | None) -> "tqdm[Never]":
    from tqdm import tqdm

    return tqdm(desc=name, total=seconds, bar_format=_BAR, leave=False, disable=None)


def counted(heard: Iterable["TimedEvidence"], bar: "tqdm[Never]") -> Iterator["TimedEvidence"]:
    for each in heard:
        yield each
        bar.update(min(each.end, bar.total or each.end) - bar.n)


def expand_folders(paths: Iterable[Path]) -> list[Path]:
    """Replace each folder by its recordings. One with none stays, to be reported in its turn."""
    from tingzhun.audio.folders import list_folder

    expanded = []
    for path in paths:
        recordings, passed_over = list_folder(path) if path.is_dir() else ([], [])
        report_passed_over(passed_over)
        expanded += recordings or [path]
    return expanded


def report_passed_over(paths: Sequence[Path]) -> None:
    names = ", ".join(map(str, paths[:_MAX_NAMED]))
    if (more := len(paths) - _MAX_NAMED) > 0:
        names = Message("and_more", names=names, count=more)
    if paths:
        report(Message("passed_over", names=names))


def for_each_file(paths: Iterable[Path], work: Callable[[Path], object]) -> int:
    """Do the work on each file, reporting a bad one and going on. Return the exit status."""
    status = 0
    for path in paths:
        try:
            work(path)
        except (AudioError, OutputError) as error:
            report(Message("error", what=error))
            status = 1
    return status


def needs_ascii_json() -> bool:
    """JSON must be UTF-8, of which only ASCII survives any other console."""
    return not (sys.stdout.encoding or "").lower().startswith("utf")


class ConsoleHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        report(record.msg if isinstance(record.msg, Message) else record.getMessage())
