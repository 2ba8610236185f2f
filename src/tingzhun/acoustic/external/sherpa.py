"""SenseVoice and Paraformer, as exported for the sherpa-onnx library."""

import os
from collections.abc import Callable
from pathlib import Path

from tingzhun.core.errors import ModelError
from tingzhun.core.messages import Message
from tingzhun.core.units import SAMPLE_RATE, Samples
from tingzhun.runtime.checkpoint import Checkpoint

# The library ends the whole process if a model lacks one of these.
_OF_BOTH = {"vocab_size", "lfr_window_size", "lfr_window_shift", "neg_mean", "inv_stddev"}
_OF_SENSE_VOICE = {"normalize_samples", "with_itn", "without_itn"} | {
    f"lang_{each}" for each in ("auto", "zh", "en", "ja", "ko", "yue")
}


def open_sherpa(checkpoint: Checkpoint, threads: int) -> Callable[[Samples], str]:
    try:
        import sherpa_onnx
    except ImportError as error:
        raise ModelError(Message("needs_sherpa")) from error
    tokens, folder = checkpoint.file("tokens.txt"), Path(checkpoint.name)
    is_full = (folder / "model.onnx").is_file() and not (folder / "model.int8.onnx").is_file()
    model = checkpoint.file("model.onnx" if is_full else "model.int8.onnx")
    shared = {"tokens": str(tokens), "num_threads": threads or min(os.cpu_count() or 1, 4)}
    offline = sherpa_onnx.OfflineRecognizer
    if _is_sense_voice(model, tokens):
        recognizer = offline.from_sense_voice(str(model), language="zh", use_itn=True, **shared)
    else:
        recognizer = offline.from_paraformer(str(model), **shared)

    def transcribe(samples: Samples) -> str:
        stream = recognizer.create_stream()
        stream.accept_waveform(SAMPLE_RATE, samples)
        recognizer.decode_stream(stream)
        return str(stream.result.text)

    return transcribe


def _is_sense_voice(model: Path, tokens: Path) -> bool:
    """Return True for SenseVoice and False for Paraformer, and refuse any other model."""
    import onnx

    try:
        graph = onnx.load(model, load_external_data=False)
    except Exception as error:  # onnx passes on protobuf's own errors
        raise ModelError(Message("not_onnx", place=model)) from error
    stated = {each.key: each.value for each in graph.metadata_props}
    is_sense_voice = len(graph.graph.input) == 4
    needed = _OF_BOTH | _OF_SENSE_VOICE if is_sense_voice else _OF_BOTH
    if missing := sorted(needed - stated.keys()):
        raise ModelError(Message("not_sherpa_model", place=model, key=missing[0]))
    if len(tokens.read_bytes().splitlines()) < int(stated["vocab_size"]):
        raise ModelError(Message("too_few_tokens", place=tokens, count=stated["vocab_size"]))
    return is_sense_voice
