"""Transcribing files for the command line, to the console, to a folder or on a cluster."""

import io
import itertools
import logging
import shutil
import sys
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, is_dataclass, replace
from functools import cached_property, partial
from operator import methodcaller
from pathlib import Path
from typing import Any, BinaryIO

from tqdm import tqdm

from tingzhun.audio.containers import stated_length
from tingzhun.audio.muxing import check_has_video
from tingzhun.cli.console import (
    counted,
    needs_ascii_json,
    progress_bar,
    report,
    report_passed_over,
    show,
)
from tingzhun.cli.options import (
    DiarizationOptions,
    GuidanceOptions,
    RecognizerOptions,
    WritingOptions,
)
from tingzhun.core.errors import AudioError, TingzhunError
from tingzhun.core.evidence import TimedEvidence
from tingzhun.core.messages import Message, message_of, without_place
from tingzhun.core.options import OutputFormat
from tingzhun.core.transcript import Utterance
from tingzhun.diarization.turns import with_labels
from tingzhun.formats.files import OutputFolder, check_writable, writing_whole
from tingzhun.formats.lattices.slf import write_slf
from tingzhun.formats.transcripts.rendering import draw_columns, render, write_file
from tingzhun.jobs.batch import REPORT, Outcome, keep, on_cluster, plan, write_report
from tingzhun.recognizer import Recognizer

_MAY_BE_FOLDERS = ("domain", "whisper", "bert", "proposer")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    """How files are to be transcribed. It can be sent to a worker."""

    format: OutputFormat
    diarization: DiarizationOptions
    writing: WritingOptions
    guidance: GuidanceOptions
    models: RecognizerOptions
    track: int | None = None
    keep_lattices: bool = False


class Transcriber:
    def __init__(self, job: Job) -> None:
        self.job = job
        self._guidance = job.guidance.load(lambda: self.recognizer)

    @cached_property
    def recognizer(self) -> Recognizer:
        """The models, loaded once a file has opened, so that a mistyped name costs no download."""
        job, writing = self.job, self.job.writing
        return job.models.load(
            script=writing.script,
            numbers=writing.numbers,
            style=writing.style,
            keep_lattices=job.keep_lattices,
        )

    def utterances(
        self,
        path: Path,
        watch: Callable[[Iterator[TimedEvidence]], Iterable[TimedEvidence]] = iter,
        on_notice: Callable[[str], object] | None = None,
    ) -> Iterator[Utterance]:
        """Recognise a file. Its evidence passes through `watch` on the way to the search."""
        diarization = self.job.diarization
        heard = self.recognizer.listen(
            path,
            channels=diarization.channels,
            track=self.job.track,
            on_notice=on_notice,
            keeps_audio=True,
        )
        return self.recognizer.search_all(watch(heard), self._guidance, diarization.speakers)

    def write(self, file: BinaryIO, utterances: Iterable[Utterance], path: Path) -> None:
        job = self.job
        if job.format in ("md", "docx"):
            utterances = with_labels(utterances, job.writing.script)
        write_file(file, utterances, job.format, job.writing.layout(path))


@dataclass(frozen=True)
class Output:
    """Where `transcribe` puts each file's results, as they come."""

    results: OutputFolder | Path | None  # a folder, one file, or None to print them
    lattices: OutputFolder | None
    shows_candidates: bool
    names_files: bool

    def write(self, transcriber: Transcriber, path: Path) -> None:
        if path.is_dir():
            raise AudioError(Message("empty_folder", place=path))
        form, length = transcriber.job.format, stated_length(path, transcriber.job.track)
        if form in ("mkv", "mp4"):
            check_has_video(path)
        with progress_bar(path.name, length) as bar:
            found = transcriber.utterances(path, partial(counted, bar=bar))
            # Taking the first utterance finds an unreadable file before anything is printed.
            first = list(itertools.islice(found, 1))
            found = self._with_side_outputs(itertools.chain(first, found), path, form)
            outcome = Message("done") if first else Message("no_speech")
            if written := self._deliver(transcriber, found, path):
                outcome = Message("done_and_wrote", outcome=outcome, written=written)
        report(Message("cause", place=path, cause=outcome))

    def _deliver(
        self, transcriber: Transcriber, found: Iterable[Utterance], path: Path
    ) -> Path | None:
        job, fill = transcriber.job, partial(transcriber.write, utterances=found, path=path)
        if isinstance(self.results, OutputFolder):
            return self.results.write(path.stem, job.format, fill)
        if self.results:
            with writing_whole(self.results) as file:
                fill(file)
            return self.results
        if self.names_files and job.format != "json":
            show(f"==> {path} <==\n")
        layout = replace(job.writing.layout(path), ascii_only=needs_ascii_json())
        for part in render(found, job.format, layout):
            show(part)
        return None

    def _with_side_outputs(
        self, utterances: Iterable[Utterance], path: Path, form: OutputFormat
    ) -> Iterator[Utterance]:
        # Columns must not end up inside subtitles or JSON that are being printed.
        stream = sys.stdout if self.results or form == "txt" else sys.stderr
        for number, utterance in enumerate(utterances, 1):
            yield utterance
            if (grammar := utterance.understanding.grammar) and grammar.rule is None:
                report(Message("outside_grammar", path=path, start=utterance.start))
            if self.shows_candidates:
                show(draw_columns(utterance.columns, shutil.get_terminal_size().columns), stream)
            if self.lattices and utterance.lattice:
                name = f"{path.stem}-{number:04}"
                data = "".join(write_slf(utterance.lattice, name)).encode(errors="backslashreplace")
                self.lattices.write(name, "slf", methodcaller("write", data))


