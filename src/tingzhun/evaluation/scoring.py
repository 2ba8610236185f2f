"""Recognising a manifest's recordings, with a cache of their evidence, and scoring the results."""

import hashlib
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from tingzhun.audio.decoding import decode_whole
from tingzhun.core.evidence import TimedEvidence
from tingzhun.core.transcript import Transcript
from tingzhun.core.units import SAMPLE_RATE, Samples, Seconds
from tingzhun.domain.guidance import Guidance
from tingzhun.evaluation.metrics import Counts, TermCounter, count_errors, normalise
from tingzhun.formats.npz import dump_evidence, load_evidence
from tingzhun.formats.tables.manifests import Entry
from tingzhun.recognizer import Recognizer
from tingzhun.runtime.cache import cached_folder


@dataclass(frozen=True)
class Scored:
    entry: Entry
    text: str
    counts: Counts
    duration: Seconds
    elapsed: Seconds  # decoding the file included


def score_entry(recognizer: Recognizer, entry: Entry, guidance: Guidance | None = None) -> Scored:
    started = time.perf_counter()
    samples = decode_whole(entry.path)
    transcript = recognizer.transcribe(samples, guidance=guidance)
    elapsed = time.perf_counter() - started
    return Scored(
        entry, transcript.text, score(entry.text, transcript), len(samples) / SAMPLE_RATE, elapsed
    )


def score(reference: str, transcript: Transcript) -> Counts:
    """Count errors on the written text, as for any other recogniser, and rank the candidates."""
    columns = [
        list(dict.fromkeys(normalise(candidate.text) for candidate in column.candidates))
        for utterance in transcript.utterances
        for column in utterance.columns
    ]
    # References are compared letter by letter, so a Latin word counts as a column for each.
    spelled = [part for c in columns for part in ([[x] for x in c[0]] if len(c[0]) > 1 else [c])]
    return count_errors(normalise(reference), normalise(transcript.text), spelled)


def summarise(results: Iterable[Scored], guidance: Guidance | None = None) -> dict[str, float]:
    scored = list(results)
    total = sum((each.counts for each in scored), Counts())
    duration = sum(each.duration for each in scored)
    terms = {}
    if guidance and guidance.libraries:
        counter = TermCounter(text for library in guidance.libraries for text in library.texts())
        texts = [each.text for each in scored]
        terms = counter.count([each.entry.text for each in scored], texts, texts).measures()
        del terms["missed_term_recall"]
    return {
        "utterances": total.utterances,
        "characters": total.characters,
        **total.measures(),
        **terms,
        "rtf": sum(each.elapsed for each in scored) / duration if duration else 0,
    }


@dataclass(frozen=True)
class Hearing:
    entry: Entry
    utterances: list[TimedEvidence]
    duration: Seconds


def hear(
    recognizer: Recognizer, entry: Entry, spoil: Callable[[Samples], Samples] | None = None
) -> Hearing:
    """Listen to a recording, caching the evidence by its content and the models."""
    samples = spoil(decode_whole(entry.path)) if spoil else decode_whole(entry.path)
    if recognizer.acoustic_model.proposer_name:  # nothing tells when another recogniser changes
        return Hearing(entry, list(recognizer.listen(samples)), len(samples) / SAMPLE_RATE)
    key = hashlib.sha256(recognizer.acoustic_model.fingerprint.encode() + samples.tobytes())

    def listen(folder: Path) -> None:
        (folder / "heard.npz").write_bytes(dump_evidence(list(recognizer.listen(samples))))

    folder = cached_folder(f"experiments/{key.hexdigest()[:24]}", listen)
    utterances = load_evidence((folder / "heard.npz").read_bytes())
    return Hearing(entry, utterances, len(samples) / SAMPLE_RATE)
