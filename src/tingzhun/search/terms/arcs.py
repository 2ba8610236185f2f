"""An arc for each spot, with every score that needs no masked LM."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.units import Floats, Seconds
from tingzhun.core.weights import Weights
from tingzhun.domain.guidance import Guidance
from tingzhun.search.best_path import BestPath
from tingzhun.search.lattice_builder import Arcs, on_nodes
from tingzhun.search.scored_lattice import (
    ScoredLattice,
    Scores,
    arc_posteriors,
    join_lattices,
    joined_order,
)
from tingzhun.search.spans import SpanCharacters, SpanEvidence
from tingzhun.search.state import SearchState
from tingzhun.search.terms.spotting import CHANCE, Latin, Spot

_MASKED_SCORES = ("word_context", "context", "masked_count", "masked_character")
_UNKNOWN_TONE = 0.3
_MIN_FAVOURED_PRIOR = -math.log(5000)
_NEAR_MISS = 3.0  # how badly a syllable matches when only one of its units is a near one
_FAR_MISS, _EVEN = 4.0, 0.3
_LATIN_SYLLABLES = 2  # what a Latin word counts for, in a term that also has characters


def add_terms(state: SearchState, spots: Sequence[Spot], evidence: SpanEvidence) -> SearchState:
    """Add an arc for each spot that no word of the baseline path rules out."""
    text = "".join(state.baseline_path.tokens).lower()
    spots = [spot for spot in spots if not any(word.lower() in text for word in spot.form.unless)]
    if not spots:
        return state
    weights = state.weights
    arcs = _term_arcs(spots, evidence, state.heard.start).weighted(weights)
    starts, ends = arcs.lattice.times[[arcs.lattice.sources, arcs.lattice.targets]]
    own = _term_scores(spots, arcs, evidence, state.baseline_path, state.guidance)
    rival = _rival_scores(state.scored, weights, starts, ends)
    # The proposer's Latin words are taken on trust, and a list only says how to spell them.
    latin = np.array(list(map(is_only_latin, spots)))
    scores = {name: values * ~latin for name, values in {**own, **rival}.items()}
    scores["respelled"] = latin * (1 + _syllable_matches(spots) / 8)
    scores["term_acoustic"] = ~latin * (
        arcs.lattice.acoustic - weights.overruled * arcs.scores.get("overruled", 0)
    )
    parts = [state.scored, replace(arcs, scores={**arcs.scores, **scores})]
    arc_spots = np.append(state.arc_spots, np.arange(len(spots), dtype=np.int32))
    return replace(
        state, scored=join_lattices(parts), spots=spots, arc_spots=arc_spots[joined_order(parts)]
    )


def label_spelled_names(state: SearchState) -> SearchState:
    """Give a spotted name's label to the lexicon's word that spells it, so that facts see both."""
    lattice, spots = state.scored.lattice, enumerate(state.spots)
    names = {(s.source, s.target, s.form.text): index for index, s in spots if s.form.entities}
    nodes, arc_spots = len(lattice.times), state.arc_spots.copy()
    wanted = [source * nodes + target for source, target, _ in names]
    is_wanted = np.isin(lattice.sources * nodes + lattice.targets, wanted)
    for arc in np.flatnonzero(is_wanted & (arc_spots < 0)).tolist():
        key = int(lattice.sources[arc]), int(lattice.targets[arc]), lattice.word(arc)
        arc_spots[arc] = names.get(key, -1)
    return replace(state, arc_spots=arc_spots)


def _term_arcs(spots: Sequence[Spot], evidence: SpanEvidence, start: Seconds) -> ScoredLattice:
    """Return an arc for each spot, with the acoustic scores that any word would have."""
    lengths = np.array([len(spot.form.tokens) for spot in spots])
    present = np.arange(lengths.max()) < lengths[:, None]
    tokens = np.where(present, np.cumsum(present).reshape(present.shape) - 1, -1).astype(np.int32)
    rows = [(arc, *row) for arc, spot in enumerate(spots) for row in _said(spot, evidence)]
    scores = {"foreign": np.array([_latin_words(spot) for spot in spots], float)}
    if rows:
        arcs, spans, characters, syllables, tones = map(np.array, zip(*rows, strict=True))
        tone = np.where(tones > 0, evidence.spans.tones[spans, tones - 1], _UNKNOWN_TONE)
        proposed = [_proposed(evidence, span, character) for _, span, character, *_ in rows]
        said = SpanCharacters(spans, characters, syllables, tone, np.array(proposed, np.float32))
        scores |= {n: np.bincount(arcs, v, len(spots)) for n, v in evidence.scores(said).items()}
    found = Arcs(
        np.array([spot.source for spot in spots], np.int32),
        np.array([spot.target for spot in spots], np.int32),
        tokens,
        scores,
        np.array([token for spot in spots for token in spot.form.tokens]),
        np.array([frames for spot in spots for frames in _token_frames(spot, evidence)]),
    )
    return on_nodes(found, evidence, start)


def _term_scores(
    spots: Sequence[Spot],
    arcs: ScoredLattice,
    evidence: SpanEvidence,
    best_path: BestPath,
    guidance: Guidance,
) -> Scores:
    """Return each spot's own scores, which `Weights` describes."""
    lattice, rows = arcs.lattice, []
    clarity, questions = _clarity(evidence), guidance.questions
    topic = math.log(questions.topic_fit(best_path.tokens) + 0.05) + 1 if questions else 0
    for spot in spots:
        form, stretch = spot.form, best_path.between(*lattice.times[[spot.source, spot.target]])
        columns = best_path.columns[stretch.start : stretch.stop]
        offered = {c.text: c.probability for column in columns for c in column.candidates[::-1]}
        length = sum(_LATIN_SYLLABLES if isinstance(edge, Latin) else 1 for edge in spot.path)
        before, after = best_path.around(stretch)
        is_name = spot.is_scored_as_name
        denials = [
            (clarity[edge] * (1 - evidence.spans.syllables[edge, symbol]), -match)
            for edge, symbol, match in zip(spot.path, spot.symbols, spot.matches, strict=True)
            if not isinstance(edge, Latin)
        ]
        rows.append(
            {
                "term_match": sum(spot.matches) - CHANCE * length,
                "term_denied_far": sum(sure * max(gap - _NEAR_MISS, 0) for sure, gap in denials),
                "term_contradicted": sum(max(sure - _EVEN, 0) * max(gap - _FAR_MISS, 0)
                                         for sure, gap in denials),
                "term_length": length,
                "term_is_pair": length <= 2,
                "term_is_single": length == 1,
                "term_is_varied": spot.symbols != form.symbols,
                "term_miscount": abs(len(columns) - len(form.symbols)),
                "term_offered": sum(math.log(offered.get(c, 0) + 1e-3) for c in form.characters
                                    if c != " "),
                "rival_sureness": sum(math.log(1.001 - c.candidates[0].probability)
                                      for c in columns if c.best not in form.tokens),
                "name": is_name,
                "name_prior": spot.prior * is_name,
                "name_in_dictionary": max(_MIN_FAVOURED_PRIOR - spot.prior, 0) * is_name,
                "name_in_slot": questions.context_fit(before, form.kinds, after)
                                if questions and is_name else 0,
                "name_on_topic": topic * (spot.library in guidance.libraries),
                "phrase_on_topic": topic * (not is_name),
                "phrase_denied": sum(sure for sure, _ in denials) * (not is_name),
                "phrase_prior": spot.prior * (not is_name),
            }
        )  # fmt: skip
    scores = {name: np.array([row[name] for row in rows], float) for name in rows[0]}
    scores |= {f"term_{n}": arcs.scores.get(n, np.zeros(len(spots))) for n in ("tone", "proposed")}
    is_over_latin = arcs.scores.get("overruled", np.zeros(len(spots))) > 0
    return scores | {"term_over_latin": _syllable_matches(spots) * is_over_latin}


