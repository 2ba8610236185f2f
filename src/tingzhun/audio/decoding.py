"""Any audio or video file as a stream of 16 kHz samples that follows the container's clock."""

import mimetypes
import os
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np

from tingzhun.core.errors import AudioError, DamagedAudioWarning
from tingzhun.core.messages import Message
from tingzhun.core.options import MAX_RECORDING_SECONDS
from tingzhun.core.units import SAMPLE_RATE, Samples, Seconds, to_samples

_CLOCK_TOLERANCE: Seconds = 0.05
_NOTICEABLE_GAP: Seconds = 0.2
# A longer jump is a broken timestamp or a clock that was set again, not a gap in the sound.
_MAX_GAP_SECONDS: Seconds = 3 * 3600


Media = Path | BinaryIO


def decode(
    source: Media, on_damage: Callable[[str], object] | None = None
) -> Generator[Samples, None, None]:
    """Yield chunks of [sample, channel]. Gaps in the timestamps come out as silence.

    Damage is a warning, unless `on_damage` is there to be told of it.
    """
    faults: list[str] = []
    path = _name(source)
    with open_media(source) as container:
        stream = _sound(container, source)
        origin = (container.start_time or 0) / av.time_base
        clock: Seconds = 0
        resampler = Resampler()
        for frame in _readable_frames(container, stream, faults):
            gap = 0 if frame.time is None else frame.time - origin - clock
            if not -1 < gap < _MAX_GAP_SECONDS:
                origin += gap
            elif gap > _CLOCK_TOLERANCE:
                if clock and gap > _NOTICEABLE_GAP and not faults:
                    faults.append(Message("sound_missing", gap=gap, clock=clock))
                yield from resampler.flush()
                yield from _silence(gap, resampler.channels(frame))
                clock += gap
            yield from resampler.resample(frame)
            clock += frame.samples / frame.sample_rate
            _check_length(clock, source)
        yield from resampler.flush()
        # Some demuxers give up on a damaged file without an error.
        if clock and clock < (stated := _sure_length(container, stream)) - 1:
            faults.append(Message("sound_ends_early", clock=clock, stated=stated))
        elif isinstance(source, Path) and _is_cut_wave(source):
            faults.append(Message("file_cut_short", clock=clock))
    if not clock:
        cause = faults[0] if faults else Message("no_samples")
        raise AudioError(Message("undecodable", place=path, cause=cause))
    if faults:
        message = Message("damaged", cause=faults[0])
        if on_damage:
            on_damage(message)
        else:
            warnings.warn(
                Message("cause", place=path, cause=message), DamagedAudioWarning, stacklevel=2
            )


def decode_whole(path: Path) -> Samples:
    """Decode a recording that is short enough to hold, as [sample, channel]."""
    return np.concatenate(list(decode(path)))


def stated_length(source: Media) -> Seconds | None:
    """Return the length that the container states, if any. A file without audio is refused."""
    with open_media(source) as container:
        _sound(container, source)
        return None if container.duration is None else container.duration / av.time_base


def channel_count(source: Media) -> int:
    with open_media(source) as container:
        return _sound(container, source).codec_context.channels


def has_audio(path: Path) -> bool:
    try:
        with open_media(path) as container:
            return bool(container.streams.audio)
    except AudioError:
        return False


@contextmanager
def open_media(source: Media) -> Iterator[av.container.InputContainer]:
    path = _name(source)
    with ExitStack() as stack:
        try:
            file = stack.enter_context(source.open("rb")) if isinstance(source, Path) else source
            if file.seekable():
                if file.seek(0, os.SEEK_END) == 0:
                    raise AudioError(Message("empty_file", place=path))
                file.seek(0)
        except OSError as error:
            raise AudioError(Message("cause", place=path, cause=error.strerror)) from error
        try:
            # FFmpeg gets the bytes and no protocol, so a playlist can open no file or address.
            container = av.open(file, "r", options={"protocol_whitelist": "none"})
        except (av.FFmpegError, OSError) as error:
            raise AudioError(Message("not_media", place=path, cause=error.strerror)) from error
        yield stack.enter_context(container)


