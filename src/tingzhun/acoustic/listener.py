"""The costly half of recognition, which is done once: from sound to evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

from tingzhun.acoustic.encoder import Encoder
from tingzhun.acoustic.phone_model import PhoneModel
from tingzhun.acoustic.proposer import Proposer, Sound
from tingzhun.acoustic.speaker_model import SpeakerModel
from tingzhun.core.evidence import Evidence
from tingzhun.core.units import Samples


@dataclass(frozen=True)
class Listener:
    encoder: Encoder
    phone_model: PhoneModel
    speaker_model: SpeakerModel
    proposer: Proposer | None

    @property
    def speaker_fingerprint(self) -> str:
        return f"{self.encoder.fingerprint} {self.speaker_model.fingerprint}"

    @property
    def fingerprint(self) -> str:
        """The same whichever recogniser proposes."""
        proposes = self.proposer is not None
        return f"{self.speaker_fingerprint} {self.phone_model.fingerprint} {proposes}"

    def listen(
        self, segments: Sequence[Samples], *, proposes: bool = True, is_speech: bool = False
    ) -> dict[int, Evidence]:
        """By index, for the segments that hold speech. Whisper would invent text for the others.

        With `is_speech`, a person has said that they all do.
        """
        frames, sounds = {}, {}
        for index, samples in enumerate(segments):
            early = self.encoder.begin(samples)
            encoding = self.encoder.finish(early)
            hidden = self.phone_model.hidden(encoding.features())
            phones = self.phone_model.posteriors(hidden)
            if is_speech or phones.is_speech:
                frames[index] = hidden, self.speaker_model.prints(early)
                sounds[index] = Sound(samples, encoding, phones)
        proposer = self.proposer if proposes else None
        proposals = proposer.propose(list(sounds.values())) if proposer else [None] * len(sounds)
        is_plain = proposer is not None and proposer.is_plain
        return {
            index: Evidence(hidden, proposal, self.fingerprint, prints, is_plain)
            for (index, (hidden, prints)), proposal in zip(frames.items(), proposals, strict=True)
        }
