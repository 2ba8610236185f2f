"""The choices that users make, and their defaults. Kept free of imports, for a quick `--help`."""

from typing import Literal, get_args

from tingzhun.core.messages import Message

Mode = Literal["accurate", "fast"]
ChineseScript = Literal["simplified", "traditional"]
Numbers = Literal["digits", "spoken"]
Style = Literal["verbatim", "clean"]
SpeakerCount = Literal["auto"] | int | None
Channels = Literal["mix", "split"]
AudioEncoding = Literal["pcm16", "mulaw", "alaw"]
Punctuation = Literal["keep", "trim", "none"]
TextFormat = Literal["txt", "json", "srt", "vtt", "ass", "lrc", "md"]
FileFormat = Literal[TextFormat, "docx"]
OutputFormat = Literal[FileFormat, "mkv", "mp4"]
ExportFormat = Literal[OutputFormat, "manifest"]


WHISPERS = {"turbo": "openai/whisper-large-v3-turbo", "small": "openai/whisper-small"}
BERT = "google-bert/bert-base-chinese"
LINE_WIDTH = 18
MAX_RECORDING_SECONDS = 24 * 3600  # seconds
MAX_SPEAKERS = 20
MAX_HITS = 100  # of a search, unless more are asked for
SEGMENT_SECONDS = 0.1  # of live audio, in the buffer pool


def check_speaker_count(speakers: SpeakerCount, channels: Channels) -> int | None:
    """Check the option, and return the number of speakers, or None for "auto"."""
    if channels == "split":
        raise ValueError(Message("channels_and_speakers"))
    if speakers != "auto" and speakers not in range(1, MAX_SPEAKERS + 1):
        raise ValueError(Message("bad_speaker_count", maximum=MAX_SPEAKERS, speakers=speakers))
    return speakers if isinstance(speakers, int) else None


def check_choice(name: str, value: str, choices: object) -> None:
    if value not in get_args(choices):
        raise ValueError(
            Message("bad_choice", name=name, names=" or ".join(get_args(choices)), value=value)
        )
