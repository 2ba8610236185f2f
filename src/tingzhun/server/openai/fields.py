"""The fields of a request for a transcription."""

import re
from typing import Literal, Self

from pydantic import BaseModel, Field
from starlette.datastructures import FormData

from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message
from tingzhun.core.options import MAX_SPEAKERS
from tingzhun.server.parameters import ShortText

_LISTS = (
    "keywords",
    "timestamp_granularities",
    "languages",
    "known_speaker_names",
    "known_speaker_references",
)
_CHINESE = re.compile(r"((zh|cmn|zho|chi)([-_].*)?|chinese|mandarin|auto)?", re.IGNORECASE)
_MAX_HINT_LENGTH = 10  # characters of each piece, in a prompt that is taken for a list of terms


class Fields(BaseModel):
    """The form's fields. Those that steer only OpenAI's models (`temperature`) are ignored."""

    response_format: Literal["json", "text", "srt", "vtt", "verbose_json", "diarized_json"] = "json"
    timestamp_granularities: list[Literal["word", "segment"]] = []
    language: ShortText = ""
    languages: list[ShortText] = []
    prompt: str = Field("", max_length=100_000)
    keywords: list[ShortText] = []
    known_speaker_names: list[ShortText] = Field([], max_length=MAX_SPEAKERS)
    known_speaker_references: list[str] = []
    stream: bool = False
    domain: ShortText | None = None
    grammar: ShortText | None = None
    speaker: ShortText | None = None
    proposer: ShortText | None = None
    track: int | None = Field(None, ge=1)
    allow_damaged: bool = False
    context: str = ""  # of the last reply to a question, as JSON
    text: str | None = None  # a question, in place of a file

    @classmethod
    def of(cls, form: FormData) -> Self:
        lists = {name: form.getlist(f"{name}[]") + form.getlist(name) for name in _LISTS}
        fields = cls.model_validate({**form, **lists})
        for possible in ([fields.language], fields.languages or [""]):
            if not any(map(_CHINESE.fullmatch, possible)):
                raise FormatError(Message("not_mandarin", language=", ".join(possible)))
        if len(fields.known_speaker_names) != len(fields.known_speaker_references):
            raise FormatError(Message("unpaired_references"))
        return fields

    @property
    def tells_speakers(self) -> bool:
        return self.response_format == "diarized_json"

    def terms_and_topic(self) -> tuple[list[str], str]:
        """Return the keywords, and the prompt as more of them or, if it is prose, as a topic."""
        pieces = [each.strip() for each in re.split(r"[,，、;；。\n]", self.prompt) if each.strip()]
        if all(len(each) <= _MAX_HINT_LENGTH or each.isascii() for each in pieces):
            return [*self.keywords, *pieces], ""
        return self.keywords, self.prompt
