"""Whisper's decoder as a proposer: its text, with what else it considered for each character."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tingzhun.acoustic.proposer import EncodedAudio, audible_share, find_loops
from tingzhun.acoustic.whisper.alternatives import Alternatives
from tingzhun.acoustic.whisper.beam_search import Beam, PhoneConstraint
from tingzhun.acoustic.whisper.decoder import Decoder, Decoding
from tingzhun.acoustic.whisper.encoder import Encoder
from tingzhun.core.evidence import ProposedToken
from tingzhun.core.units import FRAME_SECONDS
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.tokens import is_english
from tingzhun.runtime.checkpoint import Checkpoint

_BATCH_STATES = 2400  # each takes up to 74 kB while its batch is decoded
_MIN_AUDIBLE_SHARE = 0.5  # of a text, below which the speech may be English
_MIN_ENGLISH_SCORE = -0.4  # a token; a translation of Mandarin is far less sure


class _Hypothesis(NamedTuple):
    tokens: tuple[ProposedToken, ...]
    score: float  # the mean log probability of the decoder's tokens


class WhisperProposer:
    is_text_only = False

    def __init__(
        self,
        whisper: Checkpoint,
        lexicon: Lexicon,
        threads: int = 0,
        name: str = "",
        encoder: Encoder | None = None,
    ) -> None:
        """Load the decoder. A second Whisper also has a `name`, and an `encoder` of its own."""
        self.name, self._encoder, self._lexicon = name, encoder, lexicon
        self._decoder = Decoder(whisper, threads)
        self._alternatives = Alternatives(self._decoder.vocabulary, lexicon)

    def propose(self, audios: Sequence[EncodedAudio]) -> list[tuple[ProposedToken, ...]]:
        if encoder := self._encoder:
            audios = [s._replace(encoding=encoder.encode(s.samples).encoding) for s in audios]
        vocabulary = self._decoder.vocabulary
        texts: dict[int, _Hypothesis] = {}
        for batch in _batches([len(each.encoding.bias) for each in audios]):
            own = [audios[index] for index in batch]
            found = self._decode(own, vocabulary.prompt + vocabulary.mandarin)
            texts.update(zip(batch, found, strict=True))
        return [self._mended(texts[index], audio).tokens for index, audio in enumerate(audios)]

    def propose_after(self, opening: str, audio: EncodedAudio) -> tuple[ProposedToken, ...]:
        """Return the rest of the text, where the encoding starts with speech that says this."""
        vocabulary = self._decoder.vocabulary
        given = vocabulary.prompt + vocabulary.mandarin + vocabulary.encode(opening)
        return self._decode([audio], given)[0].tokens

    def _mended(self, text: _Hypothesis, audio: EncodedAudio) -> _Hypothesis:
        """Decode again: a loop without the prompt, and a text that was not heard as English.

        Whisper cannot be asked for the language, since the padding is a Mandarin sentence's.
        """
        vocabulary = self._decoder.vocabulary
        if find_loops(text.tokens, audio.phones, self._lexicon):
            [text] = self._decode([audio], vocabulary.mandarin)
        if audible_share(text.tokens, audio.phones, self._lexicon) >= _MIN_AUDIBLE_SHARE:
            return text
        [english] = self._decode([audio], vocabulary.english)
        is_sure = english.score > max(text.score, _MIN_ENGLISH_SCORE)
        return english if is_sure and is_english([each.text for each in english.tokens]) else text

    def _decode(self, audios: Sequence[EncodedAudio], opening: list[int]) -> list[_Hypothesis]:
        vocabulary = self._decoder.vocabulary
        decoding = Decoding(self._decoder, [each.encoding for each in audios])
        beams = []
        for root, (_, _, phones) in zip(decoding.start(opening), audios, strict=True):
            constraint = PhoneConstraint(
                phones, self._lexicon, is_english=opening == vocabulary.english
            )
            beams.append(Beam(root, vocabulary, constraint, len(phones) * FRAME_SECONDS))
        while any(fresh := [beam.advance() for beam in beams]):
            decoding.feed(fresh)
        return [
            _Hypothesis(
                self._alternatives.proposal(beam, audio.phones),
                beam.best.score / max(len(beam.best.visible) - len(opening), 1),
            )
            for beam, audio in zip(beams, audios, strict=True)
        ]


def _batches(lengths: list[int]) -> Iterator[list[int]]:
    """Group utterances of about one length, which waste little padding and finish together."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > _BATCH_STATES:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
