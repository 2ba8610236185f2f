"""What several routes take from a request: short texts, subtitle styles and uploads."""

from collections.abc import Iterator
from typing import Annotated, Literal

from anyio import from_thread
from fastapi import Depends, Query, Request
from pydantic import Field

from tingzhun.core.options import LINE_WIDTH, MAX_SPEAKERS, Punctuation
from tingzhun.formats.transcripts.cues import CueStyle


def blocks(request: Request) -> Iterator[bytes]:
    """Yield the request's body, for a route that runs on a worker thread."""
    stream = request.stream()

    async def take() -> bytes:
        return await anext(stream, b"")

    while block := from_thread.run(take):
        yield block


ShortText = Annotated[str, Field(max_length=255)]
SpeakerSetting = Literal["auto", "off"] | Annotated[int, Field(ge=1, le=MAX_SPEAKERS)]


async def _style(
    line_width: Annotated[int, Query(ge=1, le=1000)] = LINE_WIDTH,
    least_duration: Annotated[float, Query(ge=0, le=60)] = 0,
    punctuation: Punctuation = "keep",
    speakers: bool = True,
) -> CueStyle:
    return CueStyle(line_width, least_duration, punctuation, speakers)


Style = Annotated[CueStyle, Depends(_style)]
