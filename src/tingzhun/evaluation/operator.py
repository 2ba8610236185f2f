"""A simulated operator, who corrects to the reference and counts the keys that it takes."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from pypinyin import lazy_pinyin
from rapidfuzz.distance import Levenshtein

from tingzhun.core.transcript import Column, join_text
from tingzhun.evaluation.metrics import normalise
from tingzhun.language.tokens import spoken_tokens
from tingzhun.workspace.editing.cells import units
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.editor import Editor

_DOUBTFUL = 0.9
_MAX_STEPS = 200


@dataclass
class Operator:
    """Corrects drafts, and counts keys.

    Arrows move by a character, and one key jumps to the next doubtful one. A pick or a deletion is
    one key. Typing is a character's pinyin, and one more key to choose it.
    """

    keys: int = 0
    pick_seconds: list[float] = field(default_factory=list)

    def correct(self, edit: Editor, draft: Draft, reference: str) -> Draft:
        wanted, cursor = spoken_tokens(reference), 0
        for _ in range(_MAX_STEPS):
            spoken = [index for index, column in enumerate(draft.columns) if column.best]
            columns = [draft.columns[index] for index in spoken]
            if not (steps := _differences(columns, wanted)):
                break
            kind, place, token = steps[0]
            self.keys += _moves(columns, cursor, place)
            cursor = place + (kind != "delete")
            # A missing character may be waiting in an empty column.
            gap = range(spoken[place - 1] + 1 if place else 0, [*spoken, len(draft.cells)][place])
            near = gap if kind == "insert" else [spoken[place]]
            offering = [n for n in near if token in (c.text for c in draft.columns[n].candidates)]
            if offering:
                started = time.perf_counter()
                draft = edit.pick(draft, offering[0], token)
                self.pick_seconds.append(time.perf_counter() - started)
            else:
                draft = edit.replace(draft, *_typed(draft, gap.stop, token, kind == "insert"))
            self.keys += 1 if offering else _typing(token)
        return draft


def keys_to_retype(columns: Sequence[Column], reference: str) -> int:
    """Count the keys in an editor with the same moves, but no candidates or second search."""
    spoken, keys, cursor = [column for column in columns if column.best], 0, 0
    for kind, place, token in _differences(spoken, spoken_tokens(reference)):
        keys += _moves(spoken, cursor, place) + _typing(token)
        cursor = place + (kind != "insert")
    return keys


def _differences(columns: Sequence[Column], wanted: Sequence[str]) -> list[tuple[str, int, str]]:
    steps = Levenshtein.editops([normalise(c.best) for c in columns], [*map(normalise, wanted)])
    return [(s.tag, s.src_pos, "" if s.tag == "delete" else wanted[s.dest_pos]) for s in steps]


def _moves(columns: Sequence[Column], cursor: int, target: int) -> int:
    stops = [
        n for n, c in enumerate(columns) if n > cursor and c.candidates[0].probability < _DOUBTFUL
    ]
    return min(jumps + abs(target - stop) for jumps, stop in enumerate([cursor, *stops]))


def _typing(token: str) -> int:
    return len(lazy_pinyin(token)[0]) + 1 if token else 1


def _typed(draft: Draft, index: int, token: str, is_added: bool) -> tuple[int, int, str]:
    """Return the span and the text of one change at a cell. A number there is typed out."""
    if index == len(draft.cells):
        end = draft.span_of(units(draft.cells)[-1].start)[1] if draft.text else 0
        return end, end, join_text([draft.text[:end], token])[end:]
    own = next(run for run in units(draft.cells) if index in run)
    start, stop = draft.span_of(index)
    parts = [draft.columns[n].best for n in own]
    if is_added and index == own.start:
        parts, stop = [token], start
    else:
        parts[index - own.start : index - own.start + (not is_added)] = [token]
    before, after = draft.text[:start], draft.text[stop:]
    return start, stop, join_text([before, *parts, after]).removeprefix(before).removesuffix(after)
