"""What several routes take from a request: short texts, how to write and uploads."""

from collections.abc import Iterator
from typing import Annotated, Literal

from anyio import from_thread
from fastapi import Depends, Query, Request
from pydantic import Field

from tingzhun.core.options import (
    LINE_WIDTH,
    MAX_SPEAKERS,
    ChineseScript,
    Numbers,
    Punctuation,
    Style,
)
from tingzhun.formats.transcripts.cues import CueStyle
from tingzhun.workspace.exporting import Writing


def blocks(request: Request) -> Iterator[bytes]:
    """Yield the request's body, for a route that runs on a worker thread."""
    stream = request.stream()

    async def take() -> bytes:
        return await anext(stream, b"")

    while block := from_thread.run(take):
        yield block


ShortText = Annotated[str, Field(max_length=255)]
SpeakerSetting = Literal["auto", "off"] | Annotated[int, Field(ge=1, le=MAX_SPEAKERS)]


async def _writing(
    script: ChineseScript = "simplified",
    numbers: Numbers = "digits",
    style: Style = "verbatim",
    times: bool = False,
    line_width: Annotated[int, Query(ge=1, le=1000)] = LINE_WIDTH,
    least_duration: Annotated[float, Query(ge=0, le=60)] = 0,
    punctuation: Punctuation = "keep",
    speakers: bool = True,
) -> Writing:
    cues = CueStyle(line_width, least_duration, punctuation, speakers)
    return Writing(script, numbers, style, cues, times)


WritingQuery = Annotated[Writing, Depends(_writing)]
