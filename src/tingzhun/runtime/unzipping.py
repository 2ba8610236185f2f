"""Unpacking a zip file that someone else may have made."""

import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tingzhun.core.errors import TingzhunError
from tingzhun.core.messages import Message
from tingzhun.runtime.scratch import scratch, sync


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
        with zipfile.ZipFile(path) as archive, scratch(within) as folder:
            members = [each for each in archive.infolist() if names.fullmatch(each.filename)]
            if sum(member.file_size for member in members) > shutil.disk_usage(within).free:
                raise fault(Message("no_room_to_unpack", place=path, folder=within))
            folder.mkdir(0o700)
            archive.extractall(folder, members)
            sync(folder)
            yield folder, [name for name in archive.namelist() if not names.fullmatch(name)]
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise fault(Message("bad_zip", place=path, cause=error)) from error
    except OSError as error:
        raise fault(
            Message("cause", place=error.filename or within, cause=error.strerror)
        ) from error
