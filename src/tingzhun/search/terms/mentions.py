"""Finding the listed names in the final text, with the others that competed for each."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tingzhun.core.lattice import Lattice
from tingzhun.core.transcript import Candidate, Mention
from tingzhun.core.units import Ints, Seconds
from tingzhun.domain.library import Form
from tingzhun.language.lexicon import Lexicon
from tingzhun.search.best_path import BestPath
from tingzhun.search.state import SearchState
from tingzhun.search.terms.spotting import spot_posteriors

_MIN_ALTERNATIVE = 1e-3
_MAX_ALTERNATIVES = 5
_LEADING = 0.6  # the probability to which a name is raised when it has to lead its columns
_SURELY_A_NAME = 4  # tokens; a shorter run may be an accident (化石林立)


@dataclass
class Rival:
    """One name at one place, however its edges are aligned. The likeliest gives the times."""

    form: Form
    start: Seconds
    end: Seconds
    spots: list[int]
    probability: float

    def overlap(self, other: "Rival") -> Seconds:
        return min(self.end, other.end) - max(self.start, other.start)


class Located(NamedTuple):
    """A mention, with the rival that won it and its tokens in the best path."""

    mention: Mention
    rival: Rival
    stretch: range


def gather_rivals(state: SearchState, lattice: Lattice) -> list[Rival]:
    """Group the spots into rivals, the likeliest first. `lattice` has the arcs of `state`."""
    spots, times = state.spots, state.spot_times()
    posteriors = spot_posteriors(lattice, state.arc_spots, len(spots))
    by_text: dict[str, list[Rival]] = defaultdict(list)
    for index in np.argsort(-posteriors, kind="stable").tolist():
        form, (start, end) = spots[index].form, times[index]
        rival = Rival(form, start, end, [index], posteriors[index])
        same = next((each for each in by_text[form.text] if each.overlap(rival) > 0), None)
        if same:
            same.spots.append(index)
            same.probability = min(same.probability + rival.probability, 1)
        elif form.entities:
            by_text[form.text].append(rival)
    return sorted((each for own in by_text.values() for each in own), key=lambda r: -r.probability)


def without_blends(
    lattice: Lattice, arc_spots: Ints, rivals: Sequence[Rival], best_path: BestPath
) -> Lattice | None:
    """Raise the best name until it leads all its columns. Return None if it already does.

    Columns vote one by one, and could take half of one name and half of another. This applies only
    where names hold most of the probability.
    """
    chosen: list[Rival] = []
    language = lattice.language.copy()
    for rival in rivals:
        middle = (rival.start + rival.end) / 2
        together = sum(each.probability for each in rivals if each.start <= middle < each.end)
        if rival.probability < 0.1:
            break
        if together < 0.5 or any(rival.overlap(each) > 0 for each in chosen):
            continue
        chosen.append(rival)
        if rival.probability < _LEADING and spelled(rival, best_path) is None:
            odds = _LEADING / (1 - _LEADING) * (1 - rival.probability) / rival.probability
            language[np.isin(arc_spots, rival.spots)] += math.log(odds)
    return None if (language == lattice.language).all() else replace(lattice, language=language)


def find_mentions(rivals: Sequence[Rival], best_path: BestPath, lexicon: Lexicon) -> list[Located]:
    """Find the names that the best path spells: the longest first, and none inside another."""
    written = [(rival, found) for rival in rivals if (found := spelled(rival, best_path))]
    edges = {0, *(word.stop for word in lexicon.segment(best_path.tokens))} if written else set()
    taken: set[int] = set()
    mentions = []
    for rival, stretch in sorted(written, key=lambda pair: -len(pair[1])):
        is_whole = {stretch.start, stretch.stop} <= edges or len(stretch) >= _SURELY_A_NAME
        if taken.isdisjoint(stretch) and (is_whole or rival.probability >= 0.5):
            taken.update(stretch)
            mentions.append(Located(_mention(rival, stretch, rivals, best_path), rival, stretch))
    return sorted(mentions, key=lambda each: each.stretch.start)


def spelled(rival: Rival, best_path: BestPath) -> range | None:
    """Return the tokens of the path that spell the rival near its time, if any do."""
    near = best_path.between(rival.start, rival.end)
    length = len(rival.form.tokens)
    for start in (near.start, max(near.start - 1, 0), near.start + 1):
        if best_path.tokens[start : start + length] == rival.form.tokens:
            return range(start, start + length)
    return None


def _mention(rival: Rival, stretch: range, rivals: Sequence[Rival], best_path: BestPath) -> Mention:
    columns = best_path.columns[stretch.start : stretch.stop]
    others = list(_alternatives(rival, rivals))
    # Lexicon words may spell the name too, so its columns can be surer than its arcs.
    written = math.prod(column.candidates[0].probability for column in columns)
    written = min(written, 1 - sum(other.probability for other in others))
    return Mention(
        text=rival.form.text,
        entities=tuple(rival.form.entities),
        kind=rival.form.kinds[0],
        start=columns[0].start,
        end=columns[-1].end,
        columns=(best_path.indices[stretch.start], best_path.indices[stretch.stop - 1] + 1),
        confidence=float(max(rival.probability, written)),
        alternatives=tuple(others[:_MAX_ALTERNATIVES]),
    )


def _alternatives(rival: Rival, rivals: Sequence[Rival]) -> Iterator[Candidate]:
    for other in rivals:
        is_part = other.form.text in rival.form.text
        shared = rival.overlap(other) / (rival.end - rival.start)
        if other.probability >= _MIN_ALTERNATIVE and shared >= 0.5 and not is_part:
            yield Candidate(other.form.text, float(other.probability))
