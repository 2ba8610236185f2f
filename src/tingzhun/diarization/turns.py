"""Giving each word to a voice."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.evidence import TimedEvidence
from tingzhun.core.messages import Message, translated
from tingzhun.core.options import ChineseScript
from tingzhun.core.transcript import Understanding, Utterance, Word, join_text
from tingzhun.core.units import EMBEDDING_SECONDS, Floats
from tingzhun.diarization.clustering import Speech, find_voices, normalised
from tingzhun.language.written_form import name_in_script

KNOWN_VOICE = 0.65  # the likeness above which a voice is taken for one that has a name

_CHANGE_IN_PHRASE, _CHANGE_AT_MARK, _CHANGE_AT_PAUSE = 3.0, 1.5, 1.0
_PAUSE = 0.2  # seconds
_REACH = 0.1  # seconds beyond a word's edges that still hold its voice


@dataclass(frozen=True)
class Turn:
    words: range
    voice: int
    embeddings: Floats  # their sum


def speech_of(words: Sequence[Word], heard: Sequence[TimedEvidence]) -> Speech:
    """Give each word its share of the speaker embeddings of the audio that it was heard in."""
    edges = np.array([(word.start - _REACH, word.end + _REACH) for word in words])
    middles = np.array([(a.end + b.start) / 2 for a, b in pairwise(words)])
    edges[1:, 0], edges[:-1, 1] = (
        np.maximum(edges[1:, 0], middles),
        np.minimum(edges[:-1, 1], middles),
    )
    embeddings = sum(
        _overlaps(edges, each.start, len(each.evidence.embeddings))
        @ each.evidence.embeddings.astype(np.float32)
        for each in heard
    )
    changes = [
        _CHANGE_AT_PAUSE
        if after.start - before.end > _PAUSE
        else _CHANGE_IN_PHRASE
        if before.text[-1].isalnum()
        else _CHANGE_AT_MARK
        for before, after in pairwise(words)
    ]
    return Speech(np.asarray(embeddings, np.float32), np.diff(edges)[:, 0], np.array([0, *changes]))


def find_turns(speech: Sequence[Speech], count: int | None) -> list[list[Turn]]:
    """Divide each utterance into turns. Voices are numbered from 0, as they are first heard."""
    numbers: dict[int, int] = {}
    found = []
    for own, labels in zip(speech, find_voices(speech, count), strict=True):
        edges = [0, *(np.flatnonzero(np.diff(labels)) + 1).tolist(), len(labels)]
        found.append(
            [
                Turn(
                    range(a, b),
                    numbers.setdefault(labels[a], len(numbers)),
                    own.embeddings[a:b].sum(axis=0),
                )
                for a, b in pairwise(edges)
            ]
        )
    return found


def label_of(voice: int) -> str:
    return f"speaker {voice + 1}"


def is_machines_label(name: str | None) -> bool:
    return re.fullmatch(r"(speaker|channel) \d+", name or "") is not None


def with_labels(utterances: Iterable[Utterance], script: ChineseScript) -> Iterator[Utterance]:
    """Write the machine's labels for speakers in the reader's language."""
    for each in utterances:
        if each.speaker and is_machines_label(each.speaker):
            kind, number = each.speaker.split()
            label = (
                Message("speaker_label", number=number)
                if kind == "speaker"
                else Message("channel_label", number=number)
            )
            each = replace(each, speaker=name_in_script(translated(label), script))
        yield each


def voices_of(found: Sequence[Sequence[Turn]]) -> list[Floats]:
    """Return the sum of each voice's embeddings."""
    voices: dict[int, Floats] = {}
    for turn in (turn for turns in found for turn in turns):
        voices[turn.voice] = voices.get(turn.voice, 0) + turn.embeddings
    return list(voices.values())


def name_voices(
    voices: Sequence[Floats], known: Mapping[str, Floats], given: Sequence[tuple[int, str]] = ()
) -> dict[int, str]:
    """Name the voices as `given`, and then after the `known` that they are most like, once each."""
    pairs = [
        (float(normalised(embedding) @ normalised(voice)), number, name)
        for name, embedding in known.items()
        for number, voice in enumerate(voices)
    ]
    alike = [pair[1:] for pair in sorted(pairs, reverse=True) if pair[0] >= KNOWN_VOICE]
    names: dict[int, str] = {}
    for number, name in (*given, *alike):
        if name not in names.values():
            names.setdefault(number, name)
    return names


def by_speaker(
    found: Sequence[tuple[Utterance, Speech]], count: int | None, known: Mapping[str, Floats]
) -> Iterator[Utterance]:
    divided = find_turns([own for _, own in found], count)
    names = name_voices(voices_of(divided), known)
    for (utterance, _), turns in zip(found, divided, strict=True):
        for turn in turns:
            part = _part(utterance, turn.words) if len(turns) > 1 else utterance
            yield replace(part, speaker=names.get(turn.voice) or label_of(turn.voice))


def _overlaps(edges: NDArray[np.floating], start: float, count: int) -> Floats:
    """Return each word's share of each embedding's time, as [word, embedding]."""
    places = (edges - start) / EMBEDDING_SECONDS
    steps = np.arange(count)
    shares = np.minimum(places[:, 1:], steps + 1) - np.maximum(places[:, :1], steps)
    return np.asarray(shares.clip(min=0), np.float32)


def _part(utterance: Utterance, own: range) -> Utterance:
    words, whole = utterance.words[own.start : own.stop], utterance.understanding
    first = words[0].columns[0] if own.start else 0
    stop = utterance.words[own.stop].columns[0] if own.stop < len(utterance.words) else None
    start, end = words[0].start, words[-1].end

    def moved(columns: tuple[int, int]) -> tuple[int, int]:
        return columns[0] - first, columns[1] - first

    terms = (
        each for each in whole.terms if 0 <= each.columns[0] - first < words[-1].columns[1] - first
    )
    return Utterance(
        start,
        end,
        None,
        join_text(word.text for word in words),
        tuple(replace(word, columns=moved(word.columns)) for word in words),
        utterance.columns[first:stop],
        None if own.start else utterance.lattice,
        Understanding(
            tuple(replace(each, columns=moved(each.columns)) for each in terms),
            tuple(each for each in whole.conflicts if start <= each.start < end),
        ),
    )
