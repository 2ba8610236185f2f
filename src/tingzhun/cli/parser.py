"""Every command's arguments. Each command runs in the module of its name."""

import argparse
from pathlib import Path
from typing import get_args

from tingzhun.core.options import BERT, LINE_WIDTH, WHISPER, Channels, Mode, Script


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "tingzhun",
        description="Offline Mandarin speech recognition, with candidates for every character.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary, add_arguments in (
        ("transcribe", "turn recordings into text or subtitles", _transcribe),
        ("candidates", "turn an HTK SLF lattice into candidate columns", _candidates),
        ("evaluate", "measure accuracy and speed on a manifest", _evaluate),
        ("train", "train a phone model on a manifest", _train),
    ):
        add_arguments(
            commands.add_parser(
                name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
            )
        )
    return parser


def _transcribe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="audio, video, or a folder of them")
    _choice(parser, "--format", ("txt", "json", "srt", "vtt"), "what to write")
    add(
        "--output-dir",
        type=Path,
        metavar="DIR",
        help="write DIR/<stem>.<format> instead of printing",
    )
    add("--overwrite", action="store_true", help="replace files that were there before this run")
    _choice(parser, "--script", get_args(Script), "which characters to write")
    _choice(parser, "--channels", get_args(Channels), "split gives each channel its own speaker")
    add(
        "--line-width",
        type=_positive,
        default=LINE_WIDTH,
        metavar="N",
        help="characters in a subtitle line (default: %(default)s)",
    )
    add("--candidates", action="store_true", help="show each character's candidates")
    add("--lattice", type=Path, metavar="DIR", help="write each utterance's lattice as HTK SLF")
    _recognition(parser)


def _candidates(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.slf")
    _choice(parser, "--format", ("txt", "json"), "what to print")


def _evaluate(parser: argparse.ArgumentParser) -> None:
    _manifest(parser)
    _choice(parser, "--format", ("txt", "json"), "json also lists each recording's text and errors")
    _recognition(parser)


def _train(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    _manifest(parser)
    add(
        "--output-dir",
        type=Path,
        default=Path("phone-model"),
        metavar="DIR",
        help="(default: %(default)s)",
    )
    add("--overwrite", action="store_true", help="replace a model that is already there")
    add("--epochs", type=_positive, default=6, metavar="N", help="(default: %(default)s)")
    add(
        "--augmented-copies",
        type=_share,
        default=0.7,
        metavar="X",
        help="how much augmented speech to add, in copies of the corpus (default: %(default)s)",
    )
    add("--seed", type=_count, default=0, metavar="N", help="(default: %(default)s)")
    _model(parser, "--whisper", WHISPER)


def _recognition(parser: argparse.ArgumentParser) -> None:
    _choice(parser, "--mode", get_args(Mode), "fast leaves out Whisper's decoder")
    parser.add_argument(
        "--threads", type=_count, default=0, metavar="N", help="(default: one for each core)"
    )
    _model(parser, "--whisper", WHISPER)
    _model(parser, "--bert", BERT)
    parser.add_argument(
        "--phone-model", type=Path, metavar="DIR", help="one made by `tingzhun train`"
    )


def _manifest(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "manifest", type=Path, metavar="MANIFEST", help="a table with the columns path and text"
    )


def _model(parser: argparse.ArgumentParser, flag: str, default: str) -> None:
    parser.add_argument(
        flag, default=default, metavar="MODEL", help="a hub name or a folder (default: %(default)s)"
    )


def _choice(
    parser: argparse.ArgumentParser, flag: str, choices: tuple[str, ...], summary: str
) -> None:
    parser.add_argument(
        flag,
        type=str.lower,
        choices=choices,
        default=choices[0],
        help=f"{summary} (default: %(default)s)",
    )


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number, not {text!r}")
    return int(text)


def _share(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal():
        raise argparse.ArgumentTypeError(f"expected a number such as 0.5, not {text!r}")
    return float(text)
