"""Short pieces of any video's picture, in a form that every browser plays."""

import io
from fractions import Fraction
from pathlib import Path

import av

from tingzhun.audio.decoding import open_media
from tingzhun.core.errors import AudioError
from tingzhun.core.units import Seconds

_HEIGHT = 360
_FRAME_RATE = 15
_LEAD: Seconds = 2  # some containers land after the time that a seek asks for


def has_video(path: Path) -> bool:
    with open_media(path) as container:
        return _picture(container) is not None


def video_piece(path: Path, start: Seconds, length: Seconds) -> bytes:
    """Encode a piece as silent WebM, whose time 0 is `start` on the transcript's clock."""
    file = io.BytesIO()
    with open_media(path) as container, av.open(file, "w", "webm") as output:
        source = _picture(container)
        if source is None:
            raise AudioError("the recording has no picture")
        size = source.codec_context
        height = min(size.height, _HEIGHT) // 2 * 2
        width = max(round(size.width * height / size.height / 2) * 2, 2)
        options = {"deadline": "realtime", "cpu-used": "8", "b": "700k"}
        stream = output.add_stream("libvpx", _FRAME_RATE, options, width=width, height=height)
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
                    small = shown.reformat(width, height, "yuv420p")
                    copy = av.VideoFrame.from_ndarray(small.to_ndarray(), "yuv420p")
                    copy.pts, copy.time_base = number, Fraction(1, _FRAME_RATE)
                    output.mux(stream.encode(copy))
            output.mux(stream.encode(None))
        except av.FFmpegError as error:
            raise AudioError(f"the picture cannot be decoded ({error.strerror})") from error
    return file.getvalue()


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
