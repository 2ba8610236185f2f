"""An archive's recordings and their results. One that exists is whole, and is not made again."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tingzhun.audio.folders import list_recordings
from tingzhun.core.errors import FormatError, OutputError
from tingzhun.formats.manifest import read_paths
from tingzhun.formats.output_folder import write_whole
from tingzhun.formats.tables import write_table

REPORT = "report.tsv"


@dataclass(frozen=True)
class Outcome:
    path: Path
    text: str | None  # None if it failed
    remark: str = ""  # why, or what was damaged


Worker = Callable[[Path], Outcome]


def plan(source: Path, folder: Path, suffix: str) -> dict[Path, Path]:
    """Each recording's result. Those that share a stem keep their own suffixes too."""
    source, folder = source.resolve(), folder.resolve()
    root = source if source.is_dir() else source.parent
    found = (
        list_recordings(source) if source.is_dir() else [p.resolve() for p in read_paths(source)]
    )
    if not found:
        raise FormatError(f"{source}: no audio or video files")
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

    return {path: folder / place.parent / name(place) for path, place in places.items()}


def keep(outcomes: Iterable[Outcome], results: dict[Path, Path]) -> Iterator[Outcome]:
    for outcome in outcomes:
        try:
            if outcome.text is not None:
                write_whole(results[outcome.path], outcome.text.encode(errors="backslashreplace"))
            yield outcome
        except OutputError as error:
            yield Outcome(outcome.path, None, str(error))


def write_report(folder: Path, remarkable: Sequence[Outcome]) -> None:
    rows = [
        (
            _printable(str(each.path)),
            "failed" if each.text is None else "damaged",
            _printable(each.remark),
        )
        for each in remarkable
    ]
    write_table(folder / REPORT, ("path", "outcome", "cause"), rows)


def _printable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _from_anchor(path: Path) -> Path:
    return Path("".join(filter(str.isalnum, path.drive)), *path.parts[1:])
