"""The application: its routes, its page and its health, and putting it on a port."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

import uvicorn
from anyio import to_thread
from fastapi import APIRouter, FastAPI, HTTPException
from starlette.concurrency import run_in_threadpool
from starlette.responses import FileResponse, JSONResponse, Response

from tingzhun.core.errors import TingzhunError
from tingzhun.core.messages import Message, translated
from tingzhun.runtime.progress import current_progress
from tingzhun.server.errors import handle_faults
from tingzhun.server.guard import Access, Guard, is_loopback
from tingzhun.server.routes import asking, edits, learned, live, media, openai, recordings, watch
from tingzhun.server.service import Service, Serving
from tingzhun.server.views import Json

PAGE = Path(__file__).with_name("page")

# Not the system's table, in which Windows may have .js as plain text.
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
_FILES = {path.name: path for path in PAGE.iterdir() if path.suffix in _TYPES}

router = APIRouter()


def build_app(service: Service, access: Access) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        service.start()
        yield
        await run_in_threadpool(service.close)

    # FastAPI's own documentation pages would load scripts from the network.
    # Its telemetry would send requests' addresses wherever the environment names.
    app = FastAPI(
        lifespan=lifespan,
        openapi_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.state.service = service
    for routes in (asking, edits, learned, live, media, openai, recordings, watch):
        app.include_router(routes.router)
    app.include_router(router)
    handle_faults(app)
    app.add_middleware(Guard, access=access, limits=service.limits, workspace=service.identity)
    return app


@router.get("/healthz")
async def health(service: Serving) -> Response:
    """Answer 200 only if the models are loaded, and a request would get a thread."""
    status = (
        service.status if to_thread.current_default_thread_limiter().available_tokens else "busy"
    )
    return JSONResponse({"status": status}, 200 if status == "ready" else 503)


@router.get("/api/server")
async def server(service: Serving) -> Json:
    return {
        "status": service.status,
        "workspace": service.identity,
        "fault": translated(service.fault),
        "progress": current_progress(),
        "domains": list(service.offer.domains),
        "grammars": list(service.offer.grammars),
        "proposers": list(service.workspace.models.proposers),
        "max_upload_bytes": service.limits.upload,
    }


@router.get("/")
@router.get("/page/{name}")
async def page(name: str = "index.html") -> Response:
    if name not in _FILES:
        raise HTTPException(404)
    return FileResponse(_FILES[name], media_type=_TYPES[_FILES[name].suffix])


def bind(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=256)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise TingzhunError(Message("cannot_listen", host=host, port=port, cause=cause)) from error
    # Connections inherit this. Without it, a small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def make_server(service: Service, listener: socket.socket, access: Access) -> uvicorn.Server:
    """Run it with `run([listener])`."""
    if not is_loopback(listener.getsockname()[0]):
        access = replace(access, is_shared=True)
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
