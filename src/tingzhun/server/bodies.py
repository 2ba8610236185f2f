"""Taking an upload in, a block at a time."""

from collections.abc import Iterator

from anyio import from_thread
from fastapi import Request


def blocks(request: Request) -> Iterator[bytes]:
    """For a route that runs on a worker thread."""
    stream = request.stream()

    async def take() -> bytes:
        return await anext(stream, b"")

    while block := from_thread.run(take):
        yield block
