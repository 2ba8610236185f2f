"""Sogou cell dictionaries: a table of syllables, then groups of words that share a reading."""

import io
import struct
from collections.abc import Iterator
from pathlib import Path

from tingzhun.core.errors import FormatError
from tingzhun.core.terms import Term
from tingzhun.formats.text_files import read_bytes

_MAGIC = b"\x40\x15\x00\x00"
_GROUP_COUNT_AT, _SYLLABLES_AT = 0x120, 0x1540


def is_scel(path: Path) -> bool:
    return path.suffix.lower() in (".scel", ".qcel")


def read_scel(path: Path) -> Iterator[Term]:
    file = io.BytesIO(read_bytes(path))
    if file.read(len(_MAGIC)) != _MAGIC:
        raise FormatError(f"{path}: not a Sogou cell dictionary")

    def number(form: str = "<H") -> int:
        value: int = struct.unpack(form, file.read(struct.calcsize(form)))[0]
        return value

    def block() -> bytes:
        data: bytes = struct.unpack(f"{(size := number())}s", file.read(size))[0]
        return data

    try:
        file.seek(_GROUP_COUNT_AT)
        groups = number("<I")
        file.seek(_SYLLABLES_AT)
        syllables = {number(): block().decode("utf-16-le") for _ in range(number("<I"))}
        for group in range(1, groups + 1):
            words = number()
            spelled = [syllables.get(key, "") for (key,) in struct.iter_unpack("<H", block())]
            for _ in range(words):
                text = block().decode("utf-16-le")
                block()  # its rank in the input method
                # Latin letters have numbers beyond the table.
                fits = all(spelled) and len(spelled) == len(text)
                readings = (" ".join(spelled),) if fits else ()
                yield Term(text, readings=readings, origin=f"{path}, entry {group}")
    except (struct.error, UnicodeDecodeError) as error:
        raise FormatError(f"{path}: damaged or cut short at byte {file.tell()}") from error
