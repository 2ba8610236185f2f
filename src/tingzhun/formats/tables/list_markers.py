"""The numbers and bullets that people put before the items of a list."""

import re
from collections.abc import Iterator, Sequence

_SIGNS = r"•·●○■□◆◇▪▫▶►➢➤◦‣⁃✓✔√☑☆★※→\uf020-\uf0ff"  # the last are Word's, in the font Wingdings
_CIRCLED = "①-⒛⓪-⓾❶-➓㈠-㈩㊀-㊉"
_NUMERAL = "[一二三四五六七八九十]{1,3}"
# These open no name, as 3.5 of 3.5英寸 and - of -ing would.
_MARKER = re.compile(
    rf"""(?: [{_SIGNS}]+ | [{_CIRCLED}][.．、]?
        | [-*+–—－＊]+ (?=\s|[㐀-鿿])
        | [(（\[【] (?:\d{{1,4}}|{_NUMERAL}) [)）\]】] [.．、]?
        | (?:\d{{1,2}}|{_NUMERAL}) (?: [.．](?!\d) | [、)）] )
        | \d{{1,2}} (?:\.\d{{1,2}})+ \.?\s
        | [a-zA-Z] (?: [.．](?=\s*[㐀-鿿]) | [)）] )
    ) \s*""",
    re.VERBOSE,
)
_LATER_MARKER = re.compile(rf"(?:[\s,，;；]+|(?=[{_CIRCLED}])){_MARKER.pattern}", re.VERBOSE)
# These do open names (7 天酒店, 1.5T), so they are markers only where they count up.
_COUNT = re.compile(r"(\d{1,7})(?:\s*[.．、)）,，;；:：]\s*|\s+)(?=\S)")


def without_markers(lines: Sequence[str]) -> Iterator[str]:
    """Yield each line without its marker. Where it has several, its items are parted by commas."""
    counts = list(map(_COUNT.match, lines))
    numbers = [found and int(found[1]) for found in counts]
    due = None  # the number that the next line has, if the list is numbered
    for line, count, number, following in zip(
        lines, counts, numbers, [*numbers[1:], None], strict=False
    ):
        marker = _MARKER.match(line)
        # In 1.5T and 2.0T, nothing shows that a numbering has begun.
        is_decimal = re.match(r"\d+[.．]\d", line) is not None
        if number and (number == due or (number == 1 and following == 2 and not is_decimal)):
            marker = marker or count
        if marker and number:
            due = number + 1
        yield _LATER_MARKER.sub(",", line[marker.end() :]) if marker else line
