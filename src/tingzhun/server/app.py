"""The application: its routes, its page and its health."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import APIRouter, FastAPI, HTTPException
from starlette.concurrency import run_in_threadpool
from starlette.responses import FileResponse, JSONResponse, Response

from tingzhun.runtime.progress import current_progress
from tingzhun.server import edits, learned, live, media, openai_api, recordings, watch
from tingzhun.server.faults import handle_faults
from tingzhun.server.guard import Access, Guard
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
    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.state.service = service
    for routes in (edits, learned, live, media, openai_api, recordings, watch):
        app.include_router(routes.router)
    app.include_router(router)
    handle_faults(app)
    app.add_middleware(Guard, access=access, limits=service.limits)
    return app


@router.get("/healthz")
async def health(service: Serving) -> Response:
    return JSONResponse({"status": service.status}, 200 if service.status == "ready" else 503)


@router.get("/api/server")
async def server(service: Serving) -> Json:
    return {
        "status": service.status,
        "fault": service.fault,
        "progress": current_progress(),
        "domains": list(service.offer.domains),
        "grammars": list(service.offer.grammars),
        "proposers": list(service.workspace.intake.proposers),
        "most_upload_bytes": service.limits.upload,
    }


@router.get("/")
@router.get("/page/{name}")
async def page(name: str = "index.html") -> Response:
    if name not in _FILES:
        raise HTTPException(404)
    return FileResponse(_FILES[name], media_type=_TYPES[_FILES[name].suffix])
