"""Every command's arguments. Each command runs in the module of its name."""

import argparse
from pathlib import Path
from typing import get_args

from tingzhun.cli.arguments import (
    Command,
    add_choice,
    add_commands,
    add_guidance,
    add_manifest,
    add_overwrite,
    add_recognition,
    add_speaker_finding,
    add_whisper,
    add_workspace,
    add_writing,
    count,
    positive,
    share,
)
from tingzhun.cli.domain_arguments import add_domain, add_experiment
from tingzhun.cli.live_arguments import add_listen, add_serve
from tingzhun.cli.workspace_arguments import (
    add_edit,
    add_export,
    add_learn,
    add_recordings,
    add_speakers,
    add_upkeep,
    add_words,
)
from tingzhun.core.options import TextFormat


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "tingzhun",
        description="Offline Mandarin speech recognition, with candidates for every character.",
    )
    commands: list[Command] = [
        ("transcribe", "turn recordings into text or subtitles", _transcribe),
        ("batch", "transcribe an archive, here or on a cluster", _batch),
        ("serve", "start the workbench and its API", add_serve),
        ("listen", "show live captions", add_listen),
        ("align", "time a script or subtitles against their recording", _align),
        ("domain", "build, check and draw packs of terms and facts", add_domain),
        ("recordings", "keep recordings in a workspace, to correct them", add_recordings),
        ("edit", "correct an utterance of a stored recording", add_edit),
        ("export", "write a stored recording as text, subtitles or minutes", add_export),
        ("learn", "adapt to a speaker, from a manifest or from corrections", add_learn),
        ("speakers", "list, export, import and forget speakers", add_speakers),
        ("words", "list, export, import and forget learned words", add_words),
        ("workspace", "settings, backups and the trash", add_upkeep),
        ("models", "download, list, verify, export and import the models", _models),
        ("candidates", "turn an HTK SLF lattice into candidate columns", _candidates),
        ("evaluate", "measure accuracy and speed on a manifest", _evaluate),
        ("tune", "fit the search's weights to a proposer or a domain", _tune),
        ("experiment", "repeat the papers' experiments", add_experiment),
        ("train", "train a phone model on a manifest", _train),
    ]
    add_commands(parser, "command", commands)
    return parser


def _transcribe(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="audio, video, or a folder of them")
    add_choice(parser, "--format", get_args(TextFormat), "what to write")
    add(
        "--output-dir",
        type=Path,
        metavar="DIR",
        help="write DIR/<stem>.<format> instead of printing",
    )
    add("--overwrite", action="store_true", help="replace files that were there before this run")
    add_speaker_finding(parser)
    add_writing(parser)
    add("--candidates", action="store_true", help="show each character's candidates")
    add("--lattice", type=Path, metavar="DIR", help="write each utterance's lattice as HTK SLF")
    add_guidance(parser)
    add_workspace(parser)
    add_recognition(parser)


def _batch(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", type=Path, metavar="FOLDER_OR_MANIFEST")
    add("--output-dir", type=Path, required=True, metavar="DIR", help="mirrors the folder's tree")
    add_choice(parser, "--format", get_args(TextFormat), "what to write")
    add("--overwrite", action="store_true", help="also do those that have a result")
    add("--scheduler", metavar="ADDRESS", help="of a Dask cluster whose workers see the same files")
    add_speaker_finding(parser)
    add_writing(parser)
    add_guidance(parser)
    add_workspace(parser)
    add_recognition(parser)


def _models(parser: argparse.ArgumentParser) -> None:
    def file(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def export(parser: argparse.ArgumentParser) -> None:
        for add in (file, add_overwrite, add_recognition):
            add(parser)

    actions: list[Command] = [
        ("list", "list those on this machine", lambda _: None),
        ("download", "get and convert any that are missing or damaged", add_recognition),
        ("verify", "check them against their checksums", lambda _: None),
        ("export", "write them to one file, for a machine with no access to the hub", export),
        ("import", "take them from such a file", file),
    ]
    add_commands(parser, "action", actions, default="list")


def _align(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("audio", type=Path, metavar="AUDIO")
    add("text", type=Path, metavar="TEXT_OR_SUBTITLES", help="txt, md, docx, srt or vtt")
    add("--format", type=str.lower, choices=get_args(TextFormat), help="(default: by FILE, or srt)")
    add("--output", type=Path, metavar="FILE", help="write this instead of printing")
    add_overwrite(parser)
    add("--store", action="store_true", help="also keep it in the workspace, for the workbench")
    add_writing(parser)
    add_workspace(parser)
    add_recognition(parser)


def _tune(parser: argparse.ArgumentParser) -> None:
    add_manifest(parser)
    parser.add_argument(
        "--output",
        type=Path,
        default=Path("weights.json"),
        metavar="FILE",
        help="(default: %(default)s)",
    )
    add_overwrite(parser)
    add_guidance(parser)
    add_workspace(parser)
    add_recognition(parser)


def _candidates(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.slf")
    add_choice(parser, "--format", ("txt", "json"), "what to print")


def _evaluate(parser: argparse.ArgumentParser) -> None:
    add_manifest(parser)
    add_choice(
        parser, "--format", ("txt", "json"), "json also lists each recording's text and errors"
    )
    add_guidance(parser)
    add_workspace(parser)
    add_recognition(parser)


def _train(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_manifest(parser, "manifests", nargs="+")
    add(
        "--output-dir",
        type=Path,
        default=Path("phone-model"),
        metavar="DIR",
        help="(default: %(default)s)",
    )
    add("--overwrite", action="store_true", help="replace a model that is already there")
    add("--epochs", type=positive, default=6, metavar="N", help="(default: %(default)s)")
    add(
        "--augmented-copies",
        type=share,
        default=0.7,
        metavar="X",
        help="how much augmented speech to add, in copies of the corpus (default: %(default)s)",
    )
    add(
        "--clean-copies",
        type=share,
        default=1,
        metavar="X",
        help="the share of the corpus to use as it was recorded (default: %(default)s)",
    )
    add("--sounds", type=Path, metavar="DIR", help="real rooms and noises to augment with")
    add("--groups-only", action="store_true", help="fit only the accents' and genders' layers")
    add(
        "--held-out",
        nargs="+",
        type=Path,
        default=[],
        metavar="MANIFEST",
        help="other speakers; a layer that does not help them is left out",
    )
    add("--seed", type=count, default=0, metavar="N", help="(default: %(default)s)")
    add_whisper(parser, "turbo")
