"""Recognising a manifest's recordings and scoring the results."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from tingzhun.audio.decoding import decode_whole
from tingzhun.core.metrics import Counts, count
from tingzhun.core.transcript import Transcript
from tingzhun.core.units import SAMPLE_RATE, Seconds
from tingzhun.domain.guidance import Guidance
from tingzhun.evaluation.normalising import normalise
from tingzhun.evaluation.term_counts import TermCounter
from tingzhun.formats.manifest import Entry
from tingzhun.recognizer import Recognizer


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
    """Errors are counted on the written text, as for any other recogniser."""
    columns = [
        list(dict.fromkeys(normalise(candidate.text) for candidate in column.candidates))
        for utterance in transcript.utterances
        for column in utterance.columns
    ]
    # References are compared letter by letter, so a Latin word counts as a column for each.
    spelled = [part for c in columns for part in ([[x] for x in c[0]] if len(c[0]) > 1 else [c])]
    return count(normalise(reference), normalise(transcript.text), spelled)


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
