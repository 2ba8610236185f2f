"""Tingzhun (听准): offline Mandarin speech recognition with candidates for every character."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tingzhun.core.errors import (
        AudioError,
        BadLineWarning,
        DamagedAudioWarning,
        EditConflictError,
        FormatError,
        ModelError,
        OtherTracksWarning,
        ProposerError,
        TingzhunError,
        WorkspaceError,
    )
    from tingzhun.core.replies import Reply
    from tingzhun.core.terms import Term
    from tingzhun.core.transcript import Candidate, Column, Transcript, Utterance, Word
    from tingzhun.domain.guidance import Guidance
    from tingzhun.language.written_form import written_form
    from tingzhun.question_service import QuestionService
    from tingzhun.recognizer import Recognizer
    from tingzhun.workspace.editing.drafts import Draft
    from tingzhun.workspace.workspace import Workspace

# ONNX Runtime reads this as it starts. Otherwise it stores a device id, and reports to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__all__ = [
    "AudioError",
    "BadLineWarning",
    "Candidate",
    "Column",
    "DamagedAudioWarning",
    "Draft",
    "EditConflictError",
    "FormatError",
    "Guidance",
    "ModelError",
    "OtherTracksWarning",
    "ProposerError",
    "QuestionService",
    "Recognizer",
    "Reply",
    "Term",
    "TingzhunError",
    "Transcript",
    "Utterance",
    "Word",
    "Workspace",
    "WorkspaceError",
    "written_form",
]
# The lightest first.
_MODULES = (
    "core.errors",
    "core.terms",
    "core.replies",
    "core.transcript",
    "language.written_form",
    "domain.guidance",
    "question_service",
    "recognizer",
    "workspace.workspace",
)


def __getattr__(name: str) -> Any:
    """Import a public name on first use, so that `tingzhun --help` does not wait for NumPy."""
    if name not in __all__:
        raise AttributeError(f"module 'tingzhun' has no attribute {name!r}")
    modules = (import_module(f"tingzhun.{each}") for each in _MODULES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
