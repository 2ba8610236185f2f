"""Opening the proposer that a user names, and wrapping any that gives only text."""

import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tingzhun.acoustic.proposer import EncodedAudio, Proposer
from tingzhun.acoustic.whisper.encoder import Encoder
from tingzhun.acoustic.whisper.proposer import WhisperProposer
from tingzhun.core.errors import ModelError, ProposerError
from tingzhun.core.evidence import ProposedToken
from tingzhun.core.messages import Message
from tingzhun.core.options import WHISPERS
from tingzhun.core.units import SAMPLE_RATE, Samples
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.tokens import split_marked, to_script
from tingzhun.runtime.checkpoint import Checkpoint

ProposerChoice = str | os.PathLike[str] | Callable[[Samples], str] | Proposer

_SHORT_NAMES = WHISPERS | {
    "sensevoice": "csukuangfj/sherpa-onnx-sense-voice-zh-en-ja-ko-yue-2024-07-17",
    "paraformer": "csukuangfj/sherpa-onnx-paraformer-zh-2024-03-09",
}

_MAX_TOKENS_A_SECOND = 15
# Qwen3-ASR's, SenseVoice's, and any model's signs for an unknown word, a blank or an edge.
_TAGS = re.compile(r"^language \w+<asr_text>|<\|[^|<>]*\|>|(?i:</?(unk|blank|blk|s)>|\[unk\])")
# Some recognisers put a space between any two words, and that marks no pause.
_SPACE_IN_CHINESE = re.compile(r"(?<=[^\x00-\x7f]) +(?=[^\x00-\x7f])")


def open_proposer(choice: ProposerChoice, threads: int = 0) -> Proposer:
    if isinstance(choice, Proposer):
        return choice
    if callable(choice):
        return TextOnlyProposer("function", choice)
    name = os.fspath(choice)
    if name.lower().startswith(("http://", "https://")):
        from tingzhun.acoustic.external.endpoint import Endpoint

        endpoint = Endpoint(name)
        return TextOnlyProposer(endpoint.name, endpoint.transcribe, at_once=4)
    folder = Path(name)
    checkpoint = Checkpoint(folder if folder.is_dir() else _SHORT_NAMES.get(name.lower(), name))
    label = folder.resolve().name if folder.is_dir() else name
    if folder.is_dir() and not any((folder / n).exists() for n in ("tokens.txt", "config.json")):
        raise ModelError(Message("unknown_proposer_kind", place=name))
    is_whisper = (
        not (folder / "tokens.txt").exists()
        if folder.is_dir()
        else "whisper" in checkpoint.name.lower()
    )
    if is_whisper:
        encoder = Encoder(checkpoint, threads)
        return WhisperProposer(checkpoint, Lexicon(), threads, label, encoder)
    from tingzhun.acoustic.external.sherpa import open_sherpa

    return TextOnlyProposer(label, open_sherpa(checkpoint, threads))


class TextOnlyProposer:
    is_text_only = True

    def __init__(self, name: str, transcribe: Callable[[Samples], str], at_once: int = 1) -> None:
        self.name, self._transcribe, self._at_once = name, transcribe, at_once

    def propose(self, audios: Sequence[EncodedAudio]) -> list[tuple[ProposedToken, ...]]:
        if self._at_once == 1:
            return list(map(self._proposal, audios))
        with ThreadPoolExecutor(self._at_once) as pool:
            return list(pool.map(self._proposal, audios))

    def _proposal(self, audio: EncodedAudio) -> tuple[ProposedToken, ...]:
        text = self._transcribe(audio.samples)
        if not isinstance(text, str):
            raise ProposerError(Message("proposer_not_text", name=type(text).__name__))
        maximum = round(10 + _MAX_TOKENS_A_SECOND * len(audio.samples) / SAMPLE_RATE)
        return text_proposal(_TAGS.sub("", text))[:maximum]  # one that loops is cut short


def text_proposal(text: str) -> tuple[ProposedToken, ...]:
    tokens = split_marked(to_script(_SPACE_IN_CHINESE.sub("", text), "simplified"))
    return tuple(ProposedToken(token, mark=mark) for token, mark in tokens)
