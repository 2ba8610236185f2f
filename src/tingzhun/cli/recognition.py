"""What the commands that recognise speech share."""

from argparse import Namespace
from typing import Any

from tingzhun.domain.guidance import Guidance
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


def load_guidance(arguments: Namespace) -> Guidance | None:
    if not (arguments.terms or arguments.domain or arguments.grammar):
        return None
    return Guidance.load(
        term_files=arguments.terms,
        domain=arguments.domain,
        grammar=arguments.grammar,
        term_weight=arguments.term_weight,
    )
