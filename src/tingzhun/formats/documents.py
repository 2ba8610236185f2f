"""The text of an agenda, slides or minutes."""

import re

from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message
from tingzhun.formats.file_kinds import Kind, kind_of, parsing
from tingzhun.formats.files import File, decode_text, read_bytes
from tingzhun.formats.office import docx_text, pptx_text, rtf_text
from tingzhun.formats.pdf import pdf_text
from tingzhun.formats.tables.workbooks import read_workbook

MAX_DOCUMENT_LENGTH = 2_000_000  # characters

_NOT_PROSE = re.compile(r"(?<=\])\([^()\s]*\)|https?://\S+|<[^<>\n]*>|[*_`]")


def read_document(path: File) -> str:
    """Read the text of a plain, Markdown, RTF, Word, PowerPoint, Excel or PDF file."""
    kind = kind_of(data := read_bytes(path), path)
    if kind == "text":
        text = decode_text(data, str(path))
    else:
        with parsing(path, kind):
            text = _text_of(data, kind)
        if not any(map(str.isalnum, text)):
            raise FormatError(Message("document_without_text", place=path))
    if len(text) > MAX_DOCUMENT_LENGTH:
        raise FormatError(Message("document_too_long", place=path, maximum=MAX_DOCUMENT_LENGTH))
    return _NOT_PROSE.sub("", text) if path.suffix.lower() == ".md" else text


def _text_of(data: bytes, kind: Kind) -> str:
    match kind:
        case "docx":
            return docx_text(data)
        case "pptx":
            return pptx_text(data)
        case "rtf":
            return rtf_text(data)
        case "pdf":
            return pdf_text(data, MAX_DOCUMENT_LENGTH)
    rows = (row for _, rows in read_workbook(data, kind) for row in rows)
    return "\n".join("\t".join(filter(None, row)) for row in rows if any(row))
