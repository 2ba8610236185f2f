"""Arguments that several commands share."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import get_args

from tingzhun.core.options import (
    BERT,
    LINE_WIDTH,
    MAX_SPEAKERS,
    Channels,
    ChineseScript,
    Mode,
    Punctuation,
    SpeakerCount,
)

Command = tuple[str, str, Callable[[argparse.ArgumentParser], None]]  # name, summary, arguments


def add_commands(
    parser: argparse.ArgumentParser,
    key: str,
    commands: Iterable[Command],
    default: str | None = None,
) -> None:
    parsers = parser.add_subparsers(dest=key, required=default is None, metavar=key.upper())
    parser.set_defaults(**{key: default})
    for name, summary, add_arguments in commands:
        description = f"{summary[0].upper()}{summary[1:]}."
        add_arguments(parsers.add_parser(name, help=summary, description=description))


def add_guidance(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--terms",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="a list or table of terms to find by their sound; may be repeated",
    )
    add("--domain", metavar="PACK", help="a pack's folder, or the built-in yunnan-tourism")
    add("--grammar", type=Path, metavar="FILE", help="JSGF, in place of the pack's")
    add(
        "--term-weight",
        type=share,
        default=1,
        metavar="X",
        help="how much a term's match counts; 0 turns terms off (default: %(default)s)",
    )
    add("--topic", type=Path, metavar="FILE", help="an agenda, slides or minutes: txt, md or docx")
    add("--speaker", metavar="NAME", help="who speaks, as the workspace knows them")
    add_traits(parser)


def add_traits(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--accent", metavar="NAME", help="such as north or south")
    parser.add_argument("--gender", metavar="NAME", help="female or male")


def add_workspace(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--workspace",
        type=Path,
        default=argparse.SUPPRESS,  # or an action's default would replace its command's value
        metavar="DIR",
        help="(default: TINGZHUN_HOME, or the platform's data folder)",
    )


def add_writing(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_choice(parser, "--script", get_args(ChineseScript), "which characters to write")
    add(
        "--line-width",
        type=positive,
        default=LINE_WIDTH,
        metavar="N",
        help="characters in a subtitle line (default: %(default)s)",
    )
    add("--least-duration", type=share, default=0, metavar="SECONDS", help="of a subtitle")
    add_choice(parser, "--punctuation", get_args(Punctuation), "in subtitles; trim is at line ends")
    add("--no-names", action="store_false", dest="shows_speakers", help="of speakers, in subtitles")


def add_speaker_finding(parser: argparse.ArgumentParser) -> None:
    group = parser.add_mutually_exclusive_group()
    add_choice(group, "--channels", get_args(Channels), "split gives each channel its own speaker")
    group.add_argument("--speakers", type=_speakers, metavar="auto|N", help="tell voices apart")


def add_overwrite(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="replace an existing file")


def add_recognition(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--proposer", metavar="MODEL|URL", help="another recogniser, in place of Whisper's decoder"
    )
    add_models(parser)


def add_models(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--weights", type=Path, metavar="FILE", help="made by `tingzhun tune`")
    add_choice(parser, "--mode", get_args(Mode), "fast leaves out Whisper's decoder")
    parser.add_argument(
        "--threads", type=count, default=0, metavar="N", help="(default: one for each core)"
    )
    add_whisper(parser, "turbo; small in fast mode; with --phone-model, its own")
    parser.add_argument(
        "--bert",
        default=BERT,
        metavar="MODEL",
        help="a hub name or a folder (default: %(default)s)",
    )
    parser.add_argument(
        "--phone-model", type=Path, metavar="DIR", help="one made by `tingzhun train`"
    )


def add_manifest(
    parser: argparse.ArgumentParser, name: str = "manifest", nargs: str | None = None
) -> None:
    summary = "a table with the columns path and text"
    parser.add_argument(name, nargs=nargs, type=Path, metavar="MANIFEST", help=summary)


def add_whisper(parser: argparse.ArgumentParser, default: str) -> None:
    summary = f"turbo, small, a hub name or a folder (default: {default})"
    parser.add_argument("--whisper", metavar="MODEL", help=summary)


def add_choice(
    parser: argparse._ActionsContainer, flag: str, choices: tuple[str, ...], summary: str
) -> None:
    parser.add_argument(
        flag,
        type=str.lower,
        choices=choices,
        default=choices[0],
        help=f"{summary} (default: %(default)s)",
    )


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)


def count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number, not {text!r}")
    return int(text)


def _speakers(text: str) -> SpeakerCount:
    if text.lower() != "auto" and not (text.isdecimal() and 0 < int(text) <= MAX_SPEAKERS):
        raise argparse.ArgumentTypeError(f"expected auto, or 1 to {MAX_SPEAKERS}, not {text!r}")
    return int(text) if text.isdecimal() else "auto"


def share(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal():
        raise argparse.ArgumentTypeError(f"expected a number such as 0.5, not {text!r}")
    return float(text)
