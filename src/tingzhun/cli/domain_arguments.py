"""The arguments of `tingzhun domain` and `tingzhun experiment`."""

from argparse import ArgumentParser
from pathlib import Path

from tingzhun.cli.arguments import (
    Command,
    add_commands,
    add_guidance,
    add_overwrite,
    add_recognition,
)


def add_domain(parser: ArgumentParser) -> None:
    actions: list[Command] = [
        ("build", "make a pack from a spreadsheet of names, kinds and places", _build),
        ("check", "list a pack's errors, homophones and clashes with common words", _pack),
        ("enroll", "add recordings of a name that is not said as it is written", _enroll),
        ("graph", "draw a grammar's word graph before and after pruning by facts", _graph),
    ]
    add_commands(parser, "action", actions)


def add_experiment(parser: ArgumentParser) -> None:
    actions: list[Command] = [
        ("weight", "accuracy against the term weight", _vocabulary),
        ("vocabulary", "accuracy against the size of the vocabulary", _vocabulary),
        ("parts", "questions with each part of a pack on and off", _parts),
        ("groups", "each accent's and gender's model on each group of speakers", _experiment),
        ("adaptation", "each speaker's second half, after the first is corrected", _experiment),
    ]
    add_commands(parser, "action", actions)


def _build(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source", type=Path, metavar="SOURCE", help="a term file, or a pack to copy"
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the new pack")


def _pack(parser: ArgumentParser) -> None:
    parser.add_argument("pack", metavar="PACK", help="a folder, or a built-in pack's name")


def _enroll(parser: ArgumentParser) -> None:
    _pack(parser)
    parser.add_argument("term", metavar="TERM")
    parser.add_argument("files", nargs="+", type=Path, metavar="AUDIO", help="the name, said alone")
    add_recognition(parser)


def _graph(parser: ArgumentParser) -> None:
    _pack(parser)
    add = parser.add_argument
    add("--grammar", type=Path, metavar="FILE", help="JSGF, in place of the pack's")
    add(
        "--output",
        type=Path,
        default=Path("graph.svg"),
        metavar="FILE",
        help="(default: %(default)s)",
    )
    add_overwrite(parser)


def _experiment(parser: ArgumentParser) -> None:
    parser.add_argument("manifests", nargs="+", type=Path, metavar="MANIFEST", help="pooled")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="a .png, .svg or .pdf to write")
    add_overwrite(parser)
    add_recognition(parser)


def _vocabulary(parser: ArgumentParser) -> None:
    _experiment(parser)
    for flag, summary in (("--terms", "that are said"), ("--distractors", "to fill the list with")):
        parser.add_argument(
            flag, nargs="+", type=Path, required=True, metavar="FILE", help=f"terms {summary}"
        )


def _parts(parser: ArgumentParser) -> None:
    _experiment(parser)
    add_guidance(parser)
