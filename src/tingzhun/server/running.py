"""Putting the application on a port."""

import socket

import uvicorn

from tingzhun.core.errors import TingzhunError
from tingzhun.server.app import build_app
from tingzhun.server.guard import Access, is_loopback
from tingzhun.server.service import Service


def bind(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=256)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise TingzhunError(f"cannot listen on {host}, port {port}: {cause}") from error
    # Connections inherit this. Without it, a small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def make_server(service: Service, listener: socket.socket, access: Access) -> uvicorn.Server:
    """Run it with `run([listener])`."""
    if access.token is None and not is_loopback(listener.getsockname()[0]):
        raise TingzhunError("any address but loopback needs a token")
    config = uvicorn.Config(
        build_app(service, access),
        log_level="warning",
        access_log=False,  # addresses hold names and tokens
        server_header=False,
        ws_max_size=4 * 2**20,
        ws_per_message_deflate=False,
        ws_ping_timeout=None,  # a stream that is held back cannot be read as far as its pong
        timeout_graceful_shutdown=3,
    )
    return uvicorn.Server(config)
