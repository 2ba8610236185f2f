"""Reading a multipart request for a transcription."""

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import BinaryIO

from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request

from tingzhun.core.messages import Message
from tingzhun.server.guard import require_token
from tingzhun.server.openai.fields import Fields

_MAX_FIELD_BYTES = 10 * 10**6  # a speaker's sample is a field: 10 s of 96 kHz stereo, in base64


@dataclass(frozen=True)
class Order:
    fields: Fields
    file: BinaryIO | None
    abandoned: threading.Event  # set once the client has left


@asynccontextmanager
async def reading_order(request: Request) -> AsyncIterator[Order]:
    async with AsyncExitStack() as stack:
        form = await _form(request)
        stack.push_async_callback(form.close)
        fields, file, abandoned = Fields.of(form), form.get("file"), threading.Event()
        if fields.speaker:
            require_token(request)
        # With the body read, all that can still arrive is the news that the client has left.
        leaving = asyncio.ensure_future(request.receive())
        leaving.add_done_callback(lambda _: abandoned.set())
        stack.callback(leaving.cancel)
        yield Order(fields, file.file if isinstance(file, UploadFile) else None, abandoned)


async def _form(request: Request) -> FormData:
    try:
        return await request.form(max_files=1, max_fields=10_000, max_part_size=_MAX_FIELD_BYTES)
    except HTTPException as error:
        if "maximum size" not in error.detail:
            raise
        message = Message("form_field_too_large", maximum=_MAX_FIELD_BYTES // 10**6)
        raise HTTPException(413, message) from error
