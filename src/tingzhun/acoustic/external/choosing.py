"""From what a user names to a proposer."""

import os
from collections.abc import Callable
from pathlib import Path

from tingzhun.acoustic.external.plain import PlainProposer
from tingzhun.acoustic.proposer import Proposer
from tingzhun.acoustic.whisper.encoder import Encoder
from tingzhun.acoustic.whisper.proposer import WhisperProposer
from tingzhun.core.errors import ModelError
from tingzhun.core.options import WHISPERS
from tingzhun.core.units import Samples
from tingzhun.language.lexicon import Lexicon
from tingzhun.runtime.checkpoint import Checkpoint

ProposerChoice = str | os.PathLike[str] | Callable[[Samples], str] | Proposer

_SHORT_NAMES = WHISPERS | {
    "sensevoice": "csukuangfj/sherpa-onnx-sense-voice-zh-en-ja-ko-yue-2024-07-17",
    "paraformer": "csukuangfj/sherpa-onnx-paraformer-zh-2024-03-09",
}


def open_proposer(choice: ProposerChoice, threads: int = 0) -> Proposer:
    if isinstance(choice, Proposer):
        return choice
    if callable(choice):
        return PlainProposer("function", choice)
    name = os.fspath(choice)
    if name.lower().startswith(("http://", "https://")):
        from tingzhun.acoustic.external.endpoint import Endpoint

        endpoint = Endpoint(name)
        return PlainProposer(endpoint.name, endpoint.transcribe, at_once=4)
    folder = Path(name)
    checkpoint = Checkpoint(folder if folder.is_dir() else _SHORT_NAMES.get(name.lower(), name))
    label = folder.resolve().name if folder.is_dir() else name
    if folder.is_dir() and not any((folder / n).exists() for n in ("tokens.txt", "config.json")):
        raise ModelError(
            f"{name}: neither a Whisper checkpoint (config.json) nor a SenseVoice or Paraformer "
            "export for sherpa-onnx (tokens.txt and model.int8.onnx)"
        )
    is_whisper = (
        not (folder / "tokens.txt").exists()
        if folder.is_dir()
        else "whisper" in checkpoint.name.lower()
    )
    if is_whisper:
        encoder = Encoder(checkpoint, threads)
        return WhisperProposer(checkpoint, Lexicon(), threads, label, encoder)
    from tingzhun.acoustic.external.sherpa import open_sherpa

    return PlainProposer(label, open_sherpa(checkpoint, threads))
