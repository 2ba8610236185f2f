"""Pairing a script's syllables with those that were heard, with passages missing on either side."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from rapidfuzz.distance import Levenshtein

_ANCHOR = 4  # syllables in a row
_MAX_PLACES = 40  # at which one such run may have been heard
_SLIP = 8  # syllables between two anchors that are taken to be the same, however they sound
_EDGE = 16  # syllables beside an anchor that are looked at, where a passage is missing

Syllables = Sequence[Hashable]
Pair = tuple[int, int]


def pair_up(script: Syllables, heard: Syllables) -> dict[int, int]:
    """Map places in the script to places in what was heard. Both always rise."""
    pairs: dict[int, int] = {}
    done = 0, 0
    for here, there in [*_anchored(script, heard), (len(script), len(heard))]:
        if here >= done[0] and there >= done[1]:
            between = _between(script[done[0] : here], heard[done[1] : there])
            pairs |= {done[0] + a: done[1] + b for a, b in between} | {here: there}
            done = here + 1, there + 1
    del pairs[len(script)]
    return pairs


def _anchored(script: Syllables, heard: Syllables) -> Iterator[Pair]:
    """Yield the longest rising chain of runs that both have."""
    places = defaultdict(list)
    for there in range(len(heard) - _ANCHOR + 1):
        places[tuple(heard[there : there + _ANCHOR])].append(there)
    ends: list[int] = []  # for a chain of each length, the earliest place at which one ends
    links: list[list[Pair]] = []  # for each length, every run that has ended such a chain
    for here in range(len(script) - _ANCHOR + 1):
        own = places.get(tuple(script[here : here + _ANCHOR]), [])
        for there in reversed(own) if len(own) <= _MAX_PLACES else ():
            if (length := bisect_left(ends, there)) == len(ends):
                ends.append(there)
                links.append([])
            ends[length] = there
            links[length].append((here, there))
    chain = [(len(script), len(heard))]
    for options in reversed(links):  # of equal ones, the nearest, so that a phrase stays together
        here, there = chain[-1]
        earlier = (each for each in options if each[0] < here and each[1] < there)
        chain.append(max(earlier, key=sum))
    for here, there in reversed(chain[1:]):
        yield from ((here + step, there + step) for step in range(_ANCHOR))


def _between(script: Syllables, heard: Syllables) -> Iterator[Pair]:
    longer, shorter = max(len(script), len(heard)), min(len(script), len(heard))
    if longer <= _SLIP or (longer - shorter <= 3 + longer / 4 and longer <= 5000):
        yield from _matches(script, heard, is_slip=longer <= _SLIP)
    elif edge := min(shorter, _EDGE):
        head = list(_matches(script[:edge], heard[:edge], is_slip=False))
        yield from head
        here, there = (head[-1][0] + 1, head[-1][1] + 1) if head else (0, 0)
        here, there = max(here, len(script) - edge), max(there, len(heard) - edge)
        tail = _matches(script[here:], heard[there:], is_slip=False)
        yield from ((here + a, there + b) for a, b in tail)


def _matches(script: Syllables, heard: Syllables, *, is_slip: bool) -> Iterator[Pair]:
    """Yield the pairs that edit distance finds. In a long stretch, a lone match is chance."""
    for block in Levenshtein.opcodes(script, heard):
        size = block.src_end - block.src_start
        if (block.tag == "equal" and size > 1) or (is_slip and block.tag in ("equal", "replace")):
            yield from ((block.src_start + n, block.dest_start + n) for n in range(size))