def transcribe_archive(
    job: Job, source: Path, folder: Path, scheduler: str | None, *, overwrite: bool
) -> int:
    """Do the files that have no result yet, report on them, and return the exit status."""
    if scheduler and job.guidance.reads_workspace:
        raise TingzhunError(Message("workers_need_terms"))
    results, passed_over = plan(source, folder, job.format)
    check_writable(folder)
    left = [path for path, result in results.items() if overwrite or not result.exists()]
    work = partial(_outcome, uuid.uuid4().hex, _with_absolute_paths(job))
    outcomes = on_cluster(scheduler, work, left) if scheduler else map(work, left)
    done, remarkable = 0, []
    try:
        for each in tqdm(keep(outcomes, results), total=len(left), unit="file", disable=None):
            done += each.result is not None
            remarkable += [replace(each, result=each.result and b"")] if each.remarks else []
    finally:
        _loaded.clear()
        failed = sum(each.result is None for each in remarkable)
        for each in remarkable:
            for what in (Message("cause", place=each.path, cause=cause) for cause in each.remarks):
                report(
                    Message("error", what=what)
                    if each.result is None
                    else Message("warning", what=what)
                )
        report_passed_over(passed_over)
        report(Message("batch_done", done=done, count=len(results) - len(left), failed=failed))
        if remarkable or passed_over or (left and (folder / REPORT).exists()):
            write_report(folder, remarkable, passed_over)
    return int(failed > 0)


def _outcome(run: str, job: Job, path: Path) -> Outcome:
    """Transcribe one file. Its own fault is its outcome; the models' or options' ends the run."""
    notices: list[str] = []
    try:
        stated_length(path, job.track)
        transcriber = _transcriber(run, job)
        found = transcriber.utterances(path, on_notice=notices.append)
        transcriber.write(result := io.BytesIO(), found, path)
    except AudioError as error:
        return Outcome(path, None, (without_place(message_of(error)),))
    except TingzhunError:
        raise
    except Exception as error:  # one odd file must not stop ten thousand
        logger.exception("%s", path)
        return Outcome(path, None, (Message("internal_fault", cause=repr(error)),))
    return Outcome(path, result.getvalue(), tuple(notices))


_loaded: dict[str, Transcriber] = {}  # for the run that this process last worked for
_loading = threading.Lock()


def _transcriber(run: str, job: Job) -> Transcriber:
    with _loading:
        if run not in _loaded:
            _loaded.clear()
            transcriber = Transcriber(job)
            encoder = transcriber.recognizer.acoustic_model.encoder
            logging.getLogger("distributed.worker").info(
                "Loaded Tingzhun's models: %s", encoder.name
            )
            _loaded[run] = transcriber
        return _loaded[run]


def _with_absolute_paths(value: Any, name: str = "") -> Any:
    """Return options whose paths hold for a worker, which has another current folder."""
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{n: _with_absolute_paths(v, n) for n, v in vars(value).items()})
    if isinstance(value, list):
        return [_with_absolute_paths(each) for each in value]
    if name in _MAY_BE_FOLDERS and value and Path(value).is_dir():
        return str(Path(value).absolute())
    return value.absolute() if isinstance(value, Path) else value
