"""Routes for what the page plays and draws: audio, levels, picture and cues."""

from typing import Annotated

from fastapi import APIRouter, Query
from starlette.responses import FileResponse, Response

from tingzhun.audio.video import has_video, video_piece
from tingzhun.core.errors import NotFoundError
from tingzhun.core.messages import Message
from tingzhun.core.options import MAX_RECORDING_SECONDS
from tingzhun.formats.transcripts.subtitles import cue_text
from tingzhun.server.parameters import WritingQuery
from tingzhun.server.service import Serving
from tingzhun.server.views import Json
from tingzhun.workspace.exporting import preview_cues

router = APIRouter(prefix="/api/recordings/{number}")

Start = Annotated[float, Query(ge=0, le=2 * MAX_RECORDING_SECONDS)]
Length = Annotated[float, Query(gt=0, le=300)]


@router.get("/sound")
def audio(service: Serving, number: int, start: Start = 0, length: Length = 60) -> Response:
    workspace = service.workspace
    data = workspace.playback.audio(workspace.recordings.get(number), start, start + length)
    return Response(data, media_type="audio/wav")


@router.get("/levels")
def levels(service: Serving, number: int, start: Start = 0) -> Response:
    workspace = service.workspace
    data, is_whole = workspace.playback.levels(workspace.recordings.get(number), start)
    headers = {"Levels-Complete": str(is_whole).lower()}
    return Response(data, headers=headers, media_type="application/octet-stream")


@router.api_route("/video", methods=["GET", "HEAD"])
def video(service: Serving, number: int) -> Response:
    """Serve the uploaded file. Browsers go by a video's content, and never run this type."""
    recording = service.workspace.recordings.get(number)
    if recording.is_live or not has_video(recording.audio):
        return Response(status_code=204)
    return FileResponse(recording.audio, media_type="video/mp4")


@router.get("/video-piece")
def piece(
    service: Serving, number: int, start: Start, length: Annotated[float, Query(gt=0, le=30)] = 10
) -> Response:
    recording = service.workspace.recordings.get(number)
    if recording.is_live:
        raise NotFoundError(Message("no_picture"))
    return Response(video_piece(recording.audio, start, length), media_type="video/webm")


@router.get("/cues")
def cues(
    service: Serving,
    number: int,
    writing: WritingQuery,
    start: Start = 0,
    length: Length = 60,
) -> list[Json]:
    return [
        {
            "start": cue.start / 1000,
            "end": cue.end / 1000,
            "text": cue_text(cue),
            "lines": [{"text": line.text, "spoken": line.spoken} for line in cue.lines],
        }
        for cue in preview_cues(service.workspace, number, (start, start + length), writing)
    ]
