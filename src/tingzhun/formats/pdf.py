"""The text of a PDF."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import closing

from tingzhun.core.transcript import join_text

_MIN_WRAPPED = 20  # characters; a shorter line is a heading or an item, however long the others are
_RADICAL = re.compile("[\u2f00-\u2fd5\uf900-\ufaff]")  # some fonts give the radical ⼤ for 大

_one_at_a_time = threading.Lock()  # PDFium is not safe for threads


def pdf_text(data: bytes, maximum: int) -> str:
    """Return its text, but no more pages than it takes to pass `maximum` characters."""
    from pypdfium2 import PdfDocument

    text = ""
    with _one_at_a_time, closing(PdfDocument(data)) as document:
        for page in document:
            with closing(page):
                text += "".join(_unwrapped(page.get_textpage().get_text_bounded().splitlines()))
            if len(text) > maximum:
                break
    return _RADICAL.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)


def _unwrapped(lines: list[str]) -> Iterator[str]:
    """Join each line that reaches the margin to the next, since a name may be broken there."""
    widths = [len(line.strip().encode("gb18030", "replace")) / 2 for line in lines]
    full, paragraph = max(0.85 * max(widths, default=0), _MIN_WRAPPED), []
    for line, width in zip([*lines, ""], [*widths, 0], strict=True):
        paragraph.append(line.strip())
        if width < full:
            yield join_text(paragraph) + "\n"
            paragraph = []
