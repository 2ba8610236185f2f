"""Finding the track that has the speech, in a file with several."""

from contextlib import closing, suppress
from pathlib import Path

from tingzhun.acoustic.model import AcousticModel
from tingzhun.audio.containers import Media, tracks_of
from tingzhun.audio.decoding import decode
from tingzhun.audio.segmentation import find_segments
from tingzhun.core.errors import AudioError
from tingzhun.core.messages import Message
from tingzhun.core.units import Seconds

_ENOUGH: Seconds = 30  # of speech, after which no other track is tried
_HEARD_WHOLE: Seconds = 60  # of a track's sound; of the rest, which may be hours of music, a tenth


def choose_track(model: AcousticModel, source: Media) -> tuple[int, str] | None:
    """Return the track to recognise and a message that says so, or None if there is no choice.

    A later track is taken only if it has twice the speech, so that a copy wins nothing.
    """
    if not (isinstance(source, Path) or source.seekable()) or len(tracks := tracks_of(source)) < 2:
        return None
    chosen, most = tracks[0], 0.0
    for track in tracks:
        if (speech := _speech_in(model, source, track)) > 2 * most:
            chosen, most = track, speech
        if most >= _ENOUGH:
            break
    return chosen, Message("other_tracks", track=chosen, count=len(tracks))


def _speech_in(model: AcousticModel, source: Media, track: int) -> Seconds:
    """Estimate how much speech a track has, and stop once that is enough."""
    sound = heard = speech = 0.0
    with suppress(AudioError), closing(decode(source, lambda _: None, track)) as chunks:
        for segment in find_segments(chunks):
            sound += segment.duration
            if heard <= _HEARD_WHOLE + sound / 10:
                heard += segment.duration
                speech += sum(e.end - e.start for e in model.listen([segment], proposes=False))
            if speech >= _ENOUGH:
                break
    return speech
