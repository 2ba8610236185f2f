"""The recordings in a folder, and the files that are none."""

import mimetypes
import os
from pathlib import Path
from typing import NamedTuple

from tingzhun.audio.containers import RAW_SUFFIXES, tracks_of
from tingzhun.core.errors import AudioError


class Listing(NamedTuple):
    recordings: list[Path]
    passed_over: list[Path]  # other files, links to folders, and folders that cannot be read


def list_folder(folder: Path) -> Listing:
    """Sort out all that is under a folder, but for hidden files."""
    found = Listing([], [])
    for path in sorted(folder.rglob("*")):
        if any(part.startswith(".") for part in path.relative_to(folder).parts):
            continue
        if os.path.isdir(path):  # noqa: PTH112 - `is_dir` raises where it may not look
            if path.is_symlink() or not os.access(path, os.R_OK):
                found.passed_over.append(path)
        else:
            (found.recordings if _is_recording(path) else found.passed_over).append(path)
    return found


def _is_recording(file: Path) -> bool:
    """Return whether it holds audio, or is named so and will be reported if it holds none."""
    kind = mimetypes.guess_type(f"file{file.suffix}")[0] or ""
    if kind.endswith("mpegurl"):  # a playlist would repeat the files beside it
        return False
    if not os.path.isfile(file):  # noqa: PTH113 - as above; a pipe would never open
        return False
    if kind.startswith(("audio/", "video/")) or file.suffix.lower() in (".silk", *RAW_SUFFIXES):
        return True
    try:
        return bool(tracks_of(file))
    except AudioError:
        return False
