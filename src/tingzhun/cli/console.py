"""Results on standard output, and everything else on standard error, around any progress bar."""

import logging
import sys
from collections.abc import Iterable, Iterator
from typing import Never, TextIO

from tqdm import tqdm

from tingzhun.core.evidence import TimedEvidence

_BAR = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"


def report(message: str) -> None:
    show(f"{message}\n", sys.stderr)


def show(text: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    tqdm.write(text, stream, end="")
    stream.flush()


def progress_bar(name: str, seconds: float | None) -> "tqdm[Never]":
    return tqdm(desc=name, total=seconds, bar_format=_BAR, leave=False, disable=None)


def counted(heard: Iterable[TimedEvidence], bar: "tqdm[Never]") -> Iterator[TimedEvidence]:
    for each in heard:
        yield each
        bar.update(min(each.end, bar.total or each.end) - bar.n)


def needs_ascii_json() -> bool:
    """JSON must be UTF-8, of which only ASCII survives any other console."""
    return not (sys.stdout.encoding or "").lower().startswith("utf")


class ConsoleHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        report(record.getMessage())
