"""Results on standard output, and everything else on standard error, around any progress bar."""

import logging
import sys
from typing import TextIO

from tqdm import tqdm


def report(message: str) -> None:
    show(f"{message}\n", sys.stderr)


def show(text: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    tqdm.write(text, stream, end="")
    stream.flush()


def needs_ascii_json() -> bool:
    """JSON must be UTF-8, of which only ASCII survives any other console."""
    return not (sys.stdout.encoding or "").lower().startswith("utf")


class ConsoleHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        report(record.getMessage())
