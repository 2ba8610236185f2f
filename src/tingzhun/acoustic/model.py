"""The acoustic model: the costly half of recognition, from audio to evidence."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import cast

from tingzhun.acoustic.examples import Example, led_by
from tingzhun.acoustic.external.proposers import ProposerChoice, open_proposer
from tingzhun.acoustic.heads import fits_encoder, shipped_head, trained_on
from tingzhun.acoustic.phone_model import PhoneModel
from tingzhun.acoustic.proposer import (
    EncodedAudio,
    Proposer,
    audible_share,
    find_loops,
    without_loops,
)
from tingzhun.acoustic.speaker_model import SpeakerModel, SpeakerTrack
from tingzhun.acoustic.whisper.encoder import Encoder, Features, open_whisper
from tingzhun.acoustic.whisper.proposer import WhisperProposer
from tingzhun.audio.endpoints import Segment
from tingzhun.core.errors import ModelError
from tingzhun.core.evidence import Evidence, TimedEvidence
from tingzhun.core.messages import Message
from tingzhun.core.options import Mode
from tingzhun.core.units import SAMPLES_PER_FRAME
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.tokens import is_english

_MIN_AGREEMENT = 0.6  # of a second text with the phone model, as a share of the first one's


@dataclass(frozen=True)
class AcousticModel:
    encoder: Encoder
    phone_model: PhoneModel
    speaker_model: SpeakerModel | None  # None if no shipped one fits the encoder
    proposer: Proposer | None
    lexicon: Lexicon

    @staticmethod
    def load(
        mode: Mode,
        whisper: str | Path | None,
        phone_model: Path | None,
        proposer: ProposerChoice | None,
        lexicon: Lexicon,
        threads: int = 0,
    ) -> "AcousticModel":
        """Load them. Whisper defaults to the phone model's, the environment's or the mode's."""
        if whisper is None and phone_model is not None:
            whisper = trained_on(phone_model)
        usual = os.environ.get("TINGZHUN_WHISPER") or ("small" if mode == "fast" else "turbo")
        checkpoint = open_whisper(whisper or usual)
        chosen = None if proposer is None else open_proposer(proposer, threads)
        encoder = Encoder(checkpoint, threads)
        phones = PhoneModel(choose_phone_model(encoder, phone_model), threads)
        track = shipped_head("speaker_model", encoder)
        if chosen is None and mode == "accurate":
            chosen = WhisperProposer(checkpoint, lexicon, threads)
        return AcousticModel(
            encoder, phones, SpeakerModel(track, threads) if track else None, chosen, lexicon
        )

    @property
    def proposer_name(self) -> str:
        """The name of the proposer, or "" for none and for the encoder's own decoder."""
        return self.proposer.name if self.proposer else ""

    @property
    def speaker_fingerprint(self) -> str:
        return f"{self.encoder.fingerprint} {self.speaker_model and self.speaker_model.fingerprint}"

    @property
    def fingerprint(self) -> str:
        """A name for the evidence that these models give, whichever recogniser proposes."""
        proposes = self.proposer is not None
        return f"{self.speaker_fingerprint} {self.phone_model.fingerprint} {proposes}"

    @property
    def takes_examples(self) -> bool:
        """Whether the proposer is the encoder's own decoder."""
        return isinstance(self.proposer, WhisperProposer) and not self.proposer.name

    def check_tells_speakers(self) -> None:
        if self.speaker_model is None:
            raise ModelError(Message("no_speaker_model", name=self.encoder.name))

    def listen(
        self,
        segments: Sequence[Segment],
        *,
        proposes: bool = True,
        is_speech: bool = False,
        keeps_audio: bool = False,
    ) -> list[TimedEvidence]:
        """Return evidence for the segments that hold speech, as Whisper invents text for others.

        With `is_speech`, a person has said that they all do.
        """
        spoken, audios = [], []
        for segment, features, track in (part for each in segments for part in self._encode(each)):
            hidden = self.phone_model.hidden(features.late)
            phones = self.phone_model.posteriors(hidden)
            if is_speech or phones.is_speech:
                spoken.append((segment, hidden, track))
                audios.append(EncodedAudio(segment.samples, features.encoding, phones))
        proposer = self.proposer if proposes else None
        proposals = proposer.propose(audios) if proposer else [None] * len(audios)
        is_text_only = proposer is not None and proposer.is_text_only
        heard = []
        for (segment, hidden, track), audio, text in zip(spoken, audios, proposals, strict=True):
            proposal = text and without_loops(text, audio.phones, self.lexicon)
            if text and proposal is None and not is_speech:
                continue  # a gap, which the workbench shows
            evidence = Evidence(
                hidden, proposal, self.fingerprint, track.embeddings, is_text_only, track.overlaps
            )
            samples = segment.samples if keeps_audio else None
            heard.append(TimedEvidence(segment.start, segment.speaker, evidence, samples))
        return heard

    def listen_again(self, heard: TimedEvidence, examples: Sequence[Example]) -> TimedEvidence:
        """Propose a text for evidence that has its audio, after the examples of its speaker.

        It stays as it is where that cannot be done, or where the decoder recites or loses its way.
        """
        old, lexicon = heard.evidence.proposal, self.lexicon
        if not (examples and old and self.takes_examples) or heard.samples is None:
            return heard
        if heard.evidence.is_text_only or is_english([each.text for each in old]):
            return heard
        opening, samples = led_by(examples, heard.samples)
        phones = self.phone_model.posteriors(heard.evidence.hidden)
        audio = EncodedAudio(samples, self.encoder.encode(samples).encoding, phones)
        new = cast(WhisperProposer, self.proposer).propose_after(opening, audio)
        before, after = (audible_share(each, phones, lexicon) for each in (old, new))
        if not new or after < _MIN_AGREEMENT * before or find_loops(new, phones, lexicon):
            return heard
        first_text = heard.evidence.first_text or heard.evidence.proposed_text
        return replace(heard, evidence=replace(heard.evidence, proposal=new, first_text=first_text))

    def _encode(self, segment: Segment) -> Iterator[tuple[Segment, Features, SpeakerTrack]]:
        """Encode it in parts where one voice cuts in on another, or the decoder would fuse them."""
        features, model = self.encoder.encode(segment.samples), self.speaker_model
        track = model.track(features.early) if model else SpeakerTrack.unknown(features.early)
        if not (cuts := track.interruptions()):
            yield segment, features, track
            return
        for start, stop in pairwise([0, *cuts, len(features.early)]):
            part = segment.between(start * SAMPLES_PER_FRAME, stop * SAMPLES_PER_FRAME)
            yield part, self.encoder.encode(part.samples), track.between(start, stop)


def choose_phone_model(encoder: Encoder, named: Path | None) -> Path:
    if named and not fits_encoder(named, encoder):
        raise ModelError(
            Message(
                "phone_model_misfit", place=named, trained_on=trained_on(named), name=encoder.name
            )
        )
    if folder := named or shipped_head("phone_model", encoder):
        return folder
    raise ModelError(Message("no_phone_model", name=encoder.name))
