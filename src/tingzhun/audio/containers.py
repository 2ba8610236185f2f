"""Opening an audio or video file, and choosing among its tracks."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import BinaryIO

import av

from tingzhun.audio.headers import Framing, read_framing
from tingzhun.audio.silk import is_silk, silk_as_wave
from tingzhun.core.errors import AudioError
from tingzhun.core.messages import Message
from tingzhun.core.options import MAX_RECORDING_SECONDS
from tingzhun.core.units import Seconds

Media = Path | BinaryIO

RAW_SUFFIXES = (".pcm", ".raw")
_CHINESE = ("chi", "zho", "cmn", "zh")


@dataclass(frozen=True)
class OpenMedia:
    name: str
    container: av.container.InputContainer
    framing: Framing

    def sound(self, track: int | None = None) -> av.AudioStream:
        """Return an audio track, counted from 1, or else the one that a player would take."""
        tracks = self.container.streams.audio
        if not tracks:
            raise AudioError(Message("no_audio_track", place=self.name))
        if track is not None and not 1 <= track <= len(tracks):
            message = Message("no_such_track", place=self.name, track=track, count=len(tracks))
            raise AudioError(message)
        stream = self.container.streams.best("audio") if track is None else tracks[track - 1]
        if not isinstance(stream, av.AudioStream) or stream.codec_context is None:
            raise AudioError(Message("undecodable", place=self.name, cause="Decoder not found"))
        # Where timestamps may jump, the stated length may be a jump's.
        if not self.container.format.flags & av.format.Flags.ts_discont.value:
            self.check_length(self.sure_length(stream))
        return stream

    def sure_length(self, stream: av.AudioStream) -> Seconds:
        """Return the stream's length, or 0 where it is unknown or a guess from the bit rate."""
        container = self.container
        if container.format.name in ("mp3", "aac", "ac3", "amr") and not self.framing.counts_frames:
            return 0
        if self.framing.sample_bytes and (bit_rate := stream.codec_context.bit_rate):
            return 8 * self.framing.sample_bytes / bit_rate
        if stream.duration and stream.time_base:
            return float(stream.duration * stream.time_base)
        whole = (container.duration or 0) / av.time_base
        # Matroska has it as a tag, which may have been copied from a longer file.
        if clock := re.fullmatch(r"(\d+):(\d+):(\d+\.\d+)", stream.metadata.get("DURATION", "")):
            return min(3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3]), whole)
        return whole if len(container.streams) == 1 else 0

    def check_length(self, length: Seconds) -> None:
        if length > MAX_RECORDING_SECONDS:
            hours = MAX_RECORDING_SECONDS // 3600
            raise AudioError(Message("recording_too_long", place=self.name, hours=hours))


@contextmanager
def open_media(source: Media) -> Iterator[OpenMedia]:
    name = name_of(source)
    with ExitStack() as stack:
        try:
            file = stack.enter_context(source.open("rb")) if isinstance(source, Path) else source
            file, framing = _inspected(file, name) if file.seekable() else (file, Framing())
        except OSError as error:
            raise AudioError(Message("cause", place=name, cause=error.strerror)) from error
        # FFmpeg gets the bytes and no protocol, so a playlist can open no file or address.
        options = {"protocol_whitelist": "none"}
        if framing.sample_bytes:
            options["ignore_length"] = "1"
        try:
            container = av.open(file, "r", options=options)
        except (av.FFmpegError, OSError) as error:
            raise AudioError(Message("not_media", place=name, cause=error.strerror)) from error
        yield OpenMedia(name, stack.enter_context(container), framing)


def _inspected(file: BinaryIO, name: str) -> tuple[BinaryIO, Framing]:
    """Return the file in a form that FFmpeg reads, from its start."""
    file.seek(0)
    if not (head := file.read(4)):
        raise AudioError(Message("empty_file", place=name))
    if is_silk(file):
        wave, is_whole = silk_as_wave(file, name)
        return wave, Framing(is_cut_short=not is_whole)
    # FFmpeg might take bare samples for a few frames of something else.
    if name.lower().endswith(RAW_SUFFIXES) and head != b"RIFF":
        raise AudioError(Message("raw_samples", place=name))
    framing = read_framing(file)
    file.seek(0)
    return file, framing


def name_of(source: Media) -> str:
    return str(source) if isinstance(source, Path) else "the audio"


def tracks_of(source: Media) -> list[int]:
    """Return its audio tracks' numbers: any that is marked as Chinese, the default, the rest."""
    with open_media(source) as media:
        streams, default = media.container.streams.audio, media.container.streams.best("audio")
        ranks = [(each.language not in _CHINESE, each is not default) for each in streams]
    return sorted(range(1, len(ranks) + 1), key=lambda track: ranks[track - 1])


def stated_length(source: Media, track: int | None = None) -> Seconds | None:
    """Return the length that the container states, if any. A file without audio is refused."""
    with open_media(source) as media:
        stream, duration = media.sound(track), media.container.duration
        if media.framing.sample_bytes:
            return media.sure_length(stream)
        return None if duration is None else duration / av.time_base


def channel_count(source: Media, track: int | None = None) -> int:
    with open_media(source) as media:
        return media.sound(track).codec_context.channels


def stated_day(path: Path) -> date | None:
    """Return the day on which the file says that it was recorded."""
    with open_media(path) as media, suppress(ValueError):
        stated = datetime.fromisoformat(media.container.metadata.get("creation_time", ""))
        if stated.year > 1980:  # a clock that was never set states 1904 or 1970
            return stated.astimezone().date()
    return None


def recorded_on(path: Path) -> date:
    """Return the day that a user's file states, or else that on which it was last changed."""
    return stated_day(path) or date.fromtimestamp(path.stat().st_mtime)
