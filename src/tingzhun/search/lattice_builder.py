"""Building an utterance's word lattice, with every score that needs no masked LM."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.lattice import Lattice
from tingzhun.core.units import FRAME_SECONDS, Floats, Ints, Seconds
from tingzhun.language.lexicon import MAX_WORD_LENGTH, PARTICLES, Lexicon, Trie
from tingzhun.language.syllables import BASE_SYLLABLE_COUNT
from tingzhun.runtime.compiled import compiled
from tingzhun.search.scored_lattice import (
    ScoredLattice,
    Scores,
    first_leaving,
    join_lattices,
    sum_over_words,
)
from tingzhun.search.spans import SpanCharacters, SpanEvidence, Spans

_COMMON_FREQUENCY, _RARE_FREQUENCY = -7.0, -11.0  # log, of a character

_MAX_SYLLABLES = 10
_MAX_READINGS = 72
_MIN_SYLLABLE_PROBABILITY = 2e-5

_MAX_WORDS = 200_000  # bounds the work where the audio is so unclear that anything fits


class Arcs(NamedTuple):
    """Arcs of one kind, with tokens of their own."""

    sources: Ints
    targets: Ints
    tokens: Ints  # [arc, place in the word]
    scores: Scores
    texts: NDArray[np.str_] = np.empty(0, str)  # [token]
    frames: NDArray[Any] = np.empty((0, 2), np.int32)  # [token, 2]


def build_lattice(
    evidence: SpanEvidence, lexicon: Lexicon, start: Seconds, *, is_text_only: bool
) -> ScoredLattice:
    """Build the unweighted lattice. `is_text_only` says that the proposer gave only text."""
    kinds = [_pauses(evidence), _foreign_words(evidence)]
    if len(evidence.spans.sources):
        kinds.append(_words(evidence, lexicon, is_text_only))
    return join_lattices([on_nodes(arcs, evidence, start) for arcs in kinds])


def on_nodes(arcs: Arcs, evidence: SpanEvidence, start: Seconds) -> ScoredLattice:
    """Return arcs as a part of a lattice, to be joined to others."""
    times, spans = (start + f * FRAME_SECONDS for f in (evidence.spans.boundaries, arcs.frames))
    unweighted = np.zeros(len(arcs.sources))
    lattice = Lattice(
        times, arcs.sources, arcs.targets, unweighted, unweighted, arcs.tokens, arcs.texts, spans
    )
    return ScoredLattice(lattice, arcs.scores)


def _pauses(evidence: SpanEvidence) -> Arcs:
    nodes = np.arange(len(evidence.spans.boundaries), dtype=np.int32)
    tokens = np.full((len(nodes) - 1, 1), -1, np.int32)
    return Arcs(nodes[:-1], nodes[1:], tokens, evidence.pause_scores())


def _foreign_words(evidence: SpanEvidence) -> Arcs:
    foreign = [anchor for anchor in evidence.anchors if anchor.foreign]
    frames = np.array([(anchor.start, anchor.end) for anchor in foreign], np.int32).reshape(-1, 2)
    tokens = np.arange(len(foreign), dtype=np.int32)[:, None]
    sources, targets = np.searchsorted(evidence.spans.boundaries, frames.T).astype(np.int32)
    texts = np.array([anchor.text for anchor in foreign], str)
    return Arcs(sources, targets, tokens, {"foreign": np.ones(len(foreign))}, texts, frames)


def _words(evidence: SpanEvidence, lexicon: Lexicon, is_text_only: bool) -> Arcs:
    spans, rows = evidence.spans, list_hypotheses(evidence, lexicon)
    tokens, frequencies = find_words(spans, rows, lexicon)
    texts = lexicon.characters[rows.readings]
    said = SpanCharacters(
        rows.spans, texts, lexicon.syllables[rows.readings], rows.tone, rows.proposed
    )
    heard = evidence.scores(said)
    surprise = np.maximum(_COMMON_FREQUENCY - lexicon.log_characters[rows.readings], 0)
    by_character = {
        **heard,
        "chosen_unusual": heard["chosen"] * surprise * is_text_only,
        "particle": np.isin(texts, list(PARTICLES)).astype(np.float32),
        "reading": lexicon.log_shares[rows.readings],
        "character": lexicon.log_characters[rows.readings],
        "character_count": np.ones(len(texts)),
    }
    lengths = (tokens >= 0).sum(axis=1)
    scores = sum_over_words(tokens, by_character)
    scores |= {"word": frequencies, "word_count": np.ones(len(tokens))}
    unsupported = (lengths == 1) * (1 - rows.proposed[tokens[:, 0]]).clip(min=0)
    scores["rare"] = unsupported * np.maximum(_RARE_FREQUENCY - scores["character"], 0)
    first, last = rows.spans[tokens[:, 0]], rows.spans[tokens[np.arange(len(tokens)), lengths - 1]]
    frames = evidence.frames[rows.spans]
    return Arcs(spans.sources[first], spans.targets[last], tokens, scores, texts, frames)


@dataclass(frozen=True)
class Hypotheses:
    """One row for each reading in each span, sorted by span. All probabilities."""

    spans: Ints
    readings: Ints
    syllable: Floats  # by the phone model
    tone: Floats  # by the phone model
    proposed: Floats  # of the character, by the proposer
    proposed_syllable: Floats  # of all characters that sound like it, by the proposer
    chosen: Floats  # 1 for the character in the proposer's text


def list_hypotheses(evidence: SpanEvidence, lexicon: Lexicon) -> Hypotheses:
    spans, rows = evidence.spans, []
    for span, anchors in enumerate(evidence.covered):
        proposed = np.zeros(len(lexicon.syllables), np.float32)
        for readings, probabilities in (evidence.opinions[anchor.start] for anchor in anchors):
            proposed[readings] += probabilities / len(anchors)
        proposed_syllables = evidence.proposed_syllables[span]
        likely = spans.syllables[span] + 0.01 * proposed_syllables
        best = np.argpartition(-likely, _MAX_SYLLABLES)[:_MAX_SYLLABLES]
        wanted = proposed > 0
        for syllable in best[likely[best] > _MIN_SYLLABLE_PROBABILITY]:
            wanted[lexicon.first_readings[syllable] : lexicon.first_readings[syllable + 1]] = True
        readings = np.flatnonzero(wanted).astype(np.int32)
        syllables = lexicon.syllables[readings]
        row = (
            np.full(len(readings), span, np.int32),
            readings,
            spans.syllables[span, syllables],
            spans.tones[span, lexicon.tones[readings] - 1],
            proposed[readings],
            proposed_syllables[syllables].clip(max=1),
            np.isin(lexicon.characters[readings], [anchor.text for anchor in anchors]).astype(
                np.float32
            ),
        )
        kept = np.sort(np.argsort(-_pruning_scores(Hypotheses(*row), lexicon))[:_MAX_READINGS])
        rows.append([column[kept] for column in row])
    return Hypotheses(*map(np.concatenate, zip(*rows, strict=True)))


def _pruning_scores(rows: Hypotheses, lexicon: Lexicon) -> Floats:
    """Return a rough score, only to shorten the list before words are looked for."""
    pruning_score: Floats = (
        0.7 * np.log(rows.syllable + 1e-6)
        + 0.5 * np.log(rows.tone + 0.03)
        + 0.6 * np.log(rows.proposed + 0.002 * rows.proposed_syllable + 5e-5)
        + 0.45 * lexicon.log_characters[rows.readings]
        + 0.7 * lexicon.log_shares[rows.readings]
        + 100 * rows.chosen
    )
    return pruning_score


def find_words(spans: Spans, hypotheses: Hypotheses, lexicon: Lexicon) -> tuple[Ints, Floats]:
    """Return each word's hypotheses [word, MAX_WORD_LENGTH] and its log frequency."""
    count = len(hypotheses.spans)
    rows = np.full((len(spans.sources), len(lexicon.syllables)), -1, np.int32)
    rows[hypotheses.spans, hypotheses.readings] = np.arange(count)
    offered = np.zeros((len(spans.sources), BASE_SYLLABLE_COUNT), np.bool_)
    offered[hypotheses.spans, lexicon.syllables[hypotheses.readings]] = True
    leaving = first_leaving(spans.sources, len(spans.boundaries))
    longer, words = _walk_lexicon(lexicon.trie, leaving, spans.targets, offered, rows)
    single = np.full((count, MAX_WORD_LENGTH), -1, np.int32)
    single[:, 0] = np.arange(count)
    frequencies = lexicon.log_words[hypotheses.readings], lexicon.trie.word_scores[words]
    return np.concatenate([single, longer]), np.concatenate(frequencies)


