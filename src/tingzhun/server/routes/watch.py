"""The socket by which a page follows a recording."""

import asyncio
from contextlib import suppress
from functools import partial

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool

from tingzhun.core.errors import NotFoundError, WorkspaceError
from tingzhun.server.service import Service, Serving
from tingzhun.server.views import Json, changes_view, recording_view

router = APIRouter()

GONE = 4404  # the code that closes the socket of a recording that is not there
_LOOK_EVERY = 1  # second, for the changes of other processes


class Notice(BaseModel):
    focus: int | None = None
    played: int | None = None


@router.websocket("/api/recordings/{number}/watch")
async def watch(service: Serving, socket: WebSocket, number: int, since: int | None = None) -> None:
    await socket.accept()
    changed = asyncio.Event()
    wake = partial(asyncio.get_running_loop().call_soon_threadsafe, changed.set)
    service.workspace.storage.watchers.add(wake)
    reading = asyncio.create_task(_read(service, socket))
    reading.add_done_callback(lambda _: changed.set())
    told = None
    try:
        while not reading.done():
            changed.clear()
            news = await run_in_threadpool(_news, service, number, since)
            since, state = news["stamp"], (news["recording"], news["partial"])
            if news["utterances"] or news["removed"] or state != told:
                await socket.send_json(news)
            told = state
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), _LOOK_EVERY)
    except WorkspaceError as error:
        await socket.close(GONE if isinstance(error, NotFoundError) else 1011)
    except WebSocketDisconnect:
        pass
    finally:
        service.workspace.storage.watchers.discard(wake)
        reading.cancel()


def _news(service: Service, number: int, since: int | None) -> Json:
    # Read first, so that no message calls it complete and lacks its last utterances.
    recording = recording_view(service.workspace.recordings.get(number), service)
    changes = changes_view(service.workspace.changes(number, since))
    return changes | {"recording": recording, "partial": service.partials.get(number, "")}


async def _read(service: Service, socket: WebSocket) -> None:
    while (message := await socket.receive())["type"] == "websocket.receive":
        with suppress(WorkspaceError, ValidationError):  # these are only hints
            await run_in_threadpool(
                _heed, service, Notice.model_validate_json(message.get("text") or "")
            )


def _heed(service: Service, notice: Notice) -> None:
    workspace = service.workspace
    if notice.played:
        workspace.mark_played(workspace.utterance(notice.played))
    if notice.focus and not (draft := workspace.utterance(notice.focus)).is_confirmed:
        workspace.background.prepare(draft)
