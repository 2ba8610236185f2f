"""What each of the operator's operations makes of a draft, and what it refuses."""

import unicodedata
from dataclasses import replace

from tingzhun.core.errors import WorkspaceError
from tingzhun.core.messages import Message
from tingzhun.core.transcript import CueEdit
from tingzhun.workspace.editing.cells import Cells, units
from tingzhun.workspace.editing.drafts import MAX_TEXT_LENGTH, Draft
from tingzhun.workspace.editing.merging import spaced


def check_typed(text: str) -> None:
    if any(unicodedata.category(each) in ("Cc", "Cs") and not each.isspace() for each in text):
        raise WorkspaceError(Message("not_text"))


def check_length(length: int) -> None:
    if length > MAX_TEXT_LENGTH:
        raise WorkspaceError(Message("utterance_too_long", maximum=MAX_TEXT_LENGTH))


def split(draft: Draft, place: int) -> tuple[Draft, Draft]:
    """Split it in two. Punctuation at `place` stays with the first half."""
    written_to = offset = 0
    for index, cell in enumerate(draft.cells):
        if cell.written and 0 < written_to <= place <= offset:
            return draft.halves(index)
        offset += len(cell.text)
        if cell.written:
            written_to = offset - len(cell.mark)
    raise WorkspaceError(Message("split_in_word", position=place, text=draft.text))


def merged(first: Draft, second: Draft) -> Draft:
    """Join two drafts. The speaker is kept only if both have the same."""
    check_length(len(first.text + second.text))
    is_confirmed = first.is_confirmed and second.is_confirmed
    one, other = (_guarded(each, is_confirmed) for each in (first, second))
    # The space that Latin words need at the seam belongs to the first.
    seam = units(one)[-1].start if first.text else 0
    stop = units(other)[0].stop if second.text else 0
    cells = one[:seam] + spaced(one[seam:] + other[:stop]) + other[stop:]
    speaker = first.speaker if first.speaker == second.speaker else None
    if (first.cue_edits or second.cue_edits) and second.text:  # its cues stay apart until joined
        edge = CueEdit(other[units(other)[0].start].column.moment, "break")
        second = replace(second, cue_edits=(edge, *second.cue_edits))
    return replace(first.joined(second, cells), speaker=speaker, is_confirmed=is_confirmed)


def _guarded(draft: Draft, stays_confirmed: bool) -> Cells:
    """Fix a confirmed draft's cells, so that they stay when it joins an unconfirmed one."""
    if stays_confirmed or not draft.is_confirmed:
        return draft.cells
    return tuple(cell if cell.is_fixed else replace(cell, state="typed") for cell in draft.cells)
