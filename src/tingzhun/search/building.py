"""The word lattice of one utterance, with every score that is known before the masked LM runs."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.lattice import Lattice
from tingzhun.core.units import FRAME_SECONDS, Ints, Seconds
from tingzhun.language.lexicon import PARTICLES, Lexicon
from tingzhun.search.hypotheses import list_hypotheses
from tingzhun.search.scored import ScoredLattice, Scores, joined, sum_over_words
from tingzhun.search.syllables import Said, Syllables
from tingzhun.search.words import find_words

_COMMON_FREQUENCY, _RARE_FREQUENCY = -7.0, -11.0  # log, of a character


class Arcs(NamedTuple):
    """Arcs of one kind, with tokens of their own."""

    sources: Ints
    targets: Ints
    tokens: Ints  # [arc, place in the word]
    scores: Scores
    texts: NDArray[np.str_] = np.empty(0, str)  # [token]
    frames: NDArray[Any] = np.empty((0, 2), np.int32)  # [token, 2]


def build_lattice(
    syllables: Syllables, lexicon: Lexicon, start: Seconds, *, is_plain: bool
) -> ScoredLattice:
    """Return it unweighed. `is_plain` says that the proposer gave no probabilities."""
    kinds = [_pauses(syllables), _foreign_words(syllables)]
    if len(syllables.spans.sources):
        kinds.append(_words(syllables, lexicon, is_plain))
    return joined([on_nodes(arcs, syllables, start) for arcs in kinds])


def on_nodes(arcs: Arcs, syllables: Syllables, start: Seconds) -> ScoredLattice:
    """Only a part of a lattice, to be joined to others."""
    times, spans = (start + f * FRAME_SECONDS for f in (syllables.spans.boundaries, arcs.frames))
    unweighed = np.zeros(len(arcs.sources))
    lattice = Lattice(
        times, arcs.sources, arcs.targets, unweighed, unweighed, arcs.tokens, arcs.texts, spans
    )
    return ScoredLattice(lattice, arcs.scores)


def _pauses(syllables: Syllables) -> Arcs:
    nodes = np.arange(len(syllables.spans.boundaries), dtype=np.int32)
    tokens = np.full((len(nodes) - 1, 1), -1, np.int32)
    return Arcs(nodes[:-1], nodes[1:], tokens, syllables.pause_scores())


def _foreign_words(syllables: Syllables) -> Arcs:
    foreign = [anchor for anchor in syllables.anchors if anchor.foreign]
    frames = np.array([(anchor.start, anchor.end) for anchor in foreign], np.int32).reshape(-1, 2)
    tokens = np.arange(len(foreign), dtype=np.int32)[:, None]
    sources, targets = np.searchsorted(syllables.spans.boundaries, frames.T).astype(np.int32)
    texts = np.array([anchor.text for anchor in foreign], str)
    return Arcs(sources, targets, tokens, {"foreign": np.ones(len(foreign))}, texts, frames)


def _words(syllables: Syllables, lexicon: Lexicon, is_plain: bool) -> Arcs:
    spans, rows = syllables.spans, list_hypotheses(syllables, lexicon)
    tokens, frequencies = find_words(spans, rows, lexicon)
    texts = lexicon.characters[rows.readings]
    said = Said(rows.spans, texts, lexicon.sounds[rows.readings], rows.tone, rows.proposed)
    heard = syllables.scores(said)
    surprise = np.maximum(_COMMON_FREQUENCY - lexicon.log_characters[rows.readings], 0)
    by_character = {
        **heard,
        "chosen_unusual": heard["chosen"] * surprise * is_plain,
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
    frames = syllables.frames[rows.spans]
    return Arcs(spans.sources[first], spans.targets[last], tokens, scores, texts, frames)
