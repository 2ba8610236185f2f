"""The lines of an SLF file as fields: a header, nodes and arcs."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path

from tingzhun.core.errors import FormatError
from tingzhun.formats.text_files import decode_text, read_text

_FIELD = re.compile(r"""\s*(\w+)=("(?:\\.|[^"\\])*"(?!\S)|(?:\\.|[^\s\\])*)""")
_SHORT_NAMES = {
    "NODES": "N", "LINKS": "L", "time": "t", "WORD": "W", "START": "S", "END": "E",
    "acoustic": "a", "language": "l", "div": "d", "SUBLAT": "S",
}  # fmt: skip


@dataclass
class Record:
    place: str  # the file and line, for messages
    fields: dict[str, str] = field(default_factory=dict)

    def number(self, name: str, default: float | None = None) -> float:
        if name not in self.fields and default is not None:
            return default
        try:
            if math.isfinite(value := float(self.fields[name])):
                return value
        except (KeyError, ValueError):
            pass
        raise FormatError(f"{self.place}: {name}= needs a number")


@dataclass
class SlfFile:
    header: Record
    nodes: dict[float, Record]
    arcs: list[Record]


def read_records(path: Path) -> SlfFile:
    slf = SlfFile(Record(str(path)), {}, [])
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        record = Record(f"{path}, line {number}")
        position = 0
        while found := _FIELD.match(line, position):
            record.fields[_SHORT_NAMES.get(found[1], found[1])] = _unescaped(found[2], record.place)
            position = found.end()
        if line[position:].strip():
            raise FormatError(f"{record.place}: not SLF, whose lines are name=value fields")
        if "J" in record.fields:
            slf.arcs.append(record)
        elif "I" not in record.fields:
            slf.header.fields |= record.fields
        elif "L" in record.fields or slf.nodes.setdefault(record.number("I"), record) is not record:
            raise FormatError(
                f"{record.place}: only one lattice a file is read, with no sub-lattices"
            )
    if not slf.arcs:
        raise FormatError(f"{path}: the lattice has no arcs")
    stated = slf.header.number("N", len(slf.nodes)), slf.header.number("L", len(slf.arcs))
    if stated != (len(slf.nodes), len(slf.arcs)):
        raise FormatError(
            f"{path}: the header states {stated[0]:.0f} nodes and {stated[1]:.0f} arcs, "
            f"but there are {len(slf.nodes)} and {len(slf.arcs)}"
        )
    return slf


def _unescaped(value: str, place: str) -> str:
    """HTK writes every byte of a Chinese word as a backslash and three octal digits."""
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
        value = value[1:-1]
    if "\\" not in value:
        return value
    escape = re.compile(rb"\\(?:([0-3][0-7]{2})|(.))")
    return decode_text(escape.sub(lambda m: m[2] or bytes([int(m[1], 8)]), value.encode()), place)
