"""Listening to a recording once, for experiments that search it many times."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tingzhun.audio.decoding import decode_whole
from tingzhun.core.evidence import Heard
from tingzhun.core.units import SAMPLE_RATE, Samples, Seconds
from tingzhun.formats.evidence_files import dump_heard, load_heard
from tingzhun.formats.manifest import Entry
from tingzhun.recognizer import Recognizer
from tingzhun.runtime.cache import cached_folder


@dataclass(frozen=True)
class Hearing:
    entry: Entry
    utterances: list[Heard]
    duration: Seconds


def hear(
    recognizer: Recognizer, entry: Entry, spoil: Callable[[Samples], Samples] | None = None
) -> Hearing:
    """The evidence is kept in the cache folder, by the recording's content and the models."""
    samples = spoil(decode_whole(entry.path)) if spoil else decode_whole(entry.path)
    if getattr(
        recognizer.acoustic_model.proposer, "name", ""
    ):  # nothing tells when such a one changes
        return Hearing(entry, list(recognizer.listen(samples)), len(samples) / SAMPLE_RATE)
    key = hashlib.sha256(recognizer.acoustic_model.fingerprint.encode() + samples.tobytes())

    def listen(folder: Path) -> None:
        (folder / "heard.npz").write_bytes(dump_heard(list(recognizer.listen(samples))))

    folder = cached_folder(f"experiments/{key.hexdigest()[:24]}", listen)
    utterances = load_heard((folder / "heard.npz").read_bytes())
    return Hearing(entry, utterances, len(samples) / SAMPLE_RATE)
