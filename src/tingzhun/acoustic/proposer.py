"""Whisper's decoder as a proposer: its text, with what else it considered for each character."""

from collections.abc import Iterator, Sequence

from tingzhun.acoustic.alternatives import Alternatives
from tingzhun.acoustic.beam import Beam
from tingzhun.acoustic.decoder import Decoder, Decoding
from tingzhun.acoustic.encoder import Encoding
from tingzhun.acoustic.guide import Guide
from tingzhun.acoustic.posteriors import Posteriors
from tingzhun.core.evidence import Proposed
from tingzhun.core.units import FRAME_SECONDS
from tingzhun.language.lexicon import Lexicon
from tingzhun.runtime.checkpoint import Checkpoint

_BATCH_STATES = 2400  # each takes 74 kB while its batch is decoded


class WhisperProposer:
    def __init__(self, whisper: Checkpoint, lexicon: Lexicon, threads: int = 0) -> None:
        self._decoder = Decoder(whisper, threads)
        self._lexicon = lexicon
        self._alternatives = Alternatives(self._decoder.vocabulary, lexicon)

    def propose(self, heard: Sequence[tuple[Encoding, Posteriors]]) -> list[tuple[Proposed, ...]]:
        proposals = {}
        for batch in _batches([len(encoding.bias) for encoding, _ in heard]):
            beams = self._search([heard[index] for index in batch])
            for index, beam in zip(batch, beams, strict=True):
                proposals[index] = self._alternatives.proposal(beam, heard[index][1])
        return [proposals[index] for index in range(len(heard))]

    def _search(self, heard: Sequence[tuple[Encoding, Posteriors]]) -> list[Beam]:
        decoding = Decoding(self._decoder, [encoding for encoding, _ in heard])
        beams = [
            Beam(
                root,
                self._decoder.vocabulary,
                Guide(phones, self._lexicon),
                len(phones) * FRAME_SECONDS,
            )
            for root, (_, phones) in zip(decoding.start(), heard, strict=True)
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
