"""The SILK files in which WeChat and QQ keep voice messages. FFmpeg does not read them."""

import io
import struct
from typing import BinaryIO

import pysilk

from tingzhun.audio.wave_files import wave_header
from tingzhun.core.errors import AudioError
from tingzhun.core.messages import Message

MAX_MINUTES = 60  # since it is decoded whole

_SIGNATURE = b"#!SILK_V3"
_SIZE = struct.Struct("<h")  # of the packet that follows; -1 is the end
_PACKETS_A_MINUTE = 3000
# The codec's highest. At a lower one, a packet that raises the rate overruns the library's buffer.
_RATE = 24_000
_PACKET_BYTES = 2 * _RATE * 60 // _PACKETS_A_MINUTE  # once it is decoded


def is_silk(file: BinaryIO) -> bool:
    file.seek(0)
    return _SIGNATURE in file.read(16 + len(_SIGNATURE))  # each app puts its own bytes before it


def silk_as_wave(file: BinaryIO, name: str) -> tuple[BinaryIO, bool]:
    """Decode it into a WAV file in memory. Also return whether all of it could be read."""
    file.seek(0)
    file.seek(file.read(16 + len(_SIGNATURE)).index(_SIGNATURE) + len(_SIGNATURE))
    # Only whole packets are passed on, as the library would take the end's mark for a size.
    packets, is_whole = [], True
    while len(head := file.read(_SIZE.size)) == _SIZE.size:
        [size] = _SIZE.unpack(head)
        if size < 0 or len(packet := file.read(size)) < size:
            is_whole = size == -1 and not file.read(1)
            break
        packets.append(packet)
        if len(packets) > MAX_MINUTES * _PACKETS_A_MINUTE:
            raise AudioError(Message("silk_too_long", place=name, minutes=MAX_MINUTES))
    decoded = io.BytesIO()
    try:
        coded = b"".join(_SIZE.pack(len(packet)) + packet for packet in packets if packet)
        pysilk.decode(io.BytesIO(_SIGNATURE + coded), decoded, _RATE)
    except pysilk.SilkError:
        is_whole = False
    decoded.seek(0)
    # An empty packet stands for silence, and the library would stop at it.
    pcm = b"".join(
        decoded.read(_PACKET_BYTES) if each else bytes(_PACKET_BYTES) for each in packets
    )
    return io.BytesIO(wave_header(len(pcm) // 2, _RATE) + pcm), is_whole
