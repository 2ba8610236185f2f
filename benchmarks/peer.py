"""faster-whisper on the same weights as ours, as its users would run it."""

import hashlib
import shutil
from functools import cached_property
from pathlib import Path

import faster_whisper

from tingzhun.audio.decoding import decode_whole
from tingzhun.core.options import WHISPERS

SIMPLIFIED_PROMPT = "以下是普通话的句子。"


def convert(cache: Path, size: str) -> Path:
    """Return the folder of the CTranslate2 model, converting it on first use."""
    folder = cache / f"whisper-{size}-ct2"
    if not folder.exists():
        from ctranslate2.converters import TransformersConverter

        files = ["tokenizer.json", "preprocessor_config.json"]
        converter = TransformersConverter(WHISPERS[size], copy_files=files)
        partial = converter.convert(f"{folder}.partial", quantization="int8", force=True)
        shutil.move(partial, folder)
    return folder


class Peer:
    def __init__(self, cache: Path, size: str, threads: int) -> None:
        self._cache, self._size, self._threads = cache, size, threads

    @cached_property
    def model(self) -> faster_whisper.WhisperModel:
        folder = str(convert(self._cache, self._size))
        return faster_whisper.WhisperModel(
            folder, device="cpu", compute_type="int8", cpu_threads=self._threads
        )

    def transcribe(
        self, path: Path, *, long: bool = False, is_batched: bool = False, hotwords: str = ""
    ) -> str:
        """Batched, it is also greedy, which is its fastest."""
        model = faster_whisper.BatchedInferencePipeline(self.model) if is_batched else self.model
        segments, _ = model.transcribe(
            decode_whole(path).mean(axis=1),  # its own decoder fails with PyAV 19
            language="zh",
            initial_prompt=SIMPLIFIED_PROMPT,
            beam_size=1 if is_batched else 5,
            vad_filter=long,
            hotwords=hotwords or None,
        )
        return "".join(segment.text for segment in segments)

    def cached_transcript(self, path: Path, hotwords: str = "") -> str:
        """The peer needs an hour for the test sets, so its text is kept by audio content."""
        digest = hashlib.sha256(path.read_bytes() + hotwords.encode()).hexdigest()
        folder = self._cache / f"transcripts-{self._size}-{faster_whisper.__version__}"
        entry = folder / f"{digest}.txt"
        if not entry.exists():
            text = self.transcribe(path, hotwords=hotwords)
            folder.mkdir(parents=True, exist_ok=True)
            entry.write_text(text, encoding="utf-8")
        return entry.read_text(encoding="utf-8")
