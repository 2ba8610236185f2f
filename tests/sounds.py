"""Test recordings, and ways to spoil and save them. All speech here is synthetic."""

from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import numpy as np

from tingzhun.audio.decoding import decode
from tingzhun.formats.tables.manifests import read_manifest

RATE = 16_000
AUDIO = Path(__file__).parent / "audio"
TERM_AUDIO = AUDIO.with_name("term_audio")
HARD_AUDIO = AUDIO.with_name("hard_audio")
ACCENT_AUDIO = AUDIO.with_name("accent_audio")
TEXTS = {entry.path.stem: entry.text for entry in read_manifest(AUDIO / "manifest.tsv")}


def path_of(name):
    paths = (folder / f"{name}.opus" for folder in (AUDIO, TERM_AUDIO, HARD_AUDIO, ACCENT_AUDIO))
    return next(filter(Path.exists, paths))


@cache
def speech(name):
    """With no margin: the first and last samples are speech."""
    samples = np.concatenate(list(decode(path_of(name))))[:, 0]
    loud = np.flatnonzero(np.abs(samples) > 0.02 * np.abs(samples).max())
    return samples[loud[0] : loud[-1]]


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def joined(*parts):
    """Names become speech, and numbers that many seconds of silence."""
    return np.concatenate(
        [speech(p) if isinstance(p, str) else silence(p) if np.isscalar(p) else p for p in parts]
    ).astype(np.float32)


def tune(seconds):
    """Plucked strings, unlike the additive tones that the phone model was trained to ignore."""
    random = np.random.default_rng(5)
    sound = silence(seconds + 1)
    for start in range(0, round(seconds * RATE), RATE // 3):
        for semitone in random.choice([0, 4, 7, 9, 12, 16, 19], 2):
            string = random.uniform(-1, 1, round(RATE / (196 * 2 ** (semitone / 12))))
            cycles = []
            for _ in range(RATE // len(string)):
                string = 0.497 * (string + np.roll(string, 1))
                cycles.append(string)
            note = np.concatenate(cycles)
            sound[start : start + len(note)] += 0.1 * note
    return sound[: round(seconds * RATE)]


def bare(text):
    return "".join(filter(str.isalnum, text))


def save(path, samples, codec="pcm_s16le", rate=RATE, **options):
    samples = samples.reshape(len(samples), -1)
    with av.open(f"file:{path}", "w", options=options) as container:
        stream = container.add_stream(codec, rate, layout=_layout(samples))
        container.mux([*stream.encode(_frame(samples, 0)), *stream.encode(None)])
    return path


def save_tracks(path, *sounds, languages=()):
    with av.open(str(path), "w") as container:
        streams = [container.add_stream("aac", RATE, layout="mono") for _ in sounds]
        for stream, language in zip(streams, languages, strict=False):
            stream.metadata["language"] = language
        for stream, sound in zip(streams, sounds, strict=True):
            container.mux([*stream.encode(_frame(sound[:, None], 0)), *stream.encode(None)])
    return path


def save_video(path, pieces, seconds, picture=None, rotation=0):
    """A video from time 0, whose sound is `pieces` of (start, samples) with nothing between."""
    with av.open(str(path), "w") as container:
        pixels = np.zeros((16, 16, 3), np.uint8) if picture is None else picture
        video = container.add_stream("mpeg4", 1, width=pixels.shape[1], height=len(pixels))
        if rotation:
            video.set_display_rotation(rotation)
        audio = container.add_stream("pcm_s16le", RATE, layout="mono")
        for second in range(seconds):
            frame = av.VideoFrame.from_ndarray(pixels)
            frame.pts = second
            container.mux(video.encode(frame))
        container.mux(video.encode(None))
        for start, samples in pieces:
            container.mux(audio.encode(_frame(samples[:, None], start)))
        container.mux(audio.encode(None))
    return path


def _layout(samples):
    return "stereo" if samples.shape[1] == 2 else "mono"


def _frame(samples, start):
    packed = np.ascontiguousarray(samples, np.float32).reshape(1, -1)
    frame = av.AudioFrame.from_ndarray(packed, "flt", _layout(samples))
    frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), round(start * RATE)
    return frame
