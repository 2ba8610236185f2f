"""The result of a search, still in the spoken form."""

from dataclasses import dataclass, field

from tingzhun.core.lattice import Lattice
from tingzhun.core.transcript import Column, Understanding

LEAST_TO_KEEP = 1e-7  # the posterior of an arc in the final lattice


@dataclass(frozen=True)
class Found:
    columns: tuple[Column, ...]
    marks: dict[int, str]  # the punctuation after a column, by its index
    lattice: Lattice
    understanding: Understanding = field(default_factory=Understanding)