def _syllable_matches(spots: Sequence[Spot]) -> Floats:
    """Return each spot's log probability of its initials and finals."""
    return np.array([sum(spot.matches) for spot in spots], np.float32)


def is_only_latin(spot: Spot) -> bool:
    return all(isinstance(edge, Latin) for edge in spot.path)


def _clarity(evidence: SpanEvidence) -> Floats:
    """Return, for each span, how far the phone model is sure and any proposer agrees."""
    syllables = evidence.spans.syllables
    agreed = evidence.proposed_syllables if evidence.anchors else syllables
    return np.asarray((syllables * agreed).sum(axis=1), np.float32)


def _latin_words(spot: Spot) -> int:
    return sum(edge.word_count for edge in spot.path if isinstance(edge, Latin))


def _said(spot: Spot, evidence: SpanEvidence) -> Iterator[tuple[int, str, int, int]]:
    """Yield the span, character, base syllable and tone of each syllable."""
    usual = zip(spot.form.symbols, spot.form.tones, spot.form.characters, strict=True)
    for edge, syllable, (listed, tone, character) in zip(
        spot.path, spot.symbols, usual, strict=True
    ):
        if not isinstance(edge, Latin):
            written = character.strip() or _written(evidence, edge, syllable)
            yield edge, written, syllable, tone if syllable == listed else 0


