"""Another Whisper checkpoint, which has to encode the sound for itself."""

from collections.abc import Sequence

from tingzhun.acoustic.encoder import Encoder
from tingzhun.acoustic.proposer import Sound, WhisperProposer
from tingzhun.core.errors import ModelError
from tingzhun.core.evidence import Proposed
from tingzhun.language.lexicon import Lexicon
from tingzhun.runtime.checkpoint import Checkpoint

_SMALL_WIDTH = 768


class OtherWhisper:
    def __init__(self, name: str, checkpoint: Checkpoint, lexicon: Lexicon, threads: int) -> None:
        config = checkpoint.json("config.json")
        if config.get("model_type") != "whisper":
            raise ModelError(f"{checkpoint.name}: not a Whisper checkpoint in Transformers' form")
        self.name = name
        # The weights for Whisper-small's probabilities would trust a larger model too little.
        self.is_plain: bool = config["d_model"] > _SMALL_WIDTH
        self._encoder = Encoder(checkpoint, threads, config["num_mel_bins"])
        self._proposer = WhisperProposer(checkpoint, lexicon, threads)

    def propose(self, sounds: Sequence[Sound]) -> list[tuple[Proposed, ...]]:
        own = [each._replace(encoding=self._encoder.encode(each.samples)) for each in sounds]
        return [
            tuple(Proposed(each.text, mark=each.mark) for each in tokens)
            if self.is_plain
            else tokens
            for tokens in self._proposer.propose(own)
        ]
