"""Doubt that the lattice cannot show, because the rival readings are not in it."""

from collections.abc import Sequence
from dataclasses import replace

from tingzhun.core.evidence import Evidence
from tingzhun.core.transcript import Candidate, Column
from tingzhun.core.units import FRAME_SECONDS, Seconds
from tingzhun.search.found import Found

_OVERLAP_SHARE = 0.5  # of a column's probability that is left where two people speak at once


def add_doubt(found: Found, evidence: Evidence, start: Seconds, pins: Sequence[Column]) -> Found:
    """Lower the probabilities of unsure Latin spellings, and of all that is said in an overlap."""
    spellings = {each.text: each.spelling for each in evidence.proposal or () if each.spelling < 1}
    listed = {n for term in found.understanding.terms for n in range(*term.columns)}
    columns = []
    for place, column in enumerate(found.columns):
        best, *others = column.candidates
        if best.text in spellings and place not in listed:
            sure = max([best.probability * spellings[best.text], *(c.probability for c in others)])
            best = Candidate(best.text, sure)
        frame = (column.moment - start) / FRAME_SECONDS
        is_pinned = any(pin.start <= column.moment < pin.end for pin in pins)
        is_overlap = best.text and any(first <= frame < stop for first, stop in evidence.overlaps)
        share = _OVERLAP_SHARE if is_overlap and not is_pinned else 1
        candidates = tuple(Candidate(c.text, c.probability * share) for c in (best, *others))
        columns.append(replace(column, candidates=candidates))
    return replace(found, columns=tuple(columns))
