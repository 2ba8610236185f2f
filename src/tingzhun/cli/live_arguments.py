"""The arguments of the commands that run until they are stopped."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any, get_args

from tingzhun.cli.arguments import (
    add_choice,
    add_guidance,
    add_models,
    add_recognition,
    add_workspace,
    count,
    positive,
    share,
)
from tingzhun.core.options import SEGMENT_SECONDS, AudioEncoding, ChineseScript


def add_serve(parser: ArgumentParser) -> None:
    def offered(flag: str, metavar: str, summary: str, **details: Any) -> None:
        summary = f"{summary}; may be repeated"
        add(flag, action="append", default=[], metavar=metavar, help=summary, **details)

    add = parser.add_argument
    add("--port", type=count, default=8765, metavar="N", help="(default: %(default)s)")
    add("--host", default="127.0.0.1", metavar="ADDRESS", help="any but loopback needs a token")
    offered("--allow-host", "NAME", "a name by which others reach this machine")
    add("--no-browser", action="store_false", dest="opens_browser", help="do not open the page")
    offered("--domain", "PACK", "a pack that recordings and requests may name")
    offered("--grammar", "FILE", "a grammar that they may name", type=Path)
    offered("--proposer", "MODEL|URL", "another recogniser that they may name", dest="proposers")
    add_workspace(parser)
    add_models(parser)


def add_listen(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "source",
        nargs="?",
        metavar="SOURCE",
        help="a microphone's name or number, or - for raw mono sound on standard input",
    )
    add(
        "--rate",
        type=positive,
        default=16_000,
        metavar="HZ",
        help="of the input (default: %(default)s)",
    )
    add_choice(parser, "--encoding", get_args(AudioEncoding), "of the input")
    add(
        "--segment",
        type=share,
        default=SEGMENT_SECONDS,
        metavar="SECONDS",
        help="in the buffer pool (default: %(default)s)",
    )
    add_choice(parser, "--format", ("txt", "json"), "json is a line for each utterance")
    add_choice(parser, "--script", get_args(ChineseScript), "which characters to write")
    add_guidance(parser)
    add_workspace(parser)
    add_recognition(parser)
