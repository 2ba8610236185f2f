"""Any audio or video file as a stream of 16 kHz samples that follows the container's clock."""

import warnings
from collections.abc import Callable, Generator, Iterator
from pathlib import Path

import av
import numpy as np

from tingzhun.audio.containers import Media, OpenMedia, open_media
from tingzhun.core.errors import AudioError, DamagedAudioWarning
from tingzhun.core.messages import Message
from tingzhun.core.units import SAMPLE_RATE, Samples, Seconds, to_samples

_CLOCK_TOLERANCE: Seconds = 0.05
_NOTICEABLE_GAP: Seconds = 0.2
_SERIOUS_LOSS: Seconds = 1
# A longer jump is a broken timestamp or a clock that was set again, not a gap in the sound.
_MAX_GAP_SECONDS: Seconds = 3 * 3600


def decode(
    source: Media, on_damage: Callable[[str], object] | None = None, track: int | None = None
) -> Generator[Samples, None, None]:
    """Yield chunks of [sample, channel]. Gaps in the timestamps come out as silence.

    Damage is a warning, unless `on_damage` is there to be told of it. Its message has the code
    `damaged` if a second or more is known to be lost, and otherwise `slightly_damaged`.
    """
    faults: list[str] = []
    gaps: list[tuple[Seconds, Seconds]] = []
    with open_media(source) as media:
        stream = media.sound(track)
        origin = (media.container.start_time or 0) / av.time_base
        clock: Seconds = 0
        resampler = Resampler()
        for frame in _readable_frames(media, stream, faults):
            gap = 0 if frame.time is None else frame.time - origin - clock
            if not -1 < gap < _MAX_GAP_SECONDS:
                origin += gap
            elif gap > _CLOCK_TOLERANCE:
                if clock and gap > _NOTICEABLE_GAP:
                    gaps.append((gap, clock))
                yield from resampler.flush()
                yield from _silence(gap, resampler.channels(frame))
                clock += gap
            yield from resampler.resample(frame)
            clock += frame.samples / frame.sample_rate
            media.check_length(clock)
        yield from resampler.flush()
        if not clock:
            cause = faults[0] if faults else Message("no_samples")
            raise AudioError(Message("undecodable", place=media.name, cause=cause))
        damage = _damage(media, clock, media.sure_length(stream), gaps, faults)
    if damage and on_damage:
        on_damage(damage)
    elif damage:
        warning = Message("cause", place=media.name, cause=damage)
        warnings.warn(warning, DamagedAudioWarning, stacklevel=2)


def decode_whole(path: Path) -> Samples:
    """Decode a recording that is short enough to hold, as [sample, channel]."""
    return np.concatenate(list(decode(path)))


def _damage(
    media: OpenMedia,
    clock: Seconds,
    stated: Seconds,
    gaps: list[tuple[Seconds, Seconds]],
    faults: list[str],
) -> str | None:
    """Describe the worst damage, if any. Some demuxers give up on a file without an error."""
    if clock < stated - _SERIOUS_LOSS:
        return Message("damaged", cause=Message("sound_ends_early", clock=clock, stated=stated))
    if media.framing.is_cut_short:
        return Message("damaged", cause=Message("file_cut_short", clock=clock))
    lost = sum(gap for gap, _ in gaps)
    causes = [Message("sound_missing", gap=lost, clock=gaps[0][1])] if gaps else faults
    if lost >= _SERIOUS_LOSS:
        return Message("damaged", cause=causes[0])
    return Message("slightly_damaged", cause=causes[0]) if causes else None


def _readable_frames(
    media: OpenMedia, stream: av.AudioStream, faults: list[str]
) -> Iterator[av.AudioFrame]:
    """Yield its frames, and add to `faults`. A short last frame may be all that shows a cut."""
    form, is_short, sizes = media.container.format.name, False, dict[bytes, int]()
    try:
        for packet in media.container.demux(stream):
            if form == "mp3" and packet.size:  # a frame's first bytes fix its size
                is_short = packet.size < sizes.setdefault(bytes(packet)[:3], packet.size)
            elif form != "wav" and packet.size:  # a WAV of unknown length always ends so
                is_short = packet.is_corrupt
            try:
                yield from packet.decode()
            except av.FFmpegError as error:
                faults[:] = faults or [str(error.strerror)]
    except av.FFmpegError as error:
        faults.append(str(error.strerror))
    if is_short or media.framing.ends_mid_page:
        faults.insert(0, Message("ends_mid_frame"))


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
