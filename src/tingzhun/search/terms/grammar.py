"""The path through a lattice that a grammar allows, and that sounds most like the speech."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from tingzhun.core.lattice import Lattice
from tingzhun.core.units import Ints
from tingzhun.domain.grammar import Grammar, GrammarState, spoken_forms
from tingzhun.domain.knowledge import Knowledge, Named
from tingzhun.domain.library import Form
from tingzhun.search.scored_lattice import arc_posteriors, first_leaving
from tingzhun.search.terms.spotting import Spot, spot_posteriors

# How much worse than free speech a sentence of the grammar may sound, in all and for each token.
_ALLOWANCE, _ALLOWANCE_PER_TOKEN = 6.5, 0.3
_LANGUAGE_SHARE = 0.1  # only to part homophones
# In free speech. A slot has so many names that one is near almost any unlisted name.
_MIN_SLOT_POSTERIOR = 0.02
_BEAM = 64

_Place = tuple[GrammarState, tuple[str, ...]]  # a state, and the rest of the word that leads to it


class Parse(NamedTuple):
    score: float = 0
    rule: str = ""
    arcs: tuple[int, ...] = ()
    slots: tuple[tuple[int, str], ...] = ()  # a spot, and the kind that it stands for
    tags: tuple[str, ...] = ()
    parts: tuple[Named, ...] = ()


class _Way(NamedTuple):
    """How one arc moves through the grammar."""

    place: _Place
    score: float = 0
    tags: tuple[str, ...] = ()
    words: tuple[str, ...] = ()  # of the grammar, which it begins
    kind: str | None = None  # of the slot that it fills


def parse(
    lattice: Lattice,
    arc_spots: Ints,
    spots: Sequence[Spot],
    grammar: Grammar,
    knowledge: Knowledge | None,
) -> Parse | None:
    """Return the best path that the grammar and the facts allow, if it sounds right."""
    scores = lattice.acoustic + _LANGUAGE_SHARE * lattice.language
    leaving = first_leaving(lattice.sources, len(lattice.times))
    texts = [text.lower() for text in lattice.token_texts.tolist()]
    words = [tuple(texts[t] for t in tokens if t >= 0) for tokens in lattice.arc_tokens.tolist()]
    names = {spot.form.text: tuple(spot.form.entities) for spot in spots if spot.form.entities}
    may_fill = spot_posteriors(lattice, arc_spots, len(spots)) >= _MIN_SLOT_POSTERIOR
    reached: list[dict[tuple[_Place, tuple[Named, ...]], Parse]] = [{} for _ in lattice.times]
    reached[0] = {((state, ()), ()): Parse(rule=rule) for rule, state in grammar.starts.items()}
    for node, own in enumerate(reached[:-1]):
        for (place, _), so_far in sorted(own.items(), key=lambda pair: -pair[1].score)[:_BEAM]:
            for arc in range(leaving[node], leaving[node + 1]):
                spot, ahead = int(arc_spots[arc]), reached[lattice.targets[arc]]
                ways = list(_by_words(grammar, place, words[arc]))
                if spot >= 0 and spots[spot].form.entities and may_fill[spot]:
                    ways += _by_slots(grammar, place, spots[spot].form)
                for way in ways:
                    longer = Parse(
                        so_far.score + scores[arc] + way.score,
                        so_far.rule,
                        (*so_far.arcs, arc),
                        so_far.slots + (() if way.kind is None else ((spot, way.kind),)),
                        so_far.tags + way.tags,
                        so_far.parts + tuple(Named(w, names.get(w, ())) for w in way.words),
                    )
                    # Paths with other names stay apart, as the facts may yet deny the better one.
                    key = way.place, tuple(part for part in longer.parts if part.entities)[-2:]
                    if key not in ahead or longer.score > ahead[key].score:
                        ahead[key] = longer
    whole = [
        each._replace(score=each.score + step.score, tags=each.tags + step.tags)
        for ((state, rest), _), each in reached[-1].items()
        for step in (() if rest else grammar.steps(state))
        if step.following is None and not (knowledge and any(knowledge.false_claims(each.parts)))
    ]
    best = max(whole, key=lambda each: each.score, default=None)
    if best is None or not (length := sum(len(words[arc]) for arc in best.arcs)):
        return None
    loss = arc_posteriors(lattice) @ lattice.acoustic - lattice.acoustic[list(best.arcs)].sum()
    return best if loss <= _ALLOWANCE + _ALLOWANCE_PER_TOKEN * length else None


def _by_words(grammar: Grammar, place: _Place, tokens: tuple[str, ...]) -> Iterator[_Way]:
    state, rest = place
    shared = min(len(rest), len(tokens))
    if rest[:shared] != tokens[:shared]:
        return
    if shared == len(tokens):
        yield _Way((state, rest[shared:]))
        return
    for first in _openings(grammar, state).get(tokens[shared], ()):
        for way in _by_words(grammar, first.place, tokens[shared:]):
            tags, words = first.tags + way.tags, first.words + way.words
            yield _Way(way.place, first.score + way.score, tags, words)


@lru_cache(10_000)
def _openings(grammar: Grammar, state: GrammarState) -> dict[str, list[_Way]]:
    """Return the words that can come next, by their first token."""
    openings = defaultdict(list)
    for word, kind, following, score, tags in grammar.steps(state):
        if following is not None and kind is None:
            for form in spoken_forms(word):
                openings[form[0]].append(_Way((following, form), score, tags, (word,)))
    return dict(openings)


def _by_slots(grammar: Grammar, place: _Place, name: Form) -> Iterator[_Way]:
    for _, kind, following, score, tags in () if place[1] else grammar.steps(place[0]):
        if kind in name.kinds and following is not None:
            yield _Way((following, ()), score, tags, (name.text,), kind)