@compiled
def _walk_lexicon(
    trie: Trie, leaving: NDArray[np.intp], targets: Ints, offered: NDArray[np.bool_], rows: Ints
) -> tuple[Ints, Ints]:
    found, words = np.empty((_MAX_WORDS, MAX_WORD_LENGTH), np.int32), np.empty(_MAX_WORDS, np.int32)
    count = 0
    path = np.zeros(MAX_WORD_LENGTH, np.int32)
    # Depth first, so `path` always holds the spans that led to the entry being looked at.
    stack = [(0, span, 0) for span in range(len(targets))]
    while stack:
        parent, span, depth = stack.pop()
        path[depth] = span
        for node in range(trie.children[parent], trie.children[parent + 1]):
            if not offered[span, trie.syllables[node]]:
                continue
            for word in range(trie.words[node], trie.words[node + 1]):
                found[count] = -1
                for place in range(depth + 1):
                    found[count, place] = rows[path[place], trie.word_readings[word, place]]
                    if found[count, place] < 0:
                        break
                else:
                    words[count] = word
                    count = min(count + 1, _MAX_WORDS - 1)
            if trie.children[node] < trie.children[node + 1]:
                for following in range(leaving[targets[span]], leaving[targets[span] + 1]):
                    stack.append((node, following, depth + 1))
    return found[:count], words[:count]
