"""Adding subtitles to a video as a track of their own. Picture and sound are copied as they are."""

import struct
from collections import deque
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import IO, Any

import av

from tingzhun.audio.containers import open_media
from tingzhun.audio.video import has_video
from tingzhun.core.errors import OutputError
from tingzhun.core.messages import Message

_MILLISECOND = Fraction(1, 1000)
# The least of an ASS header from which FFmpeg makes MP4's description of a text track.
# With no size and colour, the text would be black and of size 0.
_STYLE = (
    b"[Script Info]\nScriptType: v4.00+\nPlayResX: 384\nPlayResY: 288\n\n[V4+ Styles]\n"
    b"Format: Name, Fontname, Fontsize, PrimaryColour, BackColour\n"
    b"Style: Default,Arial,16,&Hffffff,&H0\n\n[Events]\n"
)


def check_has_video(source: Path) -> None:
    if not has_video(source):
        raise OutputError(Message("no_picture", place=source))


def add_subtitles(
    source: Path, cues: Iterable[tuple[int, int, str]], file: IO[bytes], form: str
) -> None:
    """Write the video as mkv or mp4, with cues of start, end and text, in milliseconds."""
    check_has_video(source)
    name = "matroska" if form == "mkv" else "mp4"
    with open_media(source) as media:
        origin = (media.container.start_time or 0) / av.time_base
        try:
            with av.open(file, "w", name) as output:
                output.metadata.update(media.container.metadata)
                copies = _copies(media.container, output, form)
                track = _subtitle_track(output, form)
                waiting = deque(_packet(track, cue, origin, form) for cue in cues)
                for packet in media.container.demux():
                    if not packet.size or packet.stream_index not in copies:
                        continue
                    # A muxer holds what it cannot interleave yet, so cues go in on time.
                    time = (packet.pts or 0) * packet.time_base
                    while waiting and waiting[0].pts * _MILLISECOND <= time:
                        output.mux(waiting.popleft())
                    packet.stream = copies[packet.stream_index]
                    output.mux(packet)
                output.mux(list(waiting))
        except (av.FFmpegError, ValueError) as error:
            if isinstance(error, OSError):
                raise
            raise OutputError(
                Message("cannot_copy_streams", place=source, form=form, cause=error)
            ) from error


def _copies(source: Any, output: Any, form: str) -> dict[int, Any]:
    """Add the source's streams, with those of its own subtitles that the container can hold."""
    copies = {}
    for stream in source.streams:
        codec = stream.codec_context and stream.codec_context.name
        is_text = stream.type == "subtitle" and (codec == "mov_text") == (form == "mp4")
        if is_text or (codec and stream.type in ("video", "audio")):
            copy = copies[stream.index] = output.add_stream_from_template(stream, opaque=True)
            copy.metadata.update(stream.metadata)
            copy.disposition = 0 if is_text else stream.disposition
    return copies


def _subtitle_track(output: Any, form: str) -> Any:
    track = output.add_stream("srt" if form == "mkv" else "mov_text")
    track.codec_context.subtitle_header = _STYLE
    track.time_base = track.codec_context.time_base = _MILLISECOND
    track.metadata["language"] = "chi" if form == "mkv" else "zho"
    track.disposition = av.stream.Disposition.default
    return track


def _packet(track: Any, cue: tuple[int, int, str], origin: float, form: str) -> Any:
    start, end, text = cue
    data = text.encode()
    packet: Any = av.Packet(data if form == "mkv" else struct.pack(">H", len(data)) + data)
    packet.stream, packet.time_base, packet.duration = track, _MILLISECOND, end - start
    packet.pts = packet.dts = start + round(1000 * origin)
    return packet
