"""Transcription as OpenAI's API defines it. Nothing that is sent here is stored."""

import asyncio
import json
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack
from dataclasses import dataclass
from itertools import chain, islice
from typing import Annotated, BinaryIO

from fastapi import APIRouter, Depends, Request
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, PlainTextResponse, Response, StreamingResponse

from tingzhun.core.errors import BusyError, FormatError
from tingzhun.core.messages import Message, translated
from tingzhun.core.transcript import Utterance, join_text
from tingzhun.formats.transcripts.rendering import Layout, render
from tingzhun.server.errors import FAULTS, describe
from tingzhun.server.guard import require_token
from tingzhun.server.openai.answers import segment_by_speaker, usage, verbose
from tingzhun.server.openai.fields import Fields
from tingzhun.server.openai.transcription import Transcription
from tingzhun.server.service import Serving
from tingzhun.server.views import Json

router = APIRouter(prefix="/v1")

MODEL: Json = {"id": "tingzhun", "object": "model", "created": 0, "owned_by": "tingzhun"}

_MAX_FIELD_BYTES = 10 * 10**6  # a speaker's sample is a field: 10 s of 96 kHz stereo, in base64


@router.get("/models")
async def models() -> Json:
    return {"object": "list", "data": [MODEL]}


@router.get("/models/{name}")
async def model(name: str) -> Json:
    if name != MODEL["id"]:
        raise HTTPException(404, Message("unknown_model", name=MODEL["id"]))
    return MODEL


@dataclass(frozen=True)
class _Order:
    fields: Fields
    file: BinaryIO
    abandoned: threading.Event  # set once the client has left


async def _order(service: Serving, request: Request) -> AsyncIterator[_Order]:
    """Read the request, refusing it before its upload if the queue is full."""
    if service.requests >= service.limits.requests:
        raise BusyError(Message("too_many_requests", requests=service.requests))
    service.requests += 1
    try:
        async with AsyncExitStack() as stack:
            form = await _form(request)
            stack.push_async_callback(form.close)
            fields, file, abandoned = Fields.of(form), form.get("file"), threading.Event()
            if fields.speaker:
                require_token(request)
            if not isinstance(file, UploadFile):
                raise FormatError(Message("not_multipart"))
            # With the body read, all that can still arrive is the news that the client has left.
            leaving = asyncio.ensure_future(request.receive())
            leaving.add_done_callback(lambda _: abandoned.set())
            stack.callback(leaving.cancel)
            yield _Order(fields, file.file, abandoned)
    finally:
        service.requests -= 1


async def _form(request: Request) -> FormData:
    try:
        return await request.form(max_files=1, max_fields=10_000, max_part_size=_MAX_FIELD_BYTES)
    except HTTPException as error:
        if "maximum size" not in error.detail:
            raise
        message = Message("form_field_too_large", maximum=_MAX_FIELD_BYTES // 10**6)
        raise HTTPException(413, message) from error


@router.post("/audio/transcriptions")
def transcribe(service: Serving, order: Annotated[_Order, Depends(_order)]) -> Response:
    fields = order.fields
    job = Transcription(service, fields, order.file, order.abandoned)
    if fields.stream:
        first = list(islice(job, 1))  # a bad file then still gets its status
        events = _events(chain(first, job), job, fields)
        return StreamingResponse(events, media_type="text/event-stream")
    found = list(job)
    text = join_text(each.text for each in found)
    headers = {"Tingzhun-Warning": "; ".join(job.notices)} if job.notices else {}
    match fields.response_format:
        case "json":
            answer: Json = {"text": text, "usage": usage(job.length)}
        case "verbose_json":
            answer = verbose(found, job.length, fields.timestamp_granularities)
        case "diarized_json":
            segments = [segment_by_speaker(*each) for each in enumerate(found)]
            answer = {"task": "transcribe", "duration": job.length, "text": text}
            answer |= {"segments": segments, "usage": usage(job.length)}
        case "text":
            return PlainTextResponse(f"{text}\n", headers=headers)
        case subtitles:
            parts = render(found, subtitles, Layout())
            return PlainTextResponse("".join(parts), headers=headers)
    return JSONResponse(answer | _warnings(job), headers=headers)


def _events(utterances: Iterator[Utterance], job: Transcription, fields: Fields) -> Iterator[str]:
    """Yield server-sent events. Subtitle Edit needs their names, and takes times from the last."""

    def event(data: Json) -> str:
        name = data.get("type", "error")
        return f"event: {name}\ndata: {json.dumps(data, ensure_ascii=False)}\n\n"

    text, timed = "", []
    is_timed = fields.timestamp_granularities or fields.response_format == "verbose_json"
    try:
        for number, utterance in enumerate(utterances):
            before, text = text, join_text([text, utterance.text])
            delta = {"type": "transcript.text.delta", "delta": text[len(before) :]}
            if fields.tells_speakers:
                segment = segment_by_speaker(number, utterance)
                yield event(delta | {"segment_id": segment["id"]}) + event(segment)
            else:
                yield event(delta)
            timed += [utterance] if is_timed else []
        done = {"type": "transcript.text.done", "text": text, **_warnings(job)}
        if is_timed:
            times = verbose(timed, job.length, fields.timestamp_granularities)
            done |= {name: times[name] for name in ("segments", "words") if name in times}
        yield event(done)
    except FAULTS as fault:
        yield event({"error": describe(fault)[1]})


def _warnings(job: Transcription) -> Json:
    return {"warnings": list(map(translated, job.notices))} if job.notices else {}
