"""`tingzhun batch`"""

import logging
import threading
import uuid
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from tingzhun.audio.decoding import decode, stated_length
from tingzhun.audio.segmentation import find_segments
from tingzhun.cli.console import report
from tingzhun.cli.recognition import cue_style, load_guidance, load_recognizer
from tingzhun.core.errors import AudioError, TingzhunError
from tingzhun.domain.guidance import Guidance
from tingzhun.formats.transcripts.rendering import render
from tingzhun.jobs.batch import REPORT, Outcome, Worker, keep, plan, write_report
from tingzhun.recognizer import Recognizer

_MAY_BE_FOLDERS = ("domain", "whisper", "bert", "proposer")

logger = logging.getLogger(__name__)

# For the run that this process last worked for.
_loaded: dict[str, tuple[Recognizer, Guidance]] = {}
_loading = threading.Lock()


def run(arguments: Namespace) -> int:
    folder = arguments.output_dir
    results = plan(arguments.source, folder, arguments.format)
    left = [path for path, result in results.items() if arguments.overwrite or not result.exists()]
    work = partial(transcribe_file, uuid.uuid4().hex, _from_anywhere(arguments))
    outcomes = _on_cluster(arguments, work, left) if arguments.scheduler else map(work, left)
    done, remarkable = 0, []
    try:
        for each in tqdm(keep(outcomes, results), total=len(left), unit="file", disable=None):
            done += each.text is not None
            remarkable += [replace(each, text=each.text and "")] if each.remark else []
    finally:
        _loaded.clear()
        failed = sum(each.text is None for each in remarkable)
        for each in remarkable:
            report(f"{'error' if each.text is None else 'warning'}: {each.path}: {each.remark}")
        report(f"{done} done, {len(results) - len(left)} done before, {failed} failed")
        if remarkable or (left and (folder / REPORT).exists()):
            write_report(folder, remarkable)
    return int(failed > 0)


def transcribe_file(run: str, arguments: Namespace, path: Path) -> Outcome:
    """A fault of the file's is its outcome. One of the models' or the options' ends the run."""
    damage: list[str] = []
    try:
        stated_length(path)
    except AudioError as error:
        return Outcome(path, None, str(error).removeprefix(f"{path}: "))
    recognizer, guidance = _load(run, arguments)
    try:
        heard = recognizer.hear(find_segments(decode(path, damage.append), arguments.channels))
        found = recognizer.search_all(heard, guidance, arguments.speakers)
        text = "".join(render(found, arguments.format, str(path), cue_style(arguments), False))
    except AudioError as error:
        return Outcome(path, None, str(error).removeprefix(f"{path}: "))
    except TingzhunError:
        raise
    except Exception as error:  # one odd file must not stop ten thousand
        logger.exception("%s", path)
        return Outcome(path, None, f"an internal fault: {error!r}")
    return Outcome(path, text, "; ".join(damage))


def _load(run: str, arguments: Namespace) -> tuple[Recognizer, Guidance]:
    with _loading:
        if run not in _loaded:
            _loaded.clear()
            recognizer = load_recognizer(arguments, script=arguments.script)
            _loaded[run] = recognizer, load_guidance(arguments, lambda: recognizer)
            if arguments.scheduler:
                logging.getLogger("distributed.worker").info("Loaded Tingzhun's models")
        return _loaded[run]


def _on_cluster(arguments: Namespace, work: Worker, paths: list[Path]) -> Iterator[Outcome]:
    from tingzhun.jobs.batch import on_cluster

    if arguments.speaker or "workspace" in arguments:
        raise TingzhunError("workers cannot share a workspace; export its words, and give --terms")
    return on_cluster(arguments.scheduler, work, paths)


def _from_anywhere(arguments: Namespace) -> Namespace:
    """Workers have other current folders."""

    def absolute(name: str, value: Any) -> Any:
        if isinstance(value, list):
            return [absolute(name, each) for each in value]
        if name in _MAY_BE_FOLDERS and value and Path(value).is_dir():
            return str(Path(value).absolute())
        return value.absolute() if isinstance(value, Path) else value

    return Namespace(**{name: absolute(name, value) for name, value in vars(arguments).items()})
