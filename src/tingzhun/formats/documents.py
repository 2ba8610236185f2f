"""The text of an agenda, slides or minutes."""

import re
from pathlib import Path

from tingzhun.core.errors import FormatError
from tingzhun.formats.files import read_text
from tingzhun.formats.tables.sheets import open_archive

MAX_DOCUMENT_LENGTH = 2_000_000  # characters

_NOT_PROSE = re.compile(r"(?<=\])\([^()\s]*\)|https?://\S+|<[^<>\n]*>|[*_`]")


def read_document(path: Path) -> str:
    """Read the text of a plain, Markdown or docx file."""
    if path.suffix.lower() in (".doc", ".pdf", ".ppt", ".pptx", ".wps"):
        raise FormatError(f"{path}: save it as .docx, .md or .txt")
    text = _docx_text(path) if path.suffix.lower() == ".docx" else read_text(path)
    if len(text) > MAX_DOCUMENT_LENGTH:
        raise FormatError(f"{path}: longer than the limit of {MAX_DOCUMENT_LENGTH:,} characters")
    return _NOT_PROSE.sub("", text) if path.suffix.lower() == ".md" else text


def _docx_text(path: Path) -> str:
    from docx import Document

    file = open_archive(path)
    try:
        # Not `paragraphs`, which leaves out tables and text boxes.
        paragraphs = Document(file).element.body.xpath(".//w:p")
        return "\n".join(paragraph.text for paragraph in paragraphs)
    except Exception as error:  # python-docx passes on whatever its parsers raise
        raise FormatError(f"{path}: not a readable Word document ({error})") from error
