"""The entry point: sets up the console, runs a command, and turns faults into one line each."""

import io
import logging
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Literal

from cyclopts import App, CycloptsError, Parameter

from tingzhun.cli import (
    align,
    ask,
    domain,
    edit,
    evaluate,
    experiment,
    learn,
    listen,
    models,
    recordings,
    search,
    serve,
    train,
    transcribe,
    workspace,
)
from tingzhun.cli.chinese import ChineseHelp, console_language, wrong_arguments
from tingzhun.cli.console import ConsoleHandler, report, show
from tingzhun.core.errors import (
    BadLineWarning,
    DamagedAudioWarning,
    OtherTracksWarning,
    TingzhunError,
)
from tingzhun.core.messages import Message, language

_WRONG_ARGUMENTS = 2

app = App(
    name="tingzhun",
    help="""Offline Mandarin speech recognition, with candidates for every character.

    Example: tingzhun transcribe meeting.m4a --speakers auto
    """,
    # Users' text stays text, even where it looks like JSON.
    default_parameter=Parameter(
        negative="", json_dict=False, json_list=False, allow_repeating=True
    ),
    version_flags=[],
    help_format="plaintext",
)


def completion(shell: Literal["bash", "zsh", "fish", "powershell"], /) -> None:
    """Print a script that completes commands and options in a shell.

    Example: source <(tingzhun completion bash)
    """
    show(app.generate_completion(shell=shell))


_COMMANDS = (
    transcribe.transcribe, transcribe.batch, serve.serve, listen.listen, align.align, ask.ask,
    domain.app, recordings.app, edit.app, recordings.export, search.search, learn.learn,
    learn.speakers, learn.words, workspace.app, models.app, transcribe.candidates,
    evaluate.evaluate, evaluate.tune, experiment.app, train.train, completion,
)  # fmt: skip
for command in _COMMANDS:
    app.command(command)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    _prepare_streams()
    language.set(console_language())
    # Rich's panels would double the time of `--help`.
    app.help_formatter = ChineseHelp() if language.get() == "zh" else "plain"
    logger = logging.getLogger("tingzhun")
    logger.handlers, logger.propagate = [ConsoleHandler()], False
    logger.setLevel(logging.INFO)
    try:
        with warnings.catch_warnings():
            for category in (BadLineWarning, DamagedAudioWarning, OtherTracksWarning):
                warnings.simplefilter("always", category)
            warnings.showwarning = lambda message, *_, **__: report(
                Message("warning", what=message)
            )
            status = _run(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except CycloptsError as error:
        report(Message("error", what=wrong_arguments(error)))
        return _WRONG_ARGUMENTS
    except TingzhunError as error:
        report(Message("error", what=error))
        return 1
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        if not isinstance(error, BrokenPipeError):  # which only means that `head` has had enough
            cause = Message("cause", place=error.filename or "", cause=error.strerror or error)
            report(Message("error", what=cause))
        _abandon_output()
        return 1
    return status


def _abandon_output() -> None:
    """Drop what cannot be written, or Python would fail again when it flushes at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _run(tokens: list[str]) -> int:
    if tokens[:2] in (["words", "--workspace"], ["speakers", "--workspace"]) and tokens[3:]:
        # These have a default action, so the option may come before another one.
        tokens[1:4] = tokens[3], *tokens[1:3]
    command, bound, _ = app.parse_args(tokens, print_error=False, exit_on_error=False)
    status = command(*bound.args, **bound.kwargs)
    lacks_command = command == app.help_print and set(tokens).isdisjoint(app.help_flags)
    return _WRONG_ARGUMENTS if lacks_command else int(status or 0)


def _prepare_streams() -> None:
    """Write UTF-8 to pipes and files. A terminal keeps its encoding, if that has Chinese."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            keeps = stream.isatty() and "听".encode(stream.encoding, "ignore")
            stream.reconfigure(
                encoding=stream.encoding if keeps else "utf-8", errors="backslashreplace"
            )
