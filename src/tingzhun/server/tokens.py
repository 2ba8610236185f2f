"""The workspace's token, and handing it to a browser without showing it to other accounts."""

import os
import re
import secrets
import sys
import webbrowser
from contextlib import suppress
from html import escape
from pathlib import Path

from tingzhun.core.errors import OutputError, TingzhunError
from tingzhun.core.messages import Message
from tingzhun.formats.files import write_whole

_TOKEN_FILE = "tingzhun-token"
_LAUNCH_FILE = "tingzhun-open.html"
_TOKEN = re.compile(r"[\w.~-]{12,}", re.ASCII)


def given_token() -> str | None:
    token = os.environ.get("TINGZHUN_TOKEN") or None
    if token and not _TOKEN.fullmatch(token):
        raise TingzhunError(Message("weak_token"))
    return token


def stored_token(folder: Path) -> str:
    """Return the token in a workspace's folder. One that others could have seen is replaced."""
    path = folder / _TOKEN_FILE
    with suppress(OSError, ValueError):
        if _is_private(path) and _TOKEN.fullmatch(token := path.read_text("ascii").strip()):
            return token
    token = secrets.token_urlsafe(24)
    with suppress(OutputError):  # on a full disk, it lasts as long as the server
        write_whole(path, f"{token}\n".encode(), is_private=True)
    return token


def open_browser(address: str, folder: Path) -> None:
    """Open an address that holds the token."""
    if sys.platform in ("win32", "darwin"):
        webbrowser.open(address)
    # Without a desktop, Python would start a text browser in the server's own terminal.
    elif any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        # Here any account can read a command's arguments, so they name a private file instead.
        page = f'<!doctype html><meta http-equiv="refresh" content="0;url={escape(address)}">'
        with suppress(OutputError):
            write_whole(folder / _LAUNCH_FILE, page.encode(), is_private=True)
        webbrowser.open((folder / _LAUNCH_FILE).as_uri())


def _is_private(path: Path) -> bool:
    if sys.platform == "win32":  # where the folder's access list decides
        return True
    return path.stat().st_uid == os.getuid() and not path.stat().st_mode & 0o077
