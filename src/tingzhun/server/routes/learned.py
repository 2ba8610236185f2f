"""Routes for what the workspace has learned, and for reading a user's term list or topic."""

import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Literal

from fastapi import APIRouter, Request
from pydantic import BaseModel

from tingzhun.core.errors import FormatError
from tingzhun.domain.pack_writing import terms_text
from tingzhun.formats.documents import read_document
from tingzhun.formats.tables.term_files import read_terms
from tingzhun.server.parameters import ShortText, blocks
from tingzhun.server.service import Serving
from tingzhun.server.views import Json
from tingzhun.workspace.storage.recordings import safe_suffix

router = APIRouter(prefix="/api")


class SpeakerChange(BaseModel, extra="forbid"):
    name: ShortText
    to: ShortText | None = None
    accent: ShortText | None = None
    gender: ShortText | None = None


@router.get("/speakers")
def speakers(service: Serving) -> list[Json]:
    return list(map(asdict, service.workspace.speakers.all()))


@router.put("/speakers")
def put_speaker(service: Serving, change: SpeakerChange) -> list[Json]:
    name = service.workspace.speakers.declare(change.name, change.accent, change.gender)
    if change.to:
        service.workspace.speakers.rename(name, change.to)
    return speakers(service)


@router.delete("/speakers", status_code=204)
def forget_speaker(service: Serving, name: str) -> None:
    service.workspace.speakers.forget(name)


@router.get("/words")
def words(service: Serving) -> list[Json]:
    return [{"text": each.text, "times": each.weight} for each in service.workspace.words.all()]


@router.delete("/words", status_code=204)
def forget_word(service: Serving, text: str) -> None:
    service.workspace.words.forget(text)


@router.post("/texts")
def read_file(
    service: Serving, request: Request, kind: Literal["terms", "topic"], name: ShortText
) -> Json:
    """Read an uploaded term file or topic, and return it as text for a recording's settings."""
    problems: list[str] = []
    with tempfile.TemporaryDirectory(dir=service.workspace.folder) as folder:
        path = Path(folder, f"upload{safe_suffix(name)}")
        path.write_bytes(b"".join(blocks(request)))
        try:
            text = (
                read_document(path) if kind == "topic" else terms_text(read_terms(path, problems))
            )
        except FormatError as error:
            raise FormatError(str(error).replace(str(path), name)) from error
    return {"text": text, "problems": [each.replace(str(path), name) for each in problems[:20]]}
