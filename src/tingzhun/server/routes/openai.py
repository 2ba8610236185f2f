"""Transcription as OpenAI's API defines it. Nothing that is sent here is stored."""

import json
import math
import re
import zlib
from collections.abc import AsyncIterator, Collection, Iterator, Sequence
from itertools import chain
from statistics import fmean
from typing import Annotated, BinaryIO, Literal

from fastapi import APIRouter, Depends, HTTPException, Request
from pydantic import BaseModel, Field
from starlette.datastructures import FormData, UploadFile
from starlette.responses import JSONResponse, PlainTextResponse, Response, StreamingResponse

from tingzhun.audio.decoding import decode
from tingzhun.audio.segmentation import find_segments
from tingzhun.core.errors import BusyError, FormatError
from tingzhun.core.messages import Message
from tingzhun.core.transcript import Utterance, join_text
from tingzhun.core.units import SAMPLE_RATE, Samples, Seconds
from tingzhun.domain.guidance import Guidance
from tingzhun.formats.transcripts.cues import CueStyle
from tingzhun.formats.transcripts.json_output import times_to_json
from tingzhun.formats.transcripts.rendering import render
from tingzhun.runtime.priority import Urgency, working
from tingzhun.server.errors import FAULTS, describe
from tingzhun.server.parameters import ShortText
from tingzhun.server.service import Service, Serving
from tingzhun.server.views import Json

router = APIRouter(prefix="/v1")

_LISTS = ("keywords", "timestamp_granularities")
_CHINESE = re.compile(r"((zh|cmn|zho|chi)([-_].*)?|chinese|mandarin|auto)?", re.IGNORECASE)
_MAX_HINT_LENGTH = 10  # characters of each piece, in a prompt that is taken for a list of terms

MODEL: Json = {"id": "tingzhun", "object": "model", "created": 0, "owned_by": "tingzhun"}


class Fields(BaseModel):
    """The form's fields. Those that steer only OpenAI's models (`temperature`) are ignored."""

    response_format: Literal["json", "text", "srt", "vtt", "verbose_json", "diarized_json"] = "json"
    timestamp_granularities: list[Literal["word", "segment"]] = []
    language: ShortText = ""
    prompt: str = Field("", max_length=100_000)
    keywords: list[ShortText] = []
    stream: bool = False
    domain: ShortText | None = None
    grammar: ShortText | None = None
    speaker: ShortText | None = None
    proposer: ShortText | None = None


@router.get("/models")
async def models() -> Json:
    return {"object": "list", "data": [MODEL]}


@router.get("/models/{name}")
async def model(name: str) -> Json:
    if name != MODEL["id"]:
        raise HTTPException(404, Message("unknown_model", name=MODEL["id"]))
    return MODEL


async def _form(service: Serving, request: Request) -> AsyncIterator[FormData]:
    """Parse the form, refusing it before the upload is read if the queue is full."""
    if service.requests >= service.limits.requests:
        raise BusyError(Message("too_many_requests", requests=service.requests))
    service.requests += 1
    try:
        async with request.form(max_files=1, max_fields=10_000) as form:
            yield form
    finally:
        service.requests -= 1


@router.post("/audio/transcriptions")
def transcribe(service: Serving, form: Annotated[FormData, Depends(_form)]) -> Response:
    lists = {name: form.getlist(f"{name}[]") + form.getlist(name) for name in _LISTS}
    fields, file = Fields.model_validate({**form, **lists}), form.get("file")
    if not isinstance(file, UploadFile):
        raise FormatError(Message("not_multipart"))
    if not _CHINESE.fullmatch(fields.language):
        raise FormatError(Message("not_mandarin", language=fields.language))
    job = _Transcription(service, fields, file.file)
    if fields.stream:
        first = next(job, None)  # a bad file then still gets its status
        return StreamingResponse(
            _events(chain(filter(None, [first]), job)), media_type="text/event-stream"
        )
    found = list(job)
    text = join_text(each.text for each in found)
    match fields.response_format:
        case "json":
            return JSONResponse({"text": text, "usage": usage(job.length)})
        case "verbose_json":
            return JSONResponse(verbose(found, job.length, fields.timestamp_granularities))
        case "diarized_json":
            segments = [segment_by_speaker(*each) for each in enumerate(found)]
            whole = {"task": "transcribe", "duration": job.length, "text": text}
            return JSONResponse(whole | {"segments": segments, "usage": usage(job.length)})
        case "text":
            return PlainTextResponse(f"{text}\n")
        case subtitles:
            return PlainTextResponse("".join(render(found, subtitles, "", CueStyle(), False)))


