"""Transcribing an archive, here or on a Dask cluster. A result that exists is not made again."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from tingzhun.audio.folders import list_folder
from tingzhun.core.errors import FormatError, OutputError, TingzhunError
from tingzhun.core.messages import Message, code_of, message_of
from tingzhun.formats.files import write_whole
from tingzhun.formats.tables.manifests import read_paths
from tingzhun.formats.tables.sheets import write_table

REPORT = "report.tsv"

_IN_FLIGHT = 2000  # files; the scheduler need not hold a million

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    path: Path
    result: bytes | None  # None if it failed
    remarks: tuple[str, ...] = ()  # why; or what was damaged, and which track was taken


Worker = Callable[[Path], Outcome]


def plan(source: Path, folder: Path, suffix: str) -> tuple[dict[Path, Path], list[Path]]:
    """Map each recording to its result's path, and list the source's other files.

    Recordings that share a stem keep their suffixes.
    """
    source, folder = source.resolve(), folder.resolve()
    root = source if source.is_dir() else source.parent
    found, others = (
        list_folder(source) if source.is_dir() else ([p.resolve() for p in read_paths(source)], [])
    )
    if not found:
        raise FormatError(Message("no_media", place=source))
    places = {
        path: path.relative_to(root) if path.is_relative_to(root) else _from_anchor(path)
        for path in found
    }
    # In lower case, as Windows and macOS compare names.
    stems = Counter(str(place.with_suffix("")).lower() for place in places.values())
    whole = {str(place).lower() for place in places.values() if place.suffix}

    def name(place: Path) -> str:
        stem = str(place.with_suffix("")).lower()
        return f"{place.name if stems[stem] > 1 or stem in whole else place.stem}.{suffix}"

    results = {path: folder / place.parent / name(place) for path, place in places.items()}
    own = {*results.values(), folder / REPORT}  # the folder may be within the source
    return results, [path for path in others if path not in own]


def keep(outcomes: Iterable[Outcome], results: dict[Path, Path]) -> Iterator[Outcome]:
    for outcome in outcomes:
        try:
            if outcome.result is not None:
                write_whole(results[outcome.path], outcome.result)
            yield outcome
        except OutputError as error:
            yield Outcome(outcome.path, None, (message_of(error),))


def write_report(folder: Path, remarkable: Sequence[Outcome], passed_over: Sequence[Path]) -> None:
    rows = [
        (each.path, _outcome_word(each, remark), remark)
        for each in remarkable
        for remark in each.remarks
    ]
    rows += [(path, "passed over", Message("not_a_recording")) for path in passed_over]
    printable = ([_printable(str(cell)) for cell in row] for row in rows)
    write_table(folder / REPORT, ("path", "outcome", "cause"), printable)


def _outcome_word(outcome: Outcome, remark: str) -> str:
    if outcome.result is None:
        return "failed"
    return "other tracks" if code_of(remark) == "other_tracks" else "damaged"


def _printable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _from_anchor(path: Path) -> Path:
    return Path("".join(filter(str.isalnum, path.drive)), *path.parts[1:])


def on_cluster(address: str, work: Worker, paths: Iterable[Path]) -> Iterator[Outcome]:
    """Yield each file's outcome from a Dask cluster, which gives a dead worker's to others."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError as error:
        raise TingzhunError(Message("needs_dask")) from error
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TingzhunError(Message("no_scheduler", address=address, cause=error)) from error
    with client:
        if not client.nthreads():
            logger.warning(Message("no_workers"))
        left, under_way, sent = iter(paths), as_completed(loop=client.loop), {}

        def send(count: int) -> None:
            for path in islice(left, count):
                future = client.submit(work, path, pure=False)
                sent[future.key] = path
                under_way.add(future)

        send(_IN_FLIGHT)
        for future in under_way:
            path = sent.pop(future.key)
            try:
                yield future.result()
            except KilledWorker:
                yield Outcome(path, None, (Message("workers_died"),))
            except (CancelledError, OSError) as error:
                raise TingzhunError(Message("lost_scheduler", address=address)) from error
            future.release()
            send(1)