def _written(evidence: SpanEvidence, span: int, syllable: int) -> str:
    """Return the proposer's character for a syllable that is listed only as pinyin."""
    anchors = evidence.covered[span]
    return anchors[0].text if anchors and evidence.proposed_syllables[span, syllable] > 0.3 else " "


def _proposed(evidence: SpanEvidence, span: int, character: str) -> float:
    anchors = evidence.covered[span]
    return sum(anchor.probabilities.get(character, 0) / len(anchors) for anchor in anchors)


def _token_frames(spot: Spot, evidence: SpanEvidence) -> list[tuple[float, float]]:
    edges = [e.frames if isinstance(e, Latin) else evidence.frames[e].tolist() for e in spot.path]

    def frame(edge: int, position: float) -> float:
        start, end = edges[edge]
        return float(start + (end - start) * (position - edge))

    ends = spot.form.ends
    return [
        (frame(math.floor(start), start), frame(math.ceil(end) - 1, end))
        for start, end in zip([0, *ends], ends, strict=False)
    ]


def _rival_scores(
    baseline: ScoredLattice,
    weights: Weights,
    starts: NDArray[np.float64],
    ends: NDArray[np.float64],
) -> Scores:
    """Return the scores that baseline paths are expected to gather from each start to its end."""
    lattice, scores = baseline.lattice, baseline.scores
    zero = np.zeros(len(lattice.sources))
    masked = sum((getattr(weights, name) * scores.get(name, zero) for name in _MASKED_SCORES), zero)
    by_arc = {
        "rival_acoustic": lattice.acoustic,
        "rival_masked": masked,
        "rival_masked_count": scores.get("masked_count", zero),
        "rival_character": scores.get("character", zero),
    }
    # An arc's scores are shared among its tokens, or lie at its start if it has none.
    lengths = (lattice.arc_tokens >= 0).sum(axis=1).clip(min=1)
    arcs, places = np.nonzero(np.arange(lattice.arc_tokens.shape[1]) < lengths[:, None])
    token_starts = np.append(lattice.token_spans[:, 0], 0)[lattice.arc_tokens[arcs, places]]
    times = np.maximum(token_starts, lattice.times[lattice.sources[arcs]]) + 1e-6
    order = np.argsort(times)
    shares = (arc_posteriors(lattice) / lengths)[arcs[order]]
    first, stop = np.searchsorted(times[order], starts), np.searchsorted(times[order], ends)
    sums = {n: np.append(0, np.cumsum(shares * v[arcs[order]])) for n, v in by_arc.items()}
    return {name: running[stop] - running[first] for name, running in sums.items()}
