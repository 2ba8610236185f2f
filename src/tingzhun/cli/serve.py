"""`tingzhun serve`"""

import os
import re
import secrets
import socket
import sys
import webbrowser
from collections.abc import Sequence
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from tingzhun.cli.console import report
from tingzhun.cli.options import Count, ModelOptions, WorkspaceFolder
from tingzhun.core.errors import TingzhunError
from tingzhun.core.messages import Message

if TYPE_CHECKING:
    from tingzhun.server.guard import Access

_REPEATED = Parameter(show_default=False)


def serve(
    *,
    port: Count = 8765,
    host: str = "127.0.0.1",
    allow_host: Annotated[Sequence[str], _REPEATED] = (),
    no_browser: bool = False,
    domain: Annotated[Sequence[str], _REPEATED] = (),
    grammar: Annotated[Sequence[Path], _REPEATED] = (),
    proposer: Annotated[Sequence[str], _REPEATED] = (),
    workspace: WorkspaceFolder = None,
    models: ModelOptions = ModelOptions(),
) -> None:
    """Start the workbench and its API.

    Example: tingzhun serve --domain my-pack --port 9000

    Args:
        host: Any address but loopback needs a token.
        allow_host: A name by which others reach this machine. May be repeated.
        no_browser: Do not open the page.
        domain: A pack that recordings and requests may name. May be repeated.
        grammar: A grammar that they may name. May be repeated.
        proposer: Another recogniser that they may name. May be repeated.
    """
    from tingzhun.acoustic.external.proposers import open_proposer
    from tingzhun.domain.guidance import Guidance
    from tingzhun.server.app import bind, make_server
    from tingzhun.server.service import Limits, Offer, Service
    from tingzhun.workspace.workspace import Workspace

    offer = Offer.of(domain, grammar)
    for pack in domain:  # a fault in one is told now, and not to a client
        Guidance.load(domain=pack)
    proposers = [open_proposer(each, models.threads) for each in proposer]
    access = _access(host, allow_host)
    with bind(host, port) as listener, Workspace(workspace, models.load) as opened:
        opened.models.proposers = {each.name: each for each in proposers}
        server = make_server(Service(opened, offer, Limits()), listener, access)
        address = _address(listener, access)
        report(Message("serving", address=address))
        if not no_browser and _has_desktop():
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.run([listener])
        opened.background.cancel()


def _access(host: str, other_names: Sequence[str]) -> "Access":
    from tingzhun.server.guard import Access, is_loopback

    token = os.environ.get("TINGZHUN_TOKEN") or None
    if token and not re.fullmatch(r"[\w.~-]{12,}", token, re.ASCII):
        raise TingzhunError(Message("weak_token"))
    if token is None and (other_names or not is_loopback(host)):
        token = secrets.token_urlsafe(24)
    return Access(token, {name.lower() for name in (host, socket.gethostname(), *other_names)})


def _address(listener: socket.socket, access: "Access") -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    query = f"?token={access.token}" if access.token else ""
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/{query}"


def _has_desktop() -> bool:
    """Without one, Python would start a text browser in the server's own terminal."""
    names = "DISPLAY", "WAYLAND_DISPLAY", "BROWSER"
    return sys.platform != "linux" or any(map(os.environ.get, names))
