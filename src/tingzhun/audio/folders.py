"""Finding the recordings in a folder."""

import mimetypes
from pathlib import Path

from tingzhun.audio.decoding import has_audio


def list_recordings(path: Path) -> list[Path]:
    """Everything under a folder that holds sound, or is named as if it did. A file is itself."""
    if not path.is_dir():
        return [path]
    return [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file()
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
        and _is_recording(file)
    ]


def _is_recording(file: Path) -> bool:
    kind = mimetypes.guess_type(f"file{file.suffix}")[0] or ""
    if kind.endswith("mpegurl"):  # a playlist would repeat the files beside it
        return False
    return kind.startswith(("audio/", "video/")) or has_audio(file)
