"""Finding, in an utterance as it is now, the place that an operator meant in an earlier text."""

from rapidfuzz.distance import Levenshtein

from tingzhun.core.units import Seconds
from tingzhun.workspace.editing.drafts import Draft


def moved_span(seen: str, now: str, start: int, stop: int) -> tuple[int, int]:
    """Map a span from `seen` to `now`. What was inserted at its edges stays outside it."""
    starts, stops = [len(now)] * (len(seen) + 1), [0] * (len(seen) + 1)
    for block in Levenshtein.opcodes(seen, now):
        for offset, place in enumerate(range(block.src_start, block.src_end)):
            starts[place] = min(block.dest_start + offset, block.dest_end)
            stops[place + 1] = min(starts[place] + 1, block.dest_end)
    return (
        (starts[start], max(stops[stop], starts[start])) if stop > start else (starts[start],) * 2
    )


def column_at(draft: Draft, time: Seconds, text: str) -> int | None:
    """Return the index of the column at that time, if it still offers `text`."""
    fitting = [
        (abs(column.start + column.end - 2 * time), index)
        for index, column in enumerate(draft.columns)
        if column.start <= time <= column.end
    ]
    index = min(fitting)[1] if fitting else None
    is_offered = index is not None and any(c.text == text for c in draft.columns[index].candidates)
    return index if is_offered else None
