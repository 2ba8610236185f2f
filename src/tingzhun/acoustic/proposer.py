"""What any recogniser must do to propose a text to the search."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from tingzhun.acoustic.posteriors import Posteriors
from tingzhun.acoustic.whisper.encoder import Encoding
from tingzhun.core.evidence import Proposed
from tingzhun.core.units import Samples


class Sound(NamedTuple):
    samples: Samples
    encoding: Encoding
    phones: Posteriors


@runtime_checkable
class Proposer(Protocol):
    name: str
    is_plain: bool  # it gives no probabilities

    def propose(self, sounds: Sequence[Sound]) -> list[tuple[Proposed, ...]]: ...
