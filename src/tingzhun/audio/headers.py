"""What a file's framing says of its length, where FFmpeg would trust or ignore it silently."""

import os
import re
import struct
from dataclasses import dataclass
from typing import BinaryIO

_CHUNK = struct.Struct("<4sI")
_CHUNK_NAME = re.compile(rb"(?!RIFF)[\w ]{4}")  # a second RIFF is a file that was joined on
_MAX_CHUNKS = 1000
_SLACK = 1000  # bytes, such as an ID3v1 tag's
_UNKNOWN_SIZE = 0x7FFF0000  # and up, from programs that write to a pipe
_OGG_HEADER, _MAX_OGG_PAGE = 27, 65_307  # bytes


@dataclass(frozen=True)
class Framing:
    is_cut_short: bool = False
    ends_mid_page: bool = False  # of an Ogg file, which does not state how much should follow
    counts_frames: bool = False  # of an MP3, whose length is otherwise a guess from its bit rate
    sample_bytes: int | None = None  # of a WAV file, if there are more than it states


def read_framing(file: BinaryIO) -> Framing:
    size, head = file.seek(0, os.SEEK_END), _read(file, 0, 12)
    if (head[:4], head[8:]) == (b"RIFF", b"WAVE"):
        return _wave_framing(file, size)
    if head.startswith(b"OggS"):
        return Framing(ends_mid_page=_ends_mid_page(file, size))
    start = 0
    if head.startswith(b"ID3"):
        start = 10 + sum(byte << 7 * place for place, byte in enumerate(reversed(head[6:10])))
    return Framing(counts_frames=bool(re.search(rb"Xing|Info|VBRI", _read(file, start, 64))))


def _wave_framing(file: BinaryIO, size: int) -> Framing:
    """Walk its chunks. A recorder that was stopped by force leaves the size of its last update."""
    offset, data = 12, 0
    for _ in range(_MAX_CHUNKS):
        if size - offset < (_SLACK if data else _CHUNK.size):
            break
        name, length = _CHUNK.unpack(_read(file, offset, _CHUNK.size))
        end = offset + _CHUNK.size + length
        if data and name.startswith(b"ID3"):
            break
        if data and not (_CHUNK_NAME.fullmatch(name) and end <= size + _SLACK):
            return Framing(sample_bytes=size - data)
        if name == b"data":
            data = offset + _CHUNK.size
            if size + _SLACK < end:
                return Framing(is_cut_short=length < _UNKNOWN_SIZE)
        # A chunk of odd length is to be followed by a zero, which some programs leave out.
        offset = end + (length % 2 and _read(file, end, 1) == b"\0")
    return Framing()


def _ends_mid_page(file: BinaryIO, size: int) -> bool:
    tail = _read(file, max(size - _MAX_OGG_PAGE, 0), _MAX_OGG_PAGE)
    page = tail[max(tail.rfind(b"OggS\0"), 0) :]
    if len(page) < _OGG_HEADER:
        return True
    count = page[_OGG_HEADER - 1]
    return len(page) < _OGG_HEADER + count + sum(page[_OGG_HEADER : _OGG_HEADER + count])


def _read(file: BinaryIO, offset: int, size: int) -> bytes:
    file.seek(offset)
    return file.read(size)
