"""Text files in, in whichever encoding Chinese users' programs save them."""

from pathlib import Path

from charset_normalizer import from_bytes

from tingzhun.core.errors import FormatError

MOST_BYTES = 500_000_000

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb18030"]


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise FormatError(f"{path}: larger than the limit of {MOST_BYTES // 10**6} MB")
        return path.read_bytes()
    except OSError as error:
        raise FormatError(f"{path}: {error.strerror}") from error


def read_text(path: Path) -> str:
    return decode_text(read_bytes(path), str(path))


def decode_text(data: bytes, place: str) -> str:
    match = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1).best()
    if match is None:
        raise FormatError(f"{place}: not text in UTF-8, UTF-16 or GBK")
    return str(match)
