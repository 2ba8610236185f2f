"""Routes for what the workspace has learned, and for reading a user's term list or topic."""

from dataclasses import asdict
from typing import Literal

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from tingzhun.core.errors import FormatError
from tingzhun.core.messages import translated
from tingzhun.domain.pack_writing import terms_text
from tingzhun.formats.documents import read_document
from tingzhun.formats.files import Upload
from tingzhun.formats.tables.term_files import read_terms
from tingzhun.server.parameters import ShortText
from tingzhun.server.service import Serving
from tingzhun.server.views import Json, word_view

router = APIRouter(prefix="/api")


class SpeakerChange(BaseModel, extra="forbid"):
    name: ShortText
    to: ShortText | None = None
    accent: ShortText | None = None
    gender: ShortText | None = None
    recording: int | None = Field(None, ge=0, lt=2**63)


class WordChange(BaseModel, extra="forbid"):
    text: ShortText
    to: ShortText


class TermLists(BaseModel, extra="forbid"):
    texts: list[str] = Field(max_length=10)


@router.get("/speakers")
def speakers(service: Serving) -> list[Json]:
    known = service.workspace.speakers
    return [
        asdict(each) | {"suggested_accent": known.suggested_accent(each.name)}
        for each in known.all()
    ]


@router.put("/speakers")
def put_speaker(service: Serving, change: SpeakerChange) -> list[Json]:
    name = service.workspace.speakers.declare(
        change.name, change.accent, change.gender, recording=change.recording
    )
    if change.to:
        service.workspace.speakers.rename(name, change.to)
    return speakers(service)


@router.delete("/speakers", status_code=204)
def forget_speaker(service: Serving, name: str) -> None:
    service.workspace.speakers.forget(name)


@router.get("/words")
def words(service: Serving) -> list[Json]:
    return list(map(word_view, service.workspace.words.all()))


@router.put("/words")
def change_word(service: Serving, change: WordChange) -> list[Json]:
    service.workspace.edit.change_word(change.text, change.to)
    return words(service)


@router.delete("/words", status_code=204)
def forget_word(service: Serving, text: str) -> None:
    service.workspace.words.forget(text)


@router.post("/texts")
async def read_file(request: Request, kind: Literal["terms", "topic"], name: ShortText) -> Json:
    """Read an uploaded term file or topic, and return it as text for a recording's settings."""
    return await run_in_threadpool(_read, Upload(name, await request.body()), kind)


@router.post("/term-lists")
def join_term_lists(lists: TermLists) -> Json:
    """Join lists of terms, which may be tables, into one. A bad line is refused, not dropped."""
    terms = []
    for text in lists.texts:
        problems: list[str] = []
        terms += read_terms(Upload("terms", text.encode(errors="replace")), problems)
        if problems:
            raise FormatError(problems[0])
    return {"text": terms_text(terms)}


def _read(file: Upload, kind: str) -> Json:
    problems: list[str] = []
    text = read_document(file) if kind == "topic" else terms_text(read_terms(file, problems))
    return {"text": text, "problems": list(map(translated, problems[:20]))}
