"""What the commands that recognise speech share."""

from argparse import Namespace
from collections.abc import Callable
from typing import Any

from tingzhun.domain.guidance import Guidance
from tingzhun.formats.transcripts.cues import CueStyle
from tingzhun.recognizer import Recognizer


def load_recognizer(arguments: Namespace, **options: Any) -> Recognizer:
    names = "mode", "whisper", "bert", "phone_model", "threads", "proposer", "weights"
    return Recognizer(**{n: getattr(arguments, n) for n in names if n in arguments}, **options)


def cue_style(arguments: Namespace) -> CueStyle:
    return CueStyle(
        arguments.line_width,
        arguments.least_duration,
        arguments.punctuation,
        arguments.shows_speakers,
    )


def guidance_options(arguments: Namespace) -> dict[str, Any]:
    names = "domain", "grammar", "term_weight", "topic", "accent", "gender"
    return {"term_files": arguments.terms, **{name: getattr(arguments, name) for name in names}}


def load_guidance(arguments: Namespace, recognizer: Callable[[], Recognizer]) -> Guidance:
    """A workspace is read only if a speaker or a workspace is named."""
    guidance = Guidance.load(**guidance_options(arguments))
    if arguments.speaker is None and "workspace" not in arguments:
        return guidance
    from tingzhun.workspace.workspace import Workspace

    with Workspace(getattr(arguments, "workspace", None), recognizer, create=False) as workspace:
        return workspace.guidance(arguments.speaker, guidance)