class _Transcription(Iterator[Utterance]):
    """A request's utterances, each of which may be taken on another thread."""

    def __init__(self, service: Service, fields: Fields, file: BinaryIO) -> None:
        self._service, self.length = service, 0.0
        recognizer = service.workspace.models.with_proposer(service.proposer(fields.proposer))
        self._utterances = recognizer.search_all(
            recognizer.hear(find_segments(self._counted(decode(file, on_damage=lambda _: None)))),
            guidance=_guidance(service, fields),
            speakers="auto" if fields.response_format == "diarized_json" else None,
        )

    def __next__(self) -> Utterance:
        with self._service.running, working(Urgency.REQUEST):
            return next(self._utterances)

    def _counted(self, chunks: Iterator[Samples]) -> Iterator[Samples]:
        for chunk in chunks:
            self.length += len(chunk) / SAMPLE_RATE
            yield chunk


def _guidance(service: Service, fields: Fields) -> Guidance:
    """Return the request's guidance. A prompt is either a list of names or a topic in prose."""
    pieces = [each.strip() for each in re.split(r"[,，、;；。\n]", fields.prompt) if each.strip()]
    is_list = all(len(each) <= _MAX_HINT_LENGTH or each.isascii() for each in pieces)
    terms, topic = (
        ([*fields.keywords, *pieces], "") if is_list else (fields.keywords, fields.prompt)
    )
    return service.guidance(fields.domain, fields.grammar, fields.speaker, terms, topic)


def _events(utterances: Iterator[Utterance]) -> Iterator[str]:
    def event(**data: object) -> str:
        return f"data: {json.dumps(data, ensure_ascii=False)}\n\n"

    text = ""
    try:
        for utterance in utterances:
            before, text = text, join_text([text, utterance.text])
            yield event(type="transcript.text.delta", delta=text[len(before) :])
        yield event(type="transcript.text.done", text=text)
    except FAULTS as fault:
        yield event(error=describe(fault)[1])


def usage(length: Seconds) -> Json:
    return {"type": "duration", "seconds": math.ceil(length)}


def verbose(utterances: Sequence[Utterance], length: Seconds, details: Collection[str]) -> Json:
    result = {
        "task": "transcribe",
        "language": "chinese",
        "duration": round(length, 3),
        "text": join_text(each.text for each in utterances),
        "usage": usage(length),
    }
    if "segment" in details or not details:
        result["segments"] = [_segment(*each) for each in enumerate(utterances)]
    if "word" in details:
        result["words"] = [
            {"word": word.text.rstrip("，。？！、；： "), **times_to_json(word)}
            for each in utterances
            for word in each.words
        ]
    return result


def segment_by_speaker(number: int, utterance: Utterance) -> Json:
    """Return a diarized segment. OpenAI calls speakers A, B and so on."""
    place = int((utterance.speaker or "1").split()[-1]) - 1
    return {
        "type": "transcript.text.segment",
        "id": f"seg_{number}",
        "speaker": chr(ord("A") + place),
        "text": utterance.text,
        **times_to_json(utterance),
    }


def _segment(number: int, utterance: Utterance) -> Json:
    data = utterance.text.encode()
    sureness = (max(column.candidates[0].probability, 1e-9) for column in utterance.columns)
    return {
        "id": number,
        "seek": 0,
        **times_to_json(utterance),
        "text": utterance.text,
        "tokens": [],  # the text is the search's, and not the decoder's
        "temperature": 0.0,
        "avg_logprob": round(fmean(map(math.log, sureness)), 4),
        "compression_ratio": round(len(data) / len(zlib.compress(data)), 3),
        "no_speech_prob": 0.0,  # audio without speech gives no segment
    }
