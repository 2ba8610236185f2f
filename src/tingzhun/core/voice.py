"""What has been learned of how one speaker sounds."""

from dataclasses import dataclass

from tingzhun.core.units import Floats


@dataclass(frozen=True, eq=False)
class Voice:
    layer: Floats  # [unit, hidden + 1]: added to the phone model's last layer and its bias
    # [written, said]: what this speaker turns out to have said, for what the proposer wrote.
    initials: Floats
    finals: Floats
    phone_trust: float = 1  # factors on the weights of those two sources
    proposer_trust: float = 1
