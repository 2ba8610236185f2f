"""`tingzhun serve`"""

import socket
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

from cyclopts import Parameter

from tingzhun.cli.console import report
from tingzhun.cli.options import Count, ModelOptions, WorkspaceFolder
from tingzhun.core.errors import TingzhunError
from tingzhun.core.messages import Message

if TYPE_CHECKING:
    from filelock import BaseFileLock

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
        host: Beyond loopback, every request needs the token.
        allow_host: A name by which others reach this machine. May be repeated.
        no_browser: Do not open the page.
        domain: A pack that recordings and requests may name. May be repeated.
        grammar: A grammar that they may name. May be repeated.
        proposer: Another recogniser that they may name. May be repeated.
    """
    from filelock import FileLock

    from tingzhun.acoustic.external.proposers import open_proposer
    from tingzhun.domain.guidance import Guidance
    from tingzhun.server.app import bind, make_server
    from tingzhun.server.guard import Access
    from tingzhun.server.service import Limits, Offer, Service
    from tingzhun.server.tokens import given_token, open_browser, stored_token
    from tingzhun.workspace.workspace import Workspace

    offer, given = Offer.of(domain, grammar), given_token()
    for pack in domain:  # a fault in one is told now, and not to a client
        Guidance.load(domain=pack)
    proposers = [open_proposer(each, models.threads) for each in proposer]
    with ExitStack() as stack:
        opened = stack.enter_context(Workspace(workspace, models.load))
        token = given or stored_token(opened.folder)
        # It tells a second start that the port is this workspace's, and so may be sent the token.
        place = f"{quote(host, safe='')}-{port}"
        running = FileLock(opened.folder / f"tingzhun-{place}.lock", mode=0o600)
        try:
            listener = stack.enter_context(bind(host, port))
        except TingzhunError:
            if no_browser or not _is_held(running):
                raise
            address = _address(host, port, token)
            report(Message("already_serving", address=address))
            open_browser(address, opened.folder)
            return
        with suppress(OSError, NotImplementedError):
            stack.enter_context(running.acquire(timeout=0))
        opened.models.proposers = {each.name: each for each in proposers}
        names = {name.lower() for name in (host, socket.gethostname(), *allow_host)}
        access = Access(token, names, is_shared=bool(given or allow_host))
        server = make_server(Service(opened, offer, Limits()), listener, access)
        host, port = listener.getsockname()[:2]
        address = _address(host, port, token)
        report(Message("serving", address=address))
        if not no_browser:
            Thread(target=open_browser, args=[address, opened.folder], daemon=True).start()
        server.run([listener])
        opened.background.cancel()


def _is_held(lock: "BaseFileLock") -> bool:
    try:
        with lock.acquire(timeout=0):
            return False
    except TimeoutError:
        return True


def _address(host: str, port: int, token: str) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/?token={token}"
