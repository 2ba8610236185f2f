"""The best text of a confusion network, looked up by time."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

from tingzhun.core.transcript import Column
from tingzhun.core.units import Seconds
from tingzhun.search.punctuation import Marks, place_marks


class BestPath:
    """The best text of some columns, looked up by time."""

    def __init__(self, columns: Sequence[Column], marks: Marks) -> None:
        following = place_marks(columns, marks)
        self.indices = [index for index, column in enumerate(columns) if column.best]
        self.columns = [columns[index] for index in self.indices]
        self.tokens = [column.best for column in self.columns]
        self.marks = [following.get(index, "") for index in self.indices]
        self._times = [column.moment for column in self.columns]
        self._marked = "".join(map(str.__add__, self.tokens, self.marks))
        lengths = (len(token + mark) for token, mark in zip(self.tokens, self.marks, strict=True))
        self._offsets = list(accumulate(lengths, initial=0))

    def between(self, start: Seconds, end: Seconds) -> range:
        return range(bisect_left(self._times, start), bisect_left(self._times, end))

    def around(self, *stretches: range) -> list[str]:
        """Return the punctuated text before, between and after the stretches."""
        stops = [self._offsets[each.start] for each in stretches]
        starts = [
            self._offsets[each.stop] - (len(self.marks[each.stop - 1]) if each else 0)
            for each in stretches
        ]
        return [self._marked[a:b] for a, b in zip([0, *starts], [*stops, None], strict=True)]