def _sound(container: av.container.InputContainer, source: Media) -> av.AudioStream:
    stream = container.streams.best("audio")
    if not isinstance(stream, av.AudioStream):
        raise AudioError(Message("no_audio_track", place=_name(source)))
    # Where timestamps may jump, the stated length may be a jump's.
    if not container.format.flags & av.format.Flags.ts_discont.value:
        _check_length(_sure_length(container, stream), source)
    return stream


def _check_length(length: Seconds, source: Media) -> None:
    if length > MAX_RECORDING_SECONDS:
        hours = MAX_RECORDING_SECONDS // 3600
        raise AudioError(Message("recording_too_long", place=_name(source), hours=hours))


def _name(source: Media) -> str:
    return str(source) if isinstance(source, Path) else "the audio"


def _readable_frames(
    container: av.container.InputContainer, stream: av.AudioStream, faults: list[str]
) -> Iterator[av.AudioFrame]:
    try:
        for packet in container.demux(stream):
            try:
                yield from packet.decode()
            except av.FFmpegError as error:
                faults[:] = faults or [str(error.strerror)]
    except av.FFmpegError as error:
        faults.append(str(error.strerror))


def _sure_length(container: av.container.InputContainer, stream: av.AudioStream) -> Seconds:
    """Return the stream's length, or 0 where it is unknown or only a guess from the bit rate."""
    if container.format.name in ("mp3", "aac", "ac3", "amr"):
        return 0
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0


def _is_cut_wave(path: Path) -> bool:
    """Return whether a WAV file is shorter than its header says, which FFmpeg does not report."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(12)
    stated = int.from_bytes(head[4:8], "little")
    return head[8:] == b"WAVE" and path.stat().st_size + 1000 < stated < 0x7FFF0000


def _silence(length: Seconds, channels: int) -> Iterator[Samples]:
    total = to_samples(length)
    for done in range(0, total, SAMPLE_RATE):
        yield np.zeros((min(SAMPLE_RATE, total - done), channels), np.float32)


class Resampler:
    """Keeps the first frame's channels, even if the format changes mid-file, as broadcasts do."""

    def __init__(self) -> None:
        self._layout: av.AudioLayout | None = None
        self._source: tuple[str, str, int] | None = None
        self._resampler: av.AudioResampler | None = None

    def channels(self, frame: av.AudioFrame) -> int:
        self._layout = self._layout or frame.layout
        return int(self._layout.nb_channels)

    def resample(self, frame: av.AudioFrame) -> Iterator[Samples]:
        source = (frame.format.name, frame.layout.name, frame.sample_rate)
        if source != self._source:
            yield from self.flush()
        if self._resampler is None:
            self._layout = self._layout or frame.layout
            self._source = source
            self._resampler = av.AudioResampler("flt", self._layout, SAMPLE_RATE)
        frame.pts = None
        yield from map(_to_samples, self._resampler.resample(frame))

    def flush(self) -> Iterator[Samples]:
        if self._resampler is not None:
            yield from map(_to_samples, self._resampler.resample(None))
            self._resampler = None


def _to_samples(frame: av.AudioFrame) -> Samples:
    return np.asarray(frame.to_ndarray(), np.float32).reshape(frame.samples, -1)


def list_recordings(path: Path) -> list[Path]:
    """List the files under a folder that hold audio, or are named so. A file lists itself."""
    if not path.is_dir():
        return [path]
    return [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file()
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
        and _is_recording(file)
    ]


def expand_folders(paths: Iterable[Path]) -> list[Path]:
    """Replace each folder by its recordings. One with none stays, to be reported in its turn."""
    return [path for given in paths for path in list_recordings(given) or [given]]


def _is_recording(file: Path) -> bool:
    kind = mimetypes.guess_type(f"file{file.suffix}")[0] or ""
    if kind.endswith("mpegurl"):  # a playlist would repeat the files beside it
        return False
    return kind.startswith(("audio/", "video/")) or has_audio(file)
