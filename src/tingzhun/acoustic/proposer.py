"""Whisper's decoder as a proposer: its text, with what else it considered for each character."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from tingzhun.acoustic.alternatives import Alternatives
from tingzhun.acoustic.beam import Beam
from tingzhun.acoustic.decoder import Decoder, Decoding
from tingzhun.acoustic.encoder import Encoding
from tingzhun.acoustic.guide import Guide
from tingzhun.acoustic.posteriors import Posteriors
from tingzhun.core.evidence import Proposed
from tingzhun.core.units import FRAME_SECONDS, Samples
from tingzhun.language.lexicon import Lexicon
from tingzhun.runtime.checkpoint import Checkpoint

_BATCH_STATES = 2400  # each takes 74 kB while its batch is decoded


class Sound(NamedTuple):
    samples: Samples
    encoding: Encoding
    phones: Posteriors


@runtime_checkable
class Proposer(Protocol):
    name: str
    is_plain: bool  # it gives no probabilities, and is taken to be a strong one

    def propose(self, sounds: Sequence[Sound]) -> list[tuple[Proposed, ...]]: ...


class WhisperProposer:
    name, is_plain = "", False

    def __init__(self, whisper: Checkpoint, lexicon: Lexicon, threads: int = 0) -> None:
        self._decoder = Decoder(whisper, threads)
        self._lexicon = lexicon
        self._alternatives = Alternatives(self._decoder.vocabulary, lexicon)

    def propose(self, sounds: Sequence[Sound]) -> list[tuple[Proposed, ...]]:
        proposals = {}
        for batch in _batches([len(each.encoding.bias) for each in sounds]):
            beams = self._search([sounds[index] for index in batch])
            for index, beam in zip(batch, beams, strict=True):
                proposals[index] = self._alternatives.proposal(beam, sounds[index].phones)
        return [proposals[index] for index in range(len(sounds))]

    def _search(self, sounds: Sequence[Sound]) -> list[Beam]:
        decoding = Decoding(self._decoder, [each.encoding for each in sounds])
        beams = [
            Beam(
                root,
                self._decoder.vocabulary,
                Guide(phones, self._lexicon),
                len(phones) * FRAME_SECONDS,
            )
            for root, (_, _, phones) in zip(decoding.start(), sounds, strict=True)
        ]
        while any(fresh := [beam.advance() for beam in beams]):
            decoding.feed(fresh)
        return beams


def _batches(lengths: list[int]) -> Iterator[list[int]]:
    """Utterances of about one length, which waste little padding and finish together."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > _BATCH_STATES:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
