"""What `transcribe` and `evaluate` share."""

from argparse import Namespace
from typing import Any

from tingzhun.recognizer import Recognizer


def load_recognizer(arguments: Namespace, **options: Any) -> Recognizer:
    return Recognizer(
        mode=arguments.mode,
        whisper=arguments.whisper,
        bert=arguments.bert,
        phone_model=arguments.phone_model,
        threads=arguments.threads,
        **options,
    )
