"""The result of a guided search: its text, and the names and conflicts in it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tingzhun.core.lattice import Lattice
from tingzhun.core.transcript import Conflict, GrammarMatch, Understanding
from tingzhun.domain.knowledge import Knowledge, Named
from tingzhun.language.lexicon import Lexicon
from tingzhun.search.best_path import BestPath
from tingzhun.search.columns import confusion_network
from tingzhun.search.punctuation import place_marks
from tingzhun.search.result import MIN_ARC_POSTERIOR, SearchResult
from tingzhun.search.scored_lattice import arc_posteriors, forward_backward, select_arcs
from tingzhun.search.split_votes import with_votes_joined
from tingzhun.search.state import SearchState
from tingzhun.search.terms.grammar import Parse, parse
from tingzhun.search.terms.mentions import Located, find_mentions, gather_rivals, without_blends


def read_guided_result(state: SearchState, lexicon: Lexicon) -> SearchResult:
    """Turn the lattice into columns that respect the grammar and keep each name whole."""
    lattice, guidance, marks = state.weighted_lattice(), state.guidance, state.marks
    sentence = None
    if guidance.grammar:
        sentence = parse(
            lattice, state.arc_spots, state.spots, guidance.grammar, guidance.knowledge
        )
        lattice = _led_by(lattice, sentence) if sentence else lattice
    rivals = gather_rivals(state, lattice)
    kept = arc_posteriors(lattice) >= MIN_ARC_POSTERIOR
    lattice, columns = with_votes_joined(select_arcs(lattice, kept), lexicon)
    if raised := without_blends(lattice, state.arc_spots[kept], rivals, BestPath(columns, marks)):
        lattice, columns = raised, confusion_network(raised, lexicon).columns
    best_path = BestPath(columns, marks)
    found = find_mentions(rivals, best_path, lexicon)
    knowledge = guidance.knowledge
    understanding = Understanding(
        terms=tuple(each.mention for each in found),
        conflicts=tuple(_find_conflicts(found, best_path, knowledge)) if knowledge else (),
        grammar=_grammar_match(sentence, found) if guidance.grammar else None,
    )
    placed = place_marks(columns, marks)
    return SearchResult(tuple(columns), placed, lattice, understanding, guidance=guidance)


def _grammar_match(sentence: Parse | None, found: Sequence[Located]) -> GrammarMatch:
    if sentence is None:
        return GrammarMatch()
    slots = (
        replace(each.mention, kind=kind)
        for spot, kind in sentence.slots
        for each in found
        if spot in each.rival.spots
    )
    return GrammarMatch(sentence.rule, tuple(slots), sentence.tags)


def _led_by(lattice: Lattice, sentence: Parse) -> Lattice:
    """Raise a path until it has nine tenths of the probability."""
    scores, arcs = lattice.acoustic + lattice.language, list(sentence.arcs)
    total = forward_backward(lattice.sources, lattice.targets, scores, len(lattice.times))[1]
    language = lattice.language.copy()
    language[arcs] += total - scores[arcs].sum() + np.log(9)
    return replace(lattice, language=language)


def _find_conflicts(
    found: Sequence[Located], best_path: BestPath, knowledge: Knowledge
) -> list[Conflict]:
    first, *gaps = best_path.around(*(stretch for *_, stretch in found))
    parts = [Named(first, ())]
    for (mention, *_), gap in zip(found, gaps, strict=True):
        parts += [Named(mention.text, mention.entities), Named(gap, ())]
    conflicts = []
    for member, place in knowledge.false_claims(parts):
        pair = found[member // 2].mention, found[place // 2].mention
        homes = (home for each in pair[0].entities for home in knowledge.homes.get(each, ()))
        start, end = min(each.start for each in pair), max(each.end for each in pair)
        conflicts.append(Conflict(pair[0].text, pair[1].text, (*dict.fromkeys(homes),), start, end))
    return conflicts
