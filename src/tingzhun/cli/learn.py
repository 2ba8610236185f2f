"""`tingzhun learn`, `speakers` and `words`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from cyclopts import App

from tingzhun.cli.console import report, show
from tingzhun.cli.options import (
    Overwrite,
    RecognizerOptions,
    TraitOptions,
    WorkspaceFolder,
    open_workspace,
)
from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message

if TYPE_CHECKING:
    from tingzhun.formats.tables.manifests import Entry
    from tingzhun.learning.adaptation import Adaptation

speakers = App(name="speakers", help="List, export, import and forget speakers.")
words = App(name="words", help="List, export, import, change and forget learned words.")


def learn(
    manifest: Path | None = None,
    /,
    *,
    speaker: str,
    traits: TraitOptions = TraitOptions(),
    workspace: WorkspaceFolder = None,
    models: RecognizerOptions = RecognizerOptions(),
) -> None:
    """Adapt to a speaker, from a manifest or from corrections.

    Example: tingzhun learn recordings.tsv --speaker 小林

    Args:
        manifest: A table of recordings, with the columns path and text.
    """
    from tqdm import tqdm

    entries = _entries_of(speaker, traits, manifest) if manifest else []
    with open_workspace(workspace, models, create=bool(entries)) as opened:
        if traits.accent or traits.gender:
            opened.speakers.declare(speaker, traits.accent, traits.gender)
        listening = tqdm(entries, "Listening", leave=False, disable=None if entries else True)
        _report_adaptation(opened.speakers.learn(speaker, listening))
        if accent := opened.speakers.suggested_accent(speaker):
            report(Message("accent_suggested", accent=accent))


@speakers.default
@speakers.command(name="list")
def list_speakers(*, workspace: WorkspaceFolder = None) -> None:
    """List the speakers.

    Example: tingzhun speakers list
    """
    with open_workspace(workspace) as opened:
        for each in opened.speakers.all():
            traits = f"{each.name}\t{each.accent or ''}\t{each.gender or ''}"
            voice = f"adapted on {each.taught}" if each.has_voice else "not adapted"
            show(f"{traits}\t{each.confirmed} confirmed\t{voice}\n")


@speakers.command(name="export")
def export_speaker(
    name: str, file: Path, /, *, overwrite: Overwrite = False, workspace: WorkspaceFolder = None
) -> None:
    """Write a speaker's confirmed audio and text to a zip file.

    Example: tingzhun speakers export 小林 lin.zip
    """
    from tingzhun.formats.files import check_new

    with open_workspace(workspace) as opened:
        check_new(file, overwrite=overwrite)
        report(Message("wrote_utterances", count=opened.speakers.export(name, file), file=file))


@speakers.command(name="import")
def import_speaker(
    file: Path,
    /,
    *,
    speaker: str | None = None,
    workspace: WorkspaceFolder = None,
    models: RecognizerOptions = RecognizerOptions(),
) -> None:
    """Learn a speaker from an exported file.

    Example: tingzhun speakers import lin.zip

    Args:
        speaker: A name in place of the one in the file.
    """
    with open_workspace(workspace, models, create=True) as opened:
        _report_adaptation(opened.speakers.import_from(file, speaker))


@speakers.command(name="forget")
def forget_speaker(name: str, /, *, workspace: WorkspaceFolder = None) -> None:
    """Remove all that was learned of a speaker.

    Example: tingzhun speakers forget 小林
    """
    with open_workspace(workspace) as opened:
        opened.speakers.forget(name)


@words.default
@words.command(name="list")
def list_words(*, workspace: WorkspaceFolder = None) -> None:
    """List the learned words.

    Example: tingzhun words list
    """
    with open_workspace(workspace) as opened:
        show("".join(f"{word.text}\t{word.weight:g}\n" for word in opened.words.all()))


@words.command(name="export")
def export_words(
    file: Path, /, *, overwrite: Overwrite = False, workspace: WorkspaceFolder = None
) -> None:
    """Write the learned words as a term table.

    Example: tingzhun words export words.tsv
    """
    from tingzhun.formats.files import check_new

    with open_workspace(workspace) as opened:
        check_new(file, overwrite=overwrite)
        opened.words.export(file)


@words.command(name="import")
def import_words(file: Path, /, *, workspace: WorkspaceFolder = None) -> None:
    """Add the words of a term file.

    Example: tingzhun words import names.xlsx
    """
    with open_workspace(workspace, create=True) as opened:
        report(Message("added_words", count=opened.words.import_from(file)))


@words.command(name="change")
def change_word(
    word: str,
    to: str,
    /,
    *,
    workspace: WorkspaceFolder = None,
    models: RecognizerOptions = RecognizerOptions(),
) -> None:
    """Put another word in the place of a learned one.

    Example: tingzhun words change 芝压缩机 美芝
    """
    with open_workspace(workspace, models) as opened:
        opened.edit.change_word(word, to)


@words.command(name="forget")
def forget_words(words: list[str], /, *, workspace: WorkspaceFolder = None) -> None:
    """Remove learned words.

    Example: tingzhun words forget 章雯博
    """
    with open_workspace(workspace) as opened:
        opened.words.forget(*words)


def _entries_of(speaker: str, traits: TraitOptions, manifest: Path) -> list["Entry"]:
    """Read the speaker's rows, since one voice must not be fitted to several people."""
    from tingzhun.formats.tables.manifests import read_manifest

    entries = read_manifest(manifest)
    names = list(dict.fromkeys(entry.speaker for entry in entries))
    if len(names) > 1 and speaker not in names:
        first = ", ".join(names[:5]) + ", …" * (len(names) > 5)
        raise FormatError(
            Message(
                "speaker_not_listed", place=manifest, speaker=speaker, count=len(names), first=first
            )
        )
    return [
        replace(entry, accent=traits.accent or entry.accent, gender=traits.gender or entry.gender)
        for entry in entries
        if len(names) == 1 or entry.speaker == speaker
    ]


def _report_adaptation(result: "Adaptation") -> None:
    from tingzhun.learning.adaptation import MIN_LESSONS

    if result.lessons < MIN_LESSONS:
        report(Message("too_few_lessons", minimum=MIN_LESSONS, lessons=result.lessons))
        return
    outcome = Message("voice_kept") if result.voice else Message("voice_dropped")
    report(
        Message(
            "adapted",
            lessons=result.lessons,
            errors_before=result.errors_before,
            errors_after=result.errors_after,
            outcome=outcome,
        )
    )
    if result.uses_examples:
        report(Message("examples_kept"))
