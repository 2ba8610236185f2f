"""The entry point: sets up the console, runs a command, and turns faults into one line each."""

import io
import logging
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from tingzhun.cli.parser import build_parser
from tingzhun.core.errors import BadLineWarning, DamagedAudioWarning, TingzhunError


def main(argv: Sequence[str] | None = None) -> int:
    _prepare_streams()
    arguments = build_parser().parse_args(argv)

    from tingzhun.cli.console import ConsoleHandler, report

    logger = logging.getLogger("tingzhun")
    logger.handlers, logger.propagate = [ConsoleHandler()], False
    logger.setLevel(logging.INFO)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", DamagedAudioWarning)
            warnings.simplefilter("always", BadLineWarning)
            warnings.showwarning = lambda message, *_, **__: report(f"warning: {message}")
            status: int = import_module(f"tingzhun.cli.{arguments.command}").run(arguments)
        sys.stdout.flush()
    except TingzhunError as error:
        report(f"error: {error}")
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would fail again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status


def _prepare_streams() -> None:
    """A GBK console keeps its encoding. One that has no Chinese at all gets UTF-8."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            has_chinese = "听".encode(stream.encoding, "ignore")
            stream.reconfigure(
                encoding=stream.encoding if has_chinese else "utf-8", errors="backslashreplace"
            )
