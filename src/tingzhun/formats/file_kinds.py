"""Telling documents, workbooks and plain text apart by what they hold, since names often lie."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message
from tingzhun.formats.files import File

MAX_UNPACKED_BYTES = 300_000_000

Kind = Literal["text", "rtf", "pdf", "docx", "pptx", "xlsx", "xls"]

_FOLDERS: dict[str, Kind] = {"word": "docx", "ppt": "pptx", "xl": "xlsx"}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # also wraps any newer file that has a password
_WEB_PAGE = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<(\?xml|!doctype|html|meta|table)\b|mime-version:)", re.I
)


def kind_of(data: bytes, file: File) -> Kind:
    """Return a file's kind, and refuse any that would be misread as text."""
    suffix = file.suffix.lower()
    if data.startswith(b"{\\rtf"):
        return "rtf"
    if data.lstrip().startswith(b"%PDF-"):
        return "pdf"
    if data.startswith(b"PK\x03\x04"):
        return _zipped_kind(data, file)
    if data.startswith(_OLD_OFFICE) and suffix in (".xls", ".et"):
        return "xls"
    # Many systems export tab-separated text under a workbook's name.
    if suffix in (".docx", ".pptx", ".pdf") or (
        suffix in (".xls", ".xlsx") and (b"\t" not in data or data.startswith(_OLD_OFFICE))
    ):
        raise FormatError(Message("not_office_file", place=file, suffix=file.suffix))
    if data.startswith(_OLD_OFFICE) or (_WEB_PAGE.match(data) and suffix != ".md"):
        raise FormatError(Message("bad_document_kind", place=file))
    return "text"


@contextmanager
def parsing(file: File, kind: Kind) -> Iterator[None]:
    """Turn whatever a library's parsers raise into one error."""
    try:
        yield
    except Exception as error:
        raise FormatError(Message("unreadable_file", place=file, kind=kind, cause=error)) from error


def _zipped_kind(data: bytes, file: File) -> Kind:
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except zipfile.BadZipFile as error:
        raise FormatError(Message("bad_zip", place=file, cause=error)) from error
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        maximum = MAX_UNPACKED_BYTES // 10**6
        raise FormatError(Message("unpacks_too_large", place=file, maximum=maximum))
    for member in members:
        if kind := _FOLDERS.get(member.filename.partition("/")[0]):
            return kind
    raise FormatError(Message("bad_document_kind", place=file))
