"""Tingzhun (听准): offline Mandarin speech recognition with candidates for every character."""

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
        ProposerError,
        TingzhunError,
        WorkspaceError,
    )
    from tingzhun.core.terms import Term
    from tingzhun.core.transcript import Candidate, Column, Transcript, Utterance, Word
    from tingzhun.domain.guidance import Guidance
    from tingzhun.recognizer import Recognizer
    from tingzhun.workspace.drafts import Draft
    from tingzhun.workspace.workspace import Workspace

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
    "ProposerError",
    "Recognizer",
    "Term",
    "TingzhunError",
    "Transcript",
    "Utterance",
    "Word",
    "Workspace",
    "WorkspaceError",
]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `tingzhun --help` does not wait for NumPy and Numba."""
    if name in __all__:
        for module in (
            "core.errors",
            "core.transcript",
            "core.terms",
            "domain.guidance",
            "recognizer",
            "workspace.workspace",
        ):
            if found := getattr(import_module(f"tingzhun.{module}"), name, None):
                return found
    raise AttributeError(f"module 'tingzhun' has no attribute {name!r}")
