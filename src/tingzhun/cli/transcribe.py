"""`tingzhun transcribe`, `batch` and `candidates`."""

import json
import shutil
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from tingzhun.cli.console import expand_folders, for_each_file, needs_ascii_json, show
from tingzhun.cli.options import (
    DiarizationOptions,
    GuidanceOptions,
    Overwrite,
    RecognizerOptions,
    TextOrJson,
    Track,
    WritingOptions,
    choice,
    output_format,
)
from tingzhun.core.errors import OutputError
from tingzhun.core.messages import Message
from tingzhun.core.options import FileFormat, OutputFormat

_Format = Annotated[FileFormat, choice(FileFormat), Parameter(help="What to write.")]


def transcribe(
    files: list[Path],
    /,
    *,
    format: Annotated[OutputFormat | None, choice(OutputFormat)] = None,
    output: Path | None = None,
    output_dir: Path | None = None,
    overwrite: Overwrite = False,
    candidates: bool = False,
    lattice: Path | None = None,
    track: Track = None,
    diarization: DiarizationOptions = DiarizationOptions(),
    writing: WritingOptions = WritingOptions(),
    guidance: GuidanceOptions = GuidanceOptions(),
    models: RecognizerOptions = RecognizerOptions(),
) -> int:
    """Turn recordings into text, subtitles or minutes.

    Example: tingzhun transcribe talk.mp4 --format srt --terms names.xlsx --output-dir subtitles

    Args:
        files: Audio, video, or folders of them.
        format: Otherwise that of the output's suffix, or txt.
        output: Write this file instead of printing.
        output_dir: Write DIR/<stem>.<format> instead of printing.
        candidates: Show each character's candidates.
        lattice: Write each utterance's lattice into this folder, as HTK SLF.
    """
    from tingzhun.cli.transcriber import Job, Output, Transcriber
    from tingzhun.formats.files import OutputFolder, check_new, check_writable

    paths = [*dict.fromkeys(expand_folders(files))]
    form = format if format and output_dir else output_format(format, output, OutputFormat, "txt")
    if output and (output_dir or paths[1:]):
        raise OutputError(Message("one_output"))
    if output:
        check_new(output, overwrite=overwrite)
        check_writable(output.parent)
    results, lattices = (
        OutputFolder(folder, overwrite=overwrite) if folder else None
        for folder in (output_dir, lattice)
    )
    job = Job(
        form, diarization, writing, guidance, models, track, keep_lattices=lattice is not None
    )
    transcriber, target = (
        Transcriber(job),
        Output(output or results, lattices, candidates, len(paths) > 1),
    )
    return for_each_file(paths, lambda path: target.write(transcriber, path))


def batch(
    source: Path,
    /,
    *,
    output_dir: Path,
    format: _Format = "txt",
    overwrite: bool = False,
    scheduler: str | None = None,
    track: Track = None,
    diarization: DiarizationOptions = DiarizationOptions(),
    writing: WritingOptions = WritingOptions(),
    guidance: GuidanceOptions = GuidanceOptions(),
    models: RecognizerOptions = RecognizerOptions(),
) -> int:
    """Transcribe an archive, here or on a cluster.

    Example: tingzhun batch archive/ --mode fast --output-dir texts

    Args:
        source: A folder, or a manifest with the column path.
        output_dir: It gets the same tree as the source.
        overwrite: Also do the files that already have a result.
        scheduler: The address of a Dask cluster whose workers see the same files.
    """
    from tingzhun.cli.transcriber import Job, transcribe_archive

    job = Job(format, diarization, writing, guidance, models, track)
    return transcribe_archive(job, source, output_dir, scheduler, overwrite=overwrite)


def candidates(file: Path, /, *, format: TextOrJson = "txt") -> None:
    """Turn an HTK SLF lattice into candidate columns.

    Example: tingzhun candidates talk-0001.slf --format json
    """
    from tingzhun.core.transcript import join_text
    from tingzhun.formats.lattices.slf import read_slf
    from tingzhun.formats.transcripts.json_output import column_to_json
    from tingzhun.formats.transcripts.rendering import draw_columns
    from tingzhun.language.lexicon import Lexicon
    from tingzhun.search.columns import confusion_network

    columns = confusion_network(read_slf(file), Lexicon()).columns
    text = join_text(column.best for column in columns)
    if format == "json":
        result = {"text": text, "columns": [column_to_json(column) for column in columns]}
        show(json.dumps(result, ensure_ascii=needs_ascii_json()) + "\n")
    else:
        show(f"{text}\n{draw_columns(columns, shutil.get_terminal_size().columns)}")
