"""Where a subtitle may break: between phrases, and not inside one."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import accumulate, pairwise

from tingzhun.core.transcript import Word

MARK = re.compile(r"[。？！，、；：]|[.?!,;:](?= |$)")  # an English one, but not the point in 3.5

# Words that close the phrase before them, and words that open the one after them.
_LEANS_BACK = re.compile(
    "(?:[的地得了着过们吗呢吧啊呀嘛上下中里内外前后时]|的话|[上下出起过进回][来去])\\W*"
    "|[之以当][上下中内外前后间来].*|[里上下外前后][面边头].*|(时候|期间|方面|来说|来讲|而言|为止|左右|之类|等等?|一[下样些点])\\W*"
)
_LEANS_FORWARD = re.compile(
    "[把被给对向从跟和与及或为在于很最更太不没别也都就还又再才第每各该某是]"
    "|[这那哪每一两几][个些种次位名件条]|对于|关于|由于|通过|按照|根据|作为|如果|因为|虽然|但是|所以|而且|以及|或者|非常|比较"
)
_SHORT = 3  # characters of a clause, which are too few to stand apart from its rest


def width_of(text: str) -> float:
    """Return a text's width in Chinese characters. A Latin letter, a digit or a space is half."""
    return sum(1 if unicodedata.east_asian_width(each) in "WFA" else 0.5 for each in text)


def break_costs(words: Sequence[Word]) -> list[float]:
    """Return the cost of a break before each word."""
    is_marked = [bool(MARK.match(word.text.rstrip()[-1:])) for word in words]
    costs = [0.0] * len(words)
    edges = [0, *(n for n, marked in enumerate(is_marked[:-1], 1) if marked), len(words)]
    for first, stop in pairwise(edges):
        widths = list(accumulate(width_of(word.text) for word in words[first:stop]))
        for place, before in zip(range(first + 1, stop), widths, strict=False):
            is_stub = min(before, widths[-1] - before - is_marked[stop - 1]) <= _SHORT
            costs[place] = _cost_within_a_clause(words[place - 1], words[place]) + 3 * is_stub
    return costs


def _cost_within_a_clause(before: Word, after: Word) -> float:
    parts_number = before.text[-1].isdigit() or (
        after.text[0].isdigit() and before.text in "年月点块第"
    )
    leans = bool(_LEANS_BACK.fullmatch(after.text)) + bool(_LEANS_FORWARD.fullmatch(before.text))
    # A phrase begins at a word that leans forward, and a noun follows 的.
    cost: float = 3 + 4 * parts_number + 3 * leans - bool(_LEANS_FORWARD.fullmatch(after.text))
    cost += (len(before.text) == 1) / 2 + (before.text[-1] == "的")
    return max(cost - 5 * min(after.start - before.end, 0.5), 0.2)
