"""Where the name at a place begins and ends, by a head on the masked LM."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from tingzhun.core.units import Floats
from tingzhun.language.tagger import Tagger

NAME_HEAD = Path(__file__).with_name("name_head")
OUTSIDE, FIRST, INNER, LAST = range(4)  # a token's tags
MAX_NAME_LENGTH = 10

_MIN_NAME_PROBABILITY = 0.3
_BLOCK, _CONTEXT = 40, 15  # tokens that are tagged together, and on each side of those


def names_in(tokens: Sequence[str], tagger: Tagger) -> list[range]:
    """Return the likely names of a text, which do not overlap."""
    scores, minimum = _tagged(tuple(tokens), tagger), np.log(_MIN_NAME_PROBABILITY)
    spans = {
        span: _log_probability(span, scores)
        for start in np.flatnonzero(scores[:, FIRST] >= minimum).tolist()
        for stop in range(start + 2, min(start + MAX_NAME_LENGTH, len(tokens)) + 1)
        for span in [range(start, stop)]
    }
    names: list[range] = []
    for span in sorted(spans, key=lambda each: -spans[each]):
        if spans[span] >= minimum and not any(set(span) & set(each) for each in names):
            names.append(span)
    return names


def names_around(tokens: Sequence[str], place: int, tagger: Tagger) -> dict[range, float]:
    """Return the probability of each name that holds a place. The rest is that of none."""
    first = place - place % _BLOCK
    offset = max(first - _CONTEXT, 0)
    scores = _tagged(tuple(tokens[offset : first + _BLOCK + _CONTEXT]), tagger)
    place -= offset
    spans = [
        range(start, stop)
        for start in range(max(place + 1 - MAX_NAME_LENGTH, 0), place + 1)
        for stop in range(max(place + 1, start + 2), min(start + MAX_NAME_LENGTH, len(scores)) + 1)
    ]
    odds = np.exp([_log_probability(span, scores) for span in spans])
    shares = (1 - np.exp(scores[place, OUTSIDE])) * odds / odds.sum()
    return {
        range(offset + span.start, offset + span.stop): float(share)
        for span, share in zip(spans, shares, strict=True)
    }


def _log_probability(span: range, scores: Floats) -> float:
    return float(scores[span[0], FIRST] + scores[span[1:-1], INNER].sum() + scores[span[-1], LAST])


@lru_cache(1024)  # so that an edit can be worked out before its transaction
def _tagged(tokens: tuple[str, ...], tagger: Tagger) -> Floats:
    return tagger.log_probabilities(tokens)
