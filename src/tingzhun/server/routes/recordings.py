"""Routes for recordings: adding, listing, settings, the trash, and exports."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import IO, Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field
from starlette.responses import JSONResponse, Response, StreamingResponse

from tingzhun.audio.containers import channel_count
from tingzhun.core.errors import ModelError, OutputError
from tingzhun.core.messages import Message, translated
from tingzhun.core.options import (
    MAX_HITS,
    Channels,
    ExportFormat,
    Numbers,
)
from tingzhun.formats.documents import MAX_DOCUMENT_LENGTH
from tingzhun.language.disfluencies import disfluencies
from tingzhun.server.parameters import ShortText, SpeakerSetting, WritingQuery, blocks
from tingzhun.server.service import Service, Serving
from tingzhun.server.views import Json, changes_view, recording_view
from tingzhun.workspace.exporting import export, file_name

router = APIRouter(prefix="/api")

_SPARE_BYTES = 200 * 10**6  # for the edits that follow an upload
_EXPORT_IN_MEMORY = 200 * 10**6  # bytes; so a full disk stops none but video, or hours of clips
_TYPES = {
    "txt": "text/plain; charset=utf-8",
    "json": "application/json",
    "srt": "application/x-subrip; charset=utf-8",
    "vtt": "text/vtt; charset=utf-8",
    "ass": "text/x-ssa; charset=utf-8",
    "lrc": "text/plain; charset=utf-8",
    "md": "text/markdown; charset=utf-8",
    "mkv": "video/x-matroska",
    "mp4": "video/mp4",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "manifest": "application/zip",
}


class RecordingChange(BaseModel, extra="forbid"):
    name: ShortText | None = None
    domain: ShortText | None = None
    speaker: ShortText | None = None
    speakers: SpeakerSetting | None = None
    numbers: Numbers | None = None
    terms: str | None = Field(None, max_length=10**7)
    topic: str | None = Field(None, max_length=MAX_DOCUMENT_LENGTH)


@router.get("/recordings")
def list_recordings(service: Serving, search: str = "", trashed: bool = False) -> list[Json]:
    found = service.workspace.recordings.all(trashed=trashed, containing=search.strip())
    return [recording_view(each, service) for each in reversed(found)]


@router.get("/search")
def search_text(
    service: Serving,
    words: Annotated[str, Query(max_length=1000)],
    limit: Annotated[int, Query(ge=1, le=1000)] = MAX_HITS,
    sound: bool = True,
) -> list[Json]:
    return list(map(asdict, service.workspace.search(words, limit=limit, by_sound=sound)))


@router.post("/recordings", status_code=201)
async def upload(
    service: Serving,
    request: Request,
    name: ShortText = "recording",
    channels: Channels = "mix",
    speakers: SpeakerSetting | None = None,
    domain: str | None = None,
    grammar: str | None = None,
    speaker: str | None = None,
    proposer: str | None = None,
    track: Annotated[int | None, Query(ge=1)] = None,
    numbers: Numbers = "digits",
) -> Json:
    options: Json = {
        "channels": channels,
        "speakers": speakers,
        "proposer": service.proposer(proposer),
    }
    options |= service.offer.options(domain, grammar)
    options |= {"track": track, "numbers": numbers}
    return await service.run_slow(_store, service, request, name, options, speaker)


def _store(
    service: Service, request: Request, name: str, options: Json, speaker: str | None
) -> Json:
    workspace = service.workspace
    service.queue.check_room()
    room = shutil.disk_usage(workspace.folder).free - _SPARE_BYTES
    if int(request.headers.get("content-length", 0)) > room:
        raise OutputError(Message("disk_too_small", maximum=max(room, 0) // 10**6))
    speaker = workspace.speakers.declare(speaker) if speaker else None
    recording = workspace.recordings.insert(name, blocks(request), options, speaker)
    with suppress(ModelError):  # the queue tries again, and notes the fault
        recording = workspace.ingest.settle_track(recording)
    if options["channels"] == "split" and channel_count(recording.audio, recording.track) == 1:
        workspace.change_settings(recording.id, channels="mix")
        recording = workspace.recordings.get(recording.id)
    service.queue.submit(recording)
    return recording_view(recording, service)


@router.get("/recordings/{number}")
def read(service: Serving, number: int) -> Json:
    recordings = service.workspace.recordings
    found = recordings.get(number)
    texts = {"terms": recordings.text(found.terms), "topic": recordings.text(found.topic)}
    return recording_view(found, service) | texts


@router.patch("/recordings/{number}")
def change(service: Serving, number: int, settings: RecordingChange) -> Json:
    workspace, given = service.workspace, settings.model_dump(exclude_none=True)
    if "domain" in given:
        given["domain"] = service.offer.options(given["domain"])["domain"]
    if "name" in given:
        workspace.recordings.rename(number, given.pop("name"))
    problems = workspace.change_settings(number, **given) if given else ()
    return read(service, number) | {"problems": list(map(translated, problems[:20]))}


@router.delete("/recordings/{number}", status_code=204)
def delete(service: Serving, number: int) -> None:
    for stream, recording in list(service.streams.items()):
        if recording == number:
            stream.stop(cancel=True)
    service.workspace.recordings.delete(number)


@router.post("/recordings/{number}/restore")
def restore(service: Serving, number: int) -> Json:
    service.workspace.recordings.restore(number)
    return resume(service, number)


@router.post("/recordings/{number}/resume")
def resume(service: Serving, number: int) -> Json:
    service.queue.submit(service.workspace.recordings.get(number))
    return read(service, number)


@router.delete("/trash", status_code=204)
def empty_trash(service: Serving) -> None:
    service.workspace.empty_trash()


@router.get("/recordings/{number}/utterances")
def utterances(service: Serving, number: int, since: int | None = None) -> Response:
    return JSONResponse(changes_view(service.workspace.changes(number, since)))


@router.get("/recordings/{number}/disfluencies")
def list_disfluencies(service: Serving, number: int, since: int | None = None) -> Json:
    """Say what clean text would leave out of each utterance, or of those changed since a stamp."""
    changes, lexicon = service.workspace.changes(number, since), service.workspace.models.lexicon
    utterances = [
        {"id": each.id, "text": each.text, "offsets": sorted(disfluencies(each.text, lexicon))}
        for each in changes.drafts
    ]
    return {"stamp": changes.stamp, "utterances": utterances}


@router.get("/recordings/{number}/export")
def export_recording(
    service: Serving,
    number: int,
    writing: WritingQuery,
    form: Annotated[ExportFormat, Query(alias="format")] = "txt",
) -> Response:
    workspace = service.workspace
    name = quote(file_name(workspace.recordings.get(number).name, form), safe="")
    # It is closed when it has been sent.
    file = tempfile.SpooledTemporaryFile(_EXPORT_IN_MEMORY, dir=str(workspace.folder))  # noqa: SIM115
    try:
        export(workspace, number, file, form, writing)
    except BaseException:
        file.close()
        raise
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
    return StreamingResponse(_sent(file), headers=headers, media_type=_TYPES[form])


def _sent(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while block := file.read(1 << 20):
            yield block
