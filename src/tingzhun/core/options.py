"""The choices that users make, and their defaults. Kept free of imports, for a quick `--help`."""

from typing import Literal, get_args

Mode = Literal["accurate", "fast"]
Script = Literal["simplified", "traditional"]
Speakers = Literal["auto"] | int | None
Channels = Literal["mix", "split"]
Encoding = Literal["pcm16", "mulaw", "alaw"]
Punctuation = Literal["keep", "trim", "none"]
TextFormat = Literal["txt", "json", "srt", "vtt"]
ExportFormat = Literal[TextFormat, "docx", "manifest"]

WHISPER = "openai/whisper-small"
BERT = "google-bert/bert-base-chinese"
LINE_WIDTH = 18
EXPORT_SUFFIXES: dict[str, ExportFormat] = {f".{each}": each for each in get_args(TextFormat)}
EXPORT_SUFFIXES |= {".docx": "docx", ".zip": "manifest"}
LONGEST_RECORDING = 24 * 3600  # seconds
MOST_SPEAKERS = 20
SEGMENT_SECONDS = 0.1  # of live sound, in the buffer pool


def speaker_count(speakers: Speakers, channels: Channels) -> int | None:
    """None for "auto"."""
    if channels == "split":
        raise ValueError("speakers are told apart by channel or by voice, not by both")
    if speakers != "auto" and speakers not in range(1, MOST_SPEAKERS + 1):
        raise ValueError(f"speakers must be auto, or from 1 to {MOST_SPEAKERS}, not {speakers!r}")
    return speakers if isinstance(speakers, int) else None


def check_choice(name: str, value: str, choices: object) -> None:
    if value not in get_args(choices):
        raise ValueError(f"{name} must be {' or '.join(get_args(choices))}, not {value!r}")
