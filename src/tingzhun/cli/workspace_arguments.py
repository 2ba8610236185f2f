"""The arguments of the commands that work on a workspace."""

from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

from tingzhun.cli.arguments import (
    Command,
    add_commands,
    add_guidance,
    add_overwrite,
    add_recognition,
    add_speaker_finding,
    add_traits,
    add_workspace,
    add_writing,
    count,
)
from tingzhun.core.options import ExportFormat

Adder = Callable[[ArgumentParser], None]


def _with(*adders: Adder) -> Adder:
    def add(parser: ArgumentParser) -> None:
        for adder in adders:
            adder(parser)
        add_workspace(parser)

    return add


def _argument(name: str, **details: Any) -> Adder:
    def add(parser: ArgumentParser) -> None:
        parser.add_argument(name, **details)

    return add


def _number(name: str, summary: str | None = None) -> Adder:
    return _argument(name, type=count, metavar=name.upper(), help=summary)


def _text(name: str, **details: Any) -> Adder:
    return _argument(name, metavar=name.upper(), **details)


_FILE = _text("file", type=Path)
_RECORDING = _number("recording", "its number in `recordings list`")
_UTTERANCE = _number("utterance", "its number in `recordings show`")
_PLACE = _number("place", "how many characters stand before it")


def add_recordings(parser: ArgumentParser) -> None:
    files = _argument("files", nargs="+", type=Path, metavar="FILE")
    candidates = _argument("--candidates", action="store_true", help="with numbered columns")
    trash = _argument("--trash", action="store_true", help="those that were deleted")
    actions: list[Command] = [
        (
            "add",
            "copy in and recognise",
            _with(files, add_speaker_finding, add_guidance, add_recognition),
        ),
        ("list", "list the recordings", _with(trash)),
        ("show", "list a recording's utterances", _with(_RECORDING, candidates)),
        ("export", "the same as `tingzhun export`", add_export),
        ("resume", "finish recognising one that was cut short", _with(_RECORDING, add_recognition)),
        ("delete", "move a recording to the trash", _with(_RECORDING)),
        ("restore", "take a recording out of the trash", _with(_RECORDING)),
    ]
    add_commands(parser, "action", actions)


def add_export(parser: ArgumentParser) -> None:
    form = _argument(
        "--format",
        type=str.lower,
        choices=get_args(ExportFormat),
        help="(default: by FILE, or txt)",
    )
    output = _argument("--output", type=Path, metavar="FILE", help="write this instead of printing")
    _with(_RECORDING, form, output, add_overwrite, add_writing)(parser)


def add_edit(parser: ArgumentParser) -> None:
    def on(*adders: Adder) -> Adder:
        return _with(_UTTERANCE, *adders, add_recognition)

    candidate = _text("text", help="one of its candidates, or - for nothing")
    actions: list[Command] = [
        ("pick", "choose a column's candidate", on(_number("column", "from 0"), candidate)),
        ("type", "give the utterance's whole text", on(_text("text"))),
        ("insert", "insert text", on(_PLACE, _text("text"))),
        ("delete", "delete text between two places", on(_number("start"), _number("stop"))),
        ("split", "split the utterance in two", on(_PLACE)),
        ("merge", "join the utterance to the next", on()),
        ("speaker", "say who spoke", on(_text("name", nargs="?"), add_traits)),
        ("topic", "switch topic from here on", on(_text("file", type=Path, nargs="?"))),
        ("accept", "take the suggested text", on()),
        ("confirm", "mark the text as right, and learn from it", on()),
        ("undo", "undo a recording's last edit", _with(_RECORDING, add_recognition)),
        ("redo", "make an undone edit again", _with(_RECORDING, add_recognition)),
    ]
    add_commands(parser, "action", actions)


def add_learn(parser: ArgumentParser) -> None:
    _with(
        _text("manifest", type=Path, nargs="?", help="recordings with their right texts"),
        _argument("--speaker", required=True, metavar="NAME"),
        add_traits,
        add_recognition,
    )(parser)


def add_speakers(parser: ArgumentParser) -> None:
    rename = _argument("--speaker", metavar="NAME", help="in place of the name in the file")
    actions: list[Command] = [
        ("list", "list the speakers", _with()),
        ("export", "write a speaker's audio and text", _with(_text("name"), _FILE, add_overwrite)),
        ("import", "learn a speaker from such a file", _with(_FILE, rename, add_recognition)),
        ("forget", "remove all that was learned of a speaker", _with(_text("name"))),
    ]
    add_commands(parser, "action", actions, default="list")
    add_workspace(parser)


def add_words(parser: ArgumentParser) -> None:
    actions: list[Command] = [
        ("list", "list the learned words", _with()),
        ("export", "write them as a term table", _with(_FILE, add_overwrite)),
        ("import", "add the words of a term file", _with(_FILE)),
        ("forget", "remove words", _with(_argument("words", nargs="+", metavar="WORD"))),
    ]
    add_commands(parser, "action", actions, default="list")
    add_workspace(parser)


def add_upkeep(parser: ArgumentParser) -> None:
    settings = _with(
        _argument(
            "--adapt-every", type=count, metavar="N", help="confirmed utterances; 0 is never"
        ),
        _argument("--cache-megabytes", type=count, metavar="N", help="the evidence cache's cap"),
    )
    actions: list[Command] = [
        ("settings", "show or change the settings", settings),
        ("backup", "write the whole workspace to one file", _with(_FILE, add_overwrite)),
        ("restore", "make a workspace from such a file", _with(_FILE)),
        ("empty-trash", "remove deleted recordings for good", _with()),
    ]
    add_commands(parser, "action", actions)
