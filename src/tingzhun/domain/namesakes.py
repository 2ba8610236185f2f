"""Keeping apart the rows of a table that have one name but are different things."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from tingzhun.core.terms import REGION, Term
from tingzhun.domain.names import region_stem


def with_namesakes_apart(terms: Sequence[Term]) -> list[Term]:
    """Give each its place as a branch, as in 中山公园(温州), or their facts would be mixed up."""
    above: dict[str, set[str]] = defaultdict(set)
    for region, home in (pair for term in terms for pair in pairwise(term.chain)):
        above[region].add(home)
    shared = {region for region in above if len({*map(region_stem, above[region])}) > 1}
    moved = []
    for term in terms:
        pairs = pairwise(term.chain)
        renamed = {region: _branch(region, home) for region, home in pairs if region in shared}
        if term.kind == REGION and term.text in shared and term.places:
            term = replace(term, text=_branch(term.text, term.places[0]))
        moved.append(replace(term, places=tuple(renamed.get(each, each) for each in term.places)))
    rows = defaultdict(list)
    for term in moved:
        rows[term.text].append(term)
    split = {text for text, own in rows.items() if _are_namesakes(own)}
    return [
        replace(term, text=_branch(term.text, term.places[0])) if term.text in split else term
        for term in moved
    ]


def _are_namesakes(terms: Sequence[Term]) -> bool:
    """Return whether they lie in different places and disagree. A lake may lie in two."""
    facts = {pair for term in terms for pair in term.properties}
    places = {term.places for term in terms}
    return len(places) > 1 and all(places) and len(facts) > len(dict(facts))


def _branch(text: str, place: str) -> str:
    flat = re.sub(r"(.+)\((.+)\)", r"\2\1", place)  # which may have a branch itself
    return f"{text}({region_stem(flat)})"
