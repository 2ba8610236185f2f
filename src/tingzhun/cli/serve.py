"""`tingzhun serve`"""

import os
import re
import secrets
import socket
import sys
import webbrowser
from argparse import Namespace
from functools import partial
from threading import Thread

from tingzhun.acoustic.external.proposers import open_proposer
from tingzhun.cli.console import report
from tingzhun.cli.recognition import load_recognizer
from tingzhun.core.errors import TingzhunError
from tingzhun.domain.guidance import Guidance
from tingzhun.server.app import bind, make_server
from tingzhun.server.guard import Access, is_loopback
from tingzhun.server.service import Limits, Offer, Service
from tingzhun.workspace.workspace import Workspace


def run(arguments: Namespace) -> int:
    offer = Offer.of(arguments.domain, arguments.grammar)
    for domain in arguments.domain:  # a fault in one is told now, and not to a client
        Guidance.load(domain=domain)
    proposers = [open_proposer(each, arguments.threads) for each in arguments.proposers]
    access = _access(arguments)
    recognizer = partial(load_recognizer, arguments)
    with (
        bind(arguments.host, arguments.port) as listener,
        Workspace(getattr(arguments, "workspace", None), recognizer) as workspace,
    ):
        workspace.models.proposers = {each.name: each for each in proposers}
        server = make_server(Service(workspace, offer, Limits()), listener, access)
        address = _address(listener, access)
        report(f"The workbench is at {address} (Ctrl+C stops it)")
        if arguments.opens_browser and _has_desktop():
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.run([listener])
        workspace.background.cancel()
    return 0


def _access(arguments: Namespace) -> Access:
    token = os.environ.get("TINGZHUN_TOKEN") or None
    if token and not re.fullmatch(r"[\w.~-]{12,}", token, re.ASCII):
        raise TingzhunError("TINGZHUN_TOKEN needs 12 or more letters, digits or any of _.~-")
    if token is None and (arguments.allow_host or not is_loopback(arguments.host)):
        token = secrets.token_urlsafe(24)
    names = arguments.host, socket.gethostname(), *arguments.allow_host
    return Access(token, {name.lower() for name in names})


def _address(listener: socket.socket, access: Access) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    query = f"?token={access.token}" if access.token else ""
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/{query}"


def _has_desktop() -> bool:
    """Without one, Python would start a text browser in the server's own terminal."""
    names = "DISPLAY", "WAYLAND_DISPLAY", "BROWSER"
    return sys.platform != "linux" or any(map(os.environ.get, names))
