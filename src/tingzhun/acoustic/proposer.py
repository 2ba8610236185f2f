"""Proposers, which give the search a first text, and checking that text against the phone model."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from tingzhun.acoustic.alignment import align
from tingzhun.acoustic.phone_model import Posteriors
from tingzhun.acoustic.whisper.encoder import EncoderStates
from tingzhun.core.evidence import ProposedToken
from tingzhun.core.units import Samples
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.syllables import FINALS

_MIN_REPEATS = 3
_MIN_LOOP_TOKENS = 6
_REPEATS = re.compile(rf"(.+?)\1{{{_MIN_REPEATS - 1},}}", re.DOTALL)
_AUDIBLE = 0.05  # the posterior of a syllable's final
_MIN_AUDIBLE_SHARE = 0.6


class EncodedAudio(NamedTuple):
    samples: Samples
    encoding: EncoderStates
    phones: Posteriors


@runtime_checkable
class Proposer(Protocol):
    name: str
    is_text_only: bool  # it gives no probabilities

    def propose(self, audios: Sequence[EncodedAudio]) -> list[tuple[ProposedToken, ...]]: ...


def find_loops(
    proposal: Sequence[ProposedToken], phones: Posteriors, lexicon: Lexicon
) -> list[range]:
    """Return the runs of repeats that the phone model did not hear. A spoken 对对对 is no loop."""
    numbers: dict[str, int] = {}
    text = "".join(chr(numbers.setdefault(each.text.lower(), len(numbers))) for each in proposal)
    runs = [range(*match.span()) for match in _REPEATS.finditer(text)]
    runs = [run for run in runs if len(run) >= _MIN_LOOP_TOKENS]
    audible = _audible_tokens(proposal, phones, lexicon) if runs else set()
    return [run for run in runs if len(audible.intersection(run)) < _MIN_AUDIBLE_SHARE * len(run)]


def without_loops(
    proposal: tuple[ProposedToken, ...], phones: Posteriors, lexicon: Lexicon
) -> tuple[ProposedToken, ...] | None:
    """Keep what stands before the first loop. None if the text is mostly loops."""
    loops = find_loops(proposal, phones, lexicon)
    if not loops:
        return proposal
    return proposal[: loops[0].start] if loops[0].start >= _MIN_REPEATS else None


def audible_share(proposal: Sequence[ProposedToken], phones: Posteriors, lexicon: Lexicon) -> float:
    """Return the share of the text, or of the speech if that is longer, on which both agree."""
    longer = max(len(proposal), phones.syllable_count, 1)
    return len(_audible_tokens(proposal, phones, lexicon)) / longer


def _audible_tokens(
    proposal: Sequence[ProposedToken], phones: Posteriors, lexicon: Lexicon
) -> set[int]:
    syllables = [
        lexicon.syllables[lexicon.readings_of(each.text)[:1]].tolist() for each in proposal
    ]
    return {
        each.token
        for each in align(phones, [[own or None] for own in syllables])
        if each.token >= 0
        for syllable in syllables[each.token]
        if phones.finals[each.start : each.end, syllable % len(FINALS)].max() >= _AUDIBLE
    }
