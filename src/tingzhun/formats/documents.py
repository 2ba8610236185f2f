"""The text of an agenda, slides or minutes."""

import re
from pathlib import Path

from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message
from tingzhun.formats.files import read_text
from tingzhun.formats.tables.sheets import open_archive

MAX_DOCUMENT_LENGTH = 2_000_000  # characters

_NOT_PROSE = re.compile(r"(?<=\])\([^()\s]*\)|https?://\S+|<[^<>\n]*>|[*_`]")


def read_document(path: Path) -> str:
    """Read the text of a plain, Markdown or docx file."""
    if path.suffix.lower() in (".doc", ".pdf", ".ppt", ".pptx", ".wps"):
        raise FormatError(Message("bad_document_kind", place=path))
    text = _docx_text(path) if path.suffix.lower() == ".docx" else read_text(path)
    if len(text) > MAX_DOCUMENT_LENGTH:
        raise FormatError(Message("document_too_long", place=path, maximum=MAX_DOCUMENT_LENGTH))
    return _NOT_PROSE.sub("", text) if path.suffix.lower() == ".md" else text


def _docx_text(path: Path) -> str:
    from docx import Document

    file = open_archive(path)
    try:
        # Not `paragraphs`, which leaves out tables and text boxes.
        paragraphs = Document(file).element.body.xpath(".//w:p")
        return "\n".join(paragraph.text for paragraph in paragraphs)
    except Exception as error:  # python-docx passes on whatever its parsers raise
        raise FormatError(Message("bad_word_document", place=path, cause=error)) from error
