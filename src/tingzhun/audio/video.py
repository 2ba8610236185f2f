"""Short pieces of any video's picture, in a form that every browser plays."""

import io
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from tingzhun.audio.containers import open_media
from tingzhun.core.errors import AudioError
from tingzhun.core.messages import Message
from tingzhun.core.units import Seconds

_SHORTER_SIDE = 360  # pixels
_FRAME_RATE = 15
_LEAD: Seconds = 2  # some containers land after the time that a seek asks for


def has_video(path: Path) -> bool:
    with open_media(path) as media:
        return _picture(media.container) is not None


def video_piece(path: Path, start: Seconds, length: Seconds) -> bytes:
    """Encode a piece as silent WebM, whose time 0 is `start` on the transcript's clock."""
    file = io.BytesIO()
    with open_media(path) as media, av.open(file, "w", "webm") as output:
        source = _picture(container := media.container)
        if source is None:
            raise AudioError(Message("no_picture"))
        options = {"deadline": "realtime", "cpu-used": "8", "b": "700k"}
        stream = output.add_stream("libvpx", _FRAME_RATE, options)
        assert isinstance(stream, av.VideoStream)
        origin = (container.start_time or 0) / av.time_base + start
        try:
            container.seek(round(max(origin - _LEAD, 0) * av.time_base))
            frames = container.decode(source)
            shown = following = next(frames, None)
            for number in range(round(length * _FRAME_RATE)):
                while following and (following.time or 0) <= origin + number / _FRAME_RATE:
                    shown, following = following, next(frames, None)
                if shown:
                    copy = _upright(shown)
                    if not (codec := stream.codec_context).is_open:
                        codec.width, codec.height = copy.width, copy.height
                    copy.pts, copy.time_base = number, Fraction(1, _FRAME_RATE)
                    output.mux(stream.encode(copy))
            output.mux(stream.encode(None))
        except av.FFmpegError as error:
            raise AudioError(Message("undecodable_picture", cause=error.strerror)) from error
    return file.getvalue()


def _upright(frame: av.VideoFrame) -> av.VideoFrame:
    """Return a small copy, turned as its file says. A phone stores a portrait on its side."""
    scale = min(_SHORTER_SIDE / min(frame.width, frame.height), 1)
    width, height = (max(round(side * scale / 2) * 2, 2) for side in (frame.width, frame.height))
    pixels = frame.reformat(width, height, "rgb24").to_ndarray()
    turned = np.rot90(pixels, round(frame.rotation / 90))
    return av.VideoFrame.from_ndarray(np.ascontiguousarray(turned, np.uint8), "rgb24")


def _picture(container: av.container.InputContainer) -> av.VideoStream | None:
    """Return the video stream, passing over an album's cover."""
    cover = av.stream.Disposition.attached_pic
    return next(
        (
            s
            for s in container.streams.video
            if s.codec_context and s.codec_context.height and cover not in s.disposition
        ),
        None,
    )
