"""The costly half of recognition, which is done once: from sound to evidence."""

from collections.abc import Sequence

from tingzhun.acoustic.encoder import Encoder
from tingzhun.acoustic.phone_model import PhoneModel
from tingzhun.acoustic.proposer import WhisperProposer
from tingzhun.core.evidence import Evidence
from tingzhun.core.units import Samples


class Listener:
    def __init__(
        self, encoder: Encoder, phone_model: PhoneModel, proposer: WhisperProposer | None
    ) -> None:
        self._encoder = encoder
        self._phone_model = phone_model
        self._proposer = proposer
        self.fingerprint = f"{encoder.fingerprint} {phone_model.fingerprint} {proposer is not None}"

    def listen(self, segments: Sequence[Samples]) -> dict[int, Evidence]:
        """By index, for the segments that hold speech. Whisper would invent text for the others."""
        hidden, heard = {}, {}
        for index, samples in enumerate(segments):
            encoding = self._encoder.encode(samples)
            hidden[index] = self._phone_model.hidden(encoding.features())
            phones = self._phone_model.posteriors(hidden[index])
            if phones.is_speech:
                heard[index] = encoding, phones
        proposals = (
            self._proposer.propose(list(heard.values())) if self._proposer else [None] * len(heard)
        )
        return {
            index: Evidence(hidden[index], proposal, self.fingerprint)
            for index, proposal in zip(heard, proposals, strict=True)
        }
