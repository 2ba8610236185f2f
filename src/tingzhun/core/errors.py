"""Faults that a user can act on. Each message is one line that names the cause."""


class TingzhunError(Exception):
    """Base class of every error that Tingzhun raises on purpose."""


class AudioError(TingzhunError):
    """A recording is missing, empty or unreadable."""


class FormatError(TingzhunError):
    """A table, list, grammar or lattice file is missing or malformed."""


class ModelError(TingzhunError):
    """A model cannot be found, downloaded or converted."""


class UnreachableError(ModelError):
    """A model's hub gives no answer, as opposed to a refusal."""


class ProposerError(TingzhunError):
    """Another recogniser cannot be reached, or gives no text."""


class OutputError(TingzhunError):
    """A result cannot be written without losing something."""


class WorkspaceError(TingzhunError):
    """A workspace cannot be opened or written, or an edit is not possible."""


class StorageError(WorkspaceError):
    """The disk is full, or the database cannot be read. The same edit may succeed later."""


class NotFoundError(WorkspaceError):
    """The workspace has no such recording, utterance or speaker, or no longer has it."""


class EditConflictError(WorkspaceError):
    """Someone else edited the utterance since it was read."""


class BusyError(TingzhunError):
    """A queue is full. The same request may succeed later."""


class BadLineWarning(UserWarning):
    """A line of a term list or a pack could not be used; the rest was."""


class DamagedAudioWarning(UserWarning):
    """Part of a recording could not be decoded; the rest was kept."""


class OtherTracksWarning(UserWarning):
    """A recording has several audio tracks, of which one was chosen."""
