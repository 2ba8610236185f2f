"""The result of a search, still in the spoken form."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tingzhun.core.evidence import TimedEvidence
from tingzhun.core.lattice import Lattice
from tingzhun.core.transcript import Candidate, Column, Understanding
from tingzhun.core.units import FRAME_SECONDS
from tingzhun.domain.guidance import Guidance
from tingzhun.language.lexicon import Lexicon
from tingzhun.search.punctuation import Marks, place_marks
from tingzhun.search.scored_lattice import ScoredLattice
from tingzhun.search.split_votes import with_votes_joined

MIN_ARC_POSTERIOR = 1e-7  # the posterior of an arc in the final lattice

_OVERLAP_SHARE = 0.5  # of a column's probability that is left where two people speak at once


@dataclass(frozen=True)
class SearchResult:
    columns: tuple[Column, ...]
    marks: dict[int, str]  # the punctuation after a column, by its index
    lattice: Lattice
    understanding: Understanding = field(default_factory=Understanding)
    in_digits: frozenset[int] = frozenset()  # the columns that the proposer wrote as digits
    proposed_ending: str = ""  # the proposer's last mark
    guidance: Guidance | None = field(default=None, compare=False, repr=False)  # if it had any

    def closed_with(self, mark: str) -> "SearchResult":
        """Return it with another mark, or none, after its last token."""
        last = max(index for index, column in enumerate(self.columns) if column.best)
        return replace(self, marks={n: m for n, m in (self.marks | {last: mark}).items() if m})


def read_result(scored: ScoredLattice, marks: Marks, lexicon: Lexicon) -> SearchResult:
    """Prune a weighted lattice, and turn it into columns."""
    lattice, columns = with_votes_joined(scored.pruned(MIN_ARC_POSTERIOR).lattice, lexicon)
    return SearchResult(tuple(columns), place_marks(columns, marks), lattice)


def add_doubt(found: SearchResult, heard: TimedEvidence, pins: Sequence[Column]) -> SearchResult:
    """Lower the probabilities of unsure Latin spellings, and of all that is said in an overlap."""
    evidence, start = heard.evidence, heard.start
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
