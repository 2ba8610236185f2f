"""An arc for each spot, with every score that needs no masked LM."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from tingzhun.core.units import Floats, Seconds
from tingzhun.domain.guidance import Guidance
from tingzhun.search.building import Arcs, on_nodes
from tingzhun.search.matching import Latin
from tingzhun.search.ordinary import Reading
from tingzhun.search.scored import ScoredLattice, Scores
from tingzhun.search.spotting import CHANCE, Spot
from tingzhun.search.syllables import Said, Syllables

_UNKNOWN_TONE = 0.3
_LEAST_FAVOURED_PRIOR = -math.log(5000)
_NEAR_MISS = 3.0  # how badly a syllable matches when only one of its units is a near one
_FAR_MISS, _EVEN = 4.0, 0.3
_LATIN_SYLLABLES = 2  # what a Latin word counts for, in a term that also has characters


def term_arcs(spots: Sequence[Spot], syllables: Syllables, start: Seconds) -> ScoredLattice:
    """In the order of the spots, with the acoustic scores that any word would have."""
    lengths = np.array([len(spot.form.tokens) for spot in spots])
    present = np.arange(lengths.max()) < lengths[:, None]
    tokens = np.where(present, np.cumsum(present).reshape(present.shape) - 1, -1).astype(np.int32)
    rows = [(arc, *row) for arc, spot in enumerate(spots) for row in _said(spot, syllables)]
    scores = {"foreign": np.array([_latin_words(spot) for spot in spots], float)}
    if rows:
        arcs, spans, characters, sounds, tones = map(np.array, zip(*rows, strict=True))
        tone = np.where(tones > 0, syllables.spans.tones[spans, tones - 1], _UNKNOWN_TONE)
        proposed = [_proposed(syllables, span, character) for _, span, character, *_ in rows]
        said = Said(spans, characters, sounds, tone, np.array(proposed, np.float32))
        scores |= {n: np.bincount(arcs, v, len(spots)) for n, v in syllables.scores(said).items()}
    found = Arcs(
        np.array([spot.source for spot in spots], np.int32),
        np.array([spot.target for spot in spots], np.int32),
        tokens,
        scores,
        np.array([token for spot in spots for token in spot.form.tokens]),
        np.array([frames for spot in spots for frames in _token_frames(spot, syllables)]),
    )
    return on_nodes(found, syllables, start)


def term_scores(
    spots: Sequence[Spot],
    arcs: ScoredLattice,
    syllables: Syllables,
    reading: Reading,
    guidance: Guidance,
) -> Scores:
    """`Weights` says what each score is."""
    lattice, rows = arcs.lattice, []
    clarity, questions = _clarity(syllables), guidance.questions
    topic = math.log(questions.topic_fit(reading.tokens) + 0.05) + 1 if questions else 0
    for spot in spots:
        form, stretch = spot.form, reading.between(*lattice.times[[spot.source, spot.target]])
        columns = reading.columns[stretch.start : stretch.stop]
        offered = {c.text: c.probability for column in columns for c in column.candidates[::-1]}
        length = sum(_LATIN_SYLLABLES if isinstance(edge, Latin) else 1 for edge in spot.path)
        before, after = reading.around(stretch)
        is_name = spot.is_weighed_as_name
        denials = [
            (clarity[edge] * (1 - syllables.spans.sounds[edge, symbol]), -match)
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
                "name_in_dictionary": max(_LEAST_FAVOURED_PRIOR - spot.prior, 0) * is_name,
                "name_in_slot": questions.context_fit(before, form.kinds, after)
                                if questions and is_name else 0,
                "name_on_topic": topic * (spot.library in guidance.libraries),
                "phrase_on_topic": topic * (not is_name),
                "phrase_prior": spot.prior * (not is_name),
            }
        )  # fmt: skip
    scores = {name: np.array([row[name] for row in rows], float) for name in rows[0]}
    scores |= {f"term_{n}": arcs.scores.get(n, np.zeros(len(spots))) for n in ("tone", "proposed")}
    is_over_latin = arcs.scores.get("overruled", np.zeros(len(spots))) > 0
    return scores | {"term_over_latin": sound_matches(spots) * is_over_latin}


def sound_matches(spots: Sequence[Spot]) -> Floats:
    """[spot]: the log probability of its initials and finals."""
    return np.array([sum(spot.matches) for spot in spots], np.float32)


def is_only_latin(spot: Spot) -> bool:
    return all(isinstance(edge, Latin) for edge in spot.path)


def _clarity(syllables: Syllables) -> Floats:
    """[span]: how far the phone model is sure of one sound, and any proposer agrees."""
    sounds = syllables.spans.sounds
    agreed = syllables.proposed_sounds if syllables.anchors else sounds
    return np.asarray((sounds * agreed).sum(axis=1), np.float32)


def _latin_words(spot: Spot) -> int:
    return sum(edge.word_count for edge in spot.path if isinstance(edge, Latin))


def _said(spot: Spot, syllables: Syllables) -> Iterator[tuple[int, str, int, int]]:
    """The span, character, sound and tone of each syllable."""
    usual = zip(spot.form.symbols, spot.form.tones, spot.form.characters, strict=True)
    for edge, sound, (listed, tone, character) in zip(spot.path, spot.symbols, usual, strict=True):
        if not isinstance(edge, Latin):
            written = character.strip() or _written(syllables, edge, sound)
            yield edge, written, sound, tone if sound == listed else 0


def _written(syllables: Syllables, span: int, sound: int) -> str:
    """A reading in pinyin has no characters, so whatever the proposer wrote for it will do."""
    anchors = syllables.covered[span]
    return anchors[0].text if anchors and syllables.proposed_sounds[span, sound] > 0.3 else " "


def _proposed(syllables: Syllables, span: int, character: str) -> float:
    anchors = syllables.covered[span]
    return sum(anchor.probabilities.get(character, 0) / len(anchors) for anchor in anchors)


def _token_frames(spot: Spot, syllables: Syllables) -> list[tuple[float, float]]:
    edges = [e.frames if isinstance(e, Latin) else syllables.frames[e].tolist() for e in spot.path]

    def frame(edge: int, position: float) -> float:
        start, end = edges[edge]
        return float(start + (end - start) * (position - edge))

    ends = spot.form.ends
    return [
        (frame(math.floor(start), start), frame(math.ceil(end) - 1, end))
        for start, end in zip([0, *ends], ends, strict=False)
    ]
