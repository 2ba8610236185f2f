"""Text files in, in whichever encoding Chinese users' programs save them."""

from pathlib import Path

from charset_normalizer import from_bytes

from tingzhun.core.errors import FormatError

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb18030"]


def read_text(path: Path) -> str:
    try:
        return decode_text(path.read_bytes(), str(path))
    except OSError as error:
        raise FormatError(f"{path}: {error.strerror}") from error


def decode_text(data: bytes, place: str) -> str:
    match = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1).best()
    if match is None:
        raise FormatError(f"{place}: not text in UTF-8, UTF-16 or GBK")
    return str(match)
