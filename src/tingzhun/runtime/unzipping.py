"""Unpacking a zip file that someone else may have made."""

import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tingzhun.core.errors import TingzhunError


@contextmanager
def unzipped(
    path: Path, names: re.Pattern[str], within: Path, fault: type[TingzhunError], mode: int = 0o777
) -> Iterator[tuple[Path, list[str]]]:
    """Extract the members that match `names` into a temporary folder `within` another.

    Yields the temporary folder, and the names that were left out. `within` is made with `mode` if
    it is missing. A damaged file, a lack of space and the caller's `OSError` are raised as `fault`.
    """
    try:
        within.mkdir(mode, parents=True, exist_ok=True)
        with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory(dir=within) as folder:
            members = [each for each in archive.infolist() if names.fullmatch(each.filename)]
            if sum(member.file_size for member in members) > shutil.disk_usage(within).free:
                raise fault(f"{path}: too large for the free space in {within}")
            archive.extractall(folder, members)
            yield Path(folder), [name for name in archive.namelist() if not names.fullmatch(name)]
    except zipfile.BadZipFile as error:
        raise fault(f"{path}: damaged, or not a zip file ({error})") from error
    except OSError as error:
        raise fault(f"{error.filename or path}: {error.strerror}") from error
