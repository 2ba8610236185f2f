"""The socket that takes audio as it is spoken: settings first, then audio, then `stop`."""

import asyncio
import logging
import time
from contextlib import ExitStack, suppress
from functools import partial
from typing import Literal

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from tingzhun.audio.streams import RawDecoder
from tingzhun.audio.wave_files import wave_header
from tingzhun.core.errors import BusyError, FormatError
from tingzhun.core.messages import Message
from tingzhun.core.options import SEGMENT_SECONDS, AudioEncoding, Numbers
from tingzhun.core.replies import NO_CONTEXT, Context
from tingzhun.formats.transcripts.json_output import utterance_to_json
from tingzhun.jobs.destinations import Destination, Nowhere, Stored
from tingzhun.jobs.live import Done, Event, Final, LiveStream, Partial, TurnEnded
from tingzhun.server.errors import FAULTS, describe
from tingzhun.server.guard import require_token
from tingzhun.server.parameters import ShortText
from tingzhun.server.service import Service, Serving
from tingzhun.server.views import Json

router = APIRouter()
logger = logging.getLogger(__name__)

_SAVED_EVERY = 1  # second of audio


class StreamSettings(BaseModel, extra="forbid"):
    encoding: AudioEncoding = "pcm16"
    sample_rate: int = Field(16_000, ge=8000, le=192_000)
    store: bool = True
    recording: int | None = None  # to go on with
    name: ShortText | None = None
    partials: bool = True
    segment: float = Field(SEGMENT_SECONDS, ge=0.02, le=2)
    domain: ShortText | None = None
    grammar: ShortText | None = None
    speaker: ShortText | None = None
    proposer: ShortText | None = None
    numbers: Numbers = "digits"  # of a stored stream
    terms: list[ShortText] = Field([], max_length=10_000)
    context: Context | None = None


class StreamCommand(BaseModel, extra="forbid"):
    type: Literal["end_turn", "stop"]


@router.websocket("/api/live")
async def live(service: Serving, socket: WebSocket) -> None:
    await socket.accept()
    with suppress(WebSocketDisconnect):
        try:
            await _converse(service, socket)
        except WebSocketDisconnect:
            raise
        except Exception as fault:
            if not isinstance(fault, FAULTS):
                logger.exception("A live stream failed")
            status, error = describe(fault)
            await socket.send_json({"type": "error", "status": status, "error": error})
        await socket.close()


async def _converse(service: Service, socket: WebSocket) -> None:
    first = await socket.receive()
    if first["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    if first.get("text") is None:
        raise FormatError(Message("settings_first"))
    settings = StreamSettings.model_validate_json(first["text"])
    if settings.store or settings.speaker or settings.recording is not None:
        require_token(socket)
    loop, outgoing = asyncio.get_running_loop(), asyncio.Queue[Json | Exception]()
    stream, recording = await run_in_threadpool(_open, service, settings, loop, outgoing)
    ready = {"type": "ready", "recording": recording, "saved": stream.received}
    reading = asyncio.create_task(_read(socket, settings, stream, outgoing))
    try:
        await socket.send_json(ready)
        while isinstance(message := await outgoing.get(), dict):
            await socket.send_json(message)
            if message["type"] == "done":
                return
        raise message
    except WebSocketDisconnect:
        if recording is not None:  # sound that came before the close may still be waiting
            await reading
        raise
    finally:
        reading.cancel()
        stream.stop(cancel=recording is None)


def _open(
    service: Service,
    settings: StreamSettings,
    loop: asyncio.AbstractEventLoop,
    outgoing: asyncio.Queue[Json | Exception],
) -> tuple[LiveStream, int | None]:
    for earlier, own in list(service.streams.items()):
        if own is not None and own == settings.recording:  # its connection may be dead unnoticed
            earlier.stop(cancel=True)
            earlier.join()
    if not service.free_streams.acquire(blocking=False):
        raise BusyError(Message("too_many_streams", count=service.limits.streams))

    def tell(event: Event) -> None:
        if isinstance(event, Done):
            service.free_streams.release()
            service.streams.pop(stream, None)
        if recording is not None:
            service.partials.pop(recording, None)
            if isinstance(event, Partial):
                service.partials[recording] = event.text
            service.workspace.storage.wake_watchers()
        with suppress(RuntimeError):  # the server has stopped
            loop.call_soon_threadsafe(outgoing.put_nowait, _message(event))

    with ExitStack() as unless_opened:
        unless_opened.callback(service.free_streams.release)
        destination, recording = _destination(service, settings)
        unless_opened.callback(destination.close, is_whole=False)
        stream = LiveStream(
            service.workspace.models.recognizer,
            destination,
            tell,
            has_partials=settings.partials,
            segment=settings.segment,
            context=settings.context or NO_CONTEXT,
        )
        unless_opened.pop_all()
    service.streams[stream] = recording
    return stream, recording


def _destination(service: Service, settings: StreamSettings) -> tuple[Destination, int | None]:
    workspace, number = service.workspace, settings.recording
    proposer = service.proposer(settings.proposer)
    if not settings.store:
        chosen = settings.domain, settings.grammar, settings.speaker, settings.terms
        given = partial(service.guidance, *chosen)  # for each utterance, as its pack may be edited
        given()  # a fault is told before any audio is taken
        return Nowhere(lambda: workspace.models.with_proposer(proposer), given), None
    if number is None:
        options = {"channels": "mix", "is_live": True, "speakers": None, "proposer": proposer}
        options["numbers"] = settings.numbers
        options |= service.offer.options(settings.domain, settings.grammar)
        name = settings.name or time.strftime("%Y-%m-%d %H:%M")
        speaker = workspace.speakers.declare(settings.speaker) if settings.speaker else None
        number = workspace.recordings.insert(name, [wave_header(0)], options, speaker).id
        workspace.change_settings(number, terms="\n".join(settings.terms))
    return Stored(workspace, number), number


async def _read(
    socket: WebSocket,
    settings: StreamSettings,
    stream: LiveStream,
    outgoing: asyncio.Queue[Json | Exception],
) -> None:
    decoder, told = RawDecoder(settings.encoding, settings.sample_rate), stream.received

    def feed(data: bytes | None) -> None:
        stream.feed(decoder.decode(data) if data is not None else decoder.flush())

    try:
        while (message := await socket.receive())["type"] == "websocket.receive":
            await run_in_threadpool(feed, message.get("bytes"))
            if message.get("bytes") is None:
                is_stop = StreamCommand.model_validate_json(message["text"]).type == "stop"
                await run_in_threadpool(stream.finish if is_stop else stream.end_turn)
            elif settings.store and stream.received >= told + _SAVED_EVERY:
                outgoing.put_nowait({"type": "saved", "saved": (told := stream.received)})
        raise WebSocketDisconnect
    except Exception as fault:
        outgoing.put_nowait(fault)


def _message(event: Event) -> Json | Exception:
    match event:
        case Partial(text):
            return {"type": "partial", "text": text}
        case Final(utterance, number):
            return {"type": "final", "id": number, **utterance_to_json(utterance)}
        case TurnEnded():
            return {"type": "turn_ended"}
        case Done(fault):
            return fault or {"type": "done"}
