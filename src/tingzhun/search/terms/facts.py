"""Facts on the word graph: a path is scored for what it asserts of two names in a row."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from tingzhun.core.units import Ints
from tingzhun.domain.knowledge import Knowledge, NamePair
from tingzhun.search.best_path import BestPath
from tingzhun.search.scored_lattice import ScoredLattice, first_leaving
from tingzhun.search.state import SearchState
from tingzhun.search.terms.spotting import Spot, spot_posteriors

_MAX_GAP_CHARACTERS = 4  # between two names
_MIN_LINK_POSTERIOR = 1e-7

Links = Mapping[tuple[int, int], bool]  # whether the claim is true, by two spots


def apply_facts(state: SearchState) -> SearchState:
    """Score the paths that relate two likely names, by whether the facts agree."""
    spots, knowledge = state.spots, state.guidance.knowledge
    if not (spots and knowledge):
        return state
    posteriors = spot_posteriors(state.weighted_lattice(), state.arc_spots, len(spots))
    likely = np.flatnonzero(posteriors >= _MIN_LINK_POSTERIOR).tolist()
    names = {index: spots[index] for index in likely if spots[index].form.entities}
    if not (links := _find_links(names, state.spot_stretches(), state.baseline_path, knowledge)):
        return state
    scored, arc_spots = _split_nodes(state.scored, state.arc_spots, spots, links)
    return replace(state, scored=scored, arc_spots=arc_spots)


def _find_links(
    spots: Mapping[int, Spot], stretches: Sequence[range], best_path: BestPath, knowledge: Knowledge
) -> Links:
    """Judge each two names in a row, with the words around them from the baseline path."""
    by_start = defaultdict(list)
    for index in spots:
        by_start[stretches[index].start].append(index)
    links = {}
    for first, left in spots.items():
        for gap in range(_MAX_GAP_CHARACTERS + 1):
            for second in by_start.get(stretches[first].stop + gap, ()):
                right = spots[second]
                before, between, after = best_path.around(stretches[first], stretches[second])
                name_pair = NamePair(
                    before, left.form.entities, between, right.form.entities, after
                )
                if left.target <= right.source and (claim := knowledge.judge(name_pair)):
                    links[first, second] = claim.is_true
    return links


def _split_nodes(
    scored: ScoredLattice, arc_spots: Ints, spots: Sequence[Spot], links: Links
) -> tuple[ScoredLattice, Ints]:
    """Split each node by the last name before it, for as long as that name can matter."""
    lattice = scored.lattice
    reach: dict[int, int] = {}
    for first, second in links:
        reach[first] = max(reach.get(first, 0), spots[second].source)
    leaving = first_leaving(lattice.sources, len(lattice.times)).tolist()
    targets = lattice.targets.tolist()
    names = [spot if spot >= 0 and spots[spot].form.entities else -1 for spot in arc_spots.tolist()]
    states: list[set[int]] = [{-1} for _ in lattice.times]
    rows = []
    for node, own in enumerate(states):
        for last in sorted(own):
            for arc in range(leaving[node], leaving[node + 1]):
                latest = names[arc] if names[arc] >= 0 else last
                latest = latest if reach.get(latest, -1) >= targets[arc] else -1
                states[targets[arc]].add(latest)
                verdict = links.get((last, names[arc]))
                rows.append((arc, node, last, latest, verdict is True, verdict is False))
    nodes = [(node, last) for node, own in enumerate(states) for last in sorted(own)]
    number = {state: index for index, state in enumerate(nodes)}
    arcs, *_, true, false = np.array(rows).T
    split = scored.select(arcs)
    lattice = replace(
        split.lattice,
        times=lattice.times[[node for node, _ in nodes]],
        sources=np.array([number[node, last] for _, node, last, *_ in rows], np.int32),
        targets=np.array([number[targets[row[0]], row[3]] for row in rows], np.int32),
    )
    scores = {**split.scores, "true_claim": true.astype(float), "false_claim": false.astype(float)}
    return ScoredLattice(lattice, scores), arc_spots[arcs]
