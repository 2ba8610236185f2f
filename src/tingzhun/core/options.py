"""The choices that users make, and their defaults. Kept free of imports, for a quick `--help`."""

from typing import Literal, get_args

Mode = Literal["accurate", "fast"]
Script = Literal["simplified", "traditional"]
Channels = Literal["mix", "split"]

WHISPER = "openai/whisper-small"
BERT = "google-bert/bert-base-chinese"
LINE_WIDTH = 18


def check_choice(name: str, value: str, choices: object) -> None:
    if value not in get_args(choices):
        raise ValueError(f"{name} must be {' or '.join(get_args(choices))}, not {value!r}")
