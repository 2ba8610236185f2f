"""Transcription as OpenAI's API defines it. Nothing that is sent here is stored."""

import json
from collections.abc import AsyncIterator, Iterator
from itertools import chain, islice
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, PlainTextResponse, Response, StreamingResponse

from tingzhun.core.messages import Message, translated
from tingzhun.core.transcript import Utterance, join_text
from tingzhun.formats.transcripts.json_output import reply_to_json
from tingzhun.formats.transcripts.rendering import Layout, render
from tingzhun.server.errors import FAULTS, describe
from tingzhun.server.openai.answers import segment_by_speaker, usage, verbose
from tingzhun.server.openai.fields import Fields
from tingzhun.server.openai.orders import Order, reading_order
from tingzhun.server.openai.transcription import Transcription
from tingzhun.server.service import Serving
from tingzhun.server.views import Json

router = APIRouter(prefix="/v1")

MODEL: Json = {"id": "tingzhun", "object": "model", "created": 0, "owned_by": "tingzhun"}


@router.get("/models")
async def models() -> Json:
    return {"object": "list", "data": [MODEL]}


@router.get("/models/{name}")
async def model(name: str) -> Json:
    if name != MODEL["id"]:
        raise HTTPException(404, Message("unknown_model", name=MODEL["id"]))
    return MODEL


async def _order(service: Serving, request: Request) -> AsyncIterator[Order]:
    with service.admitting():
        async with reading_order(request) as order:
            yield order


@router.post("/audio/transcriptions")
def transcribe(service: Serving, order: Annotated[Order, Depends(_order)]) -> Response:
    fields = order.fields
    job = Transcription(service, order)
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
            if job.guidance.questions:
                answer |= reply_to_json(job.reply_to(found), "questions", "conflicts", "context")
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
            if job.guidance.questions:
                done |= reply_to_json(job.reply_to(timed), "questions", "conflicts", "context")
        yield event(done)
    except FAULTS as fault:
        yield event({"error": describe(fault)[1]})


def _warnings(job: Transcription) -> Json:
    return {"warnings": list(map(translated, job.notices))} if job.notices else {}
