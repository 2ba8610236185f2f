"""The text of Word documents, slides and RTF, as a reader sees it with all changes accepted."""

import io
import re
from collections.abc import Iterator
from typing import Any

_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deleted and moved text, a text box's second copy, pinyin above characters, slide numbers, and
# the settings of a paragraph, among which are its tab stops.
_UNSEEN = {"del", "moveFrom", "Fallback", "rt", "fld", "pPr"}
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_OFF = ("0", "false", "off")
# Hidden text, and the prompt in a content control that has not been filled in.
_HIDING = {"r": f"{_WORD}rPr/{_WORD}vanish", "sdt": f"{_WORD}sdtPr/{_WORD}showingPlcHdr"}


def docx_text(data: bytes) -> str:
    from docx import Document

    document = Document(io.BytesIO(data))
    # Not `paragraphs`, which leaves out insertions, content controls, tables and text boxes.
    return "\n".join([*_paragraphs(document.element.body), *_smart_art(document.part)])


def pptx_text(data: bytes) -> str:
    from pptx import Presentation

    lines = []
    for slide in Presentation(io.BytesIO(data)).slides:
        lines += [*_paragraphs(slide.element), *_smart_art(slide.part)]
        lines += _paragraphs(slide.notes_slide.element) if slide.has_notes_slide else ()
    return "\n".join(lines)


def rtf_text(data: bytes) -> str:
    from striprtf.striprtf import rtf_to_text

    # The library would part a table's cells with |, which has another meaning in a term list.
    markup = re.sub(r"\\cell\b", r"\\tab", data.decode("latin-1"))
    text: str = rtf_to_text(markup)
    return text.encode("utf-16", "surrogatepass").decode("utf-16")  # RTF escapes UTF-16's halves


def _smart_art(part: Any) -> Iterator[str]:
    from docx.oxml import parse_xml

    for relation in part.rels.values():
        if relation.reltype.endswith("/diagramData"):
            yield from filter(None, _paragraphs(parse_xml(relation.target_part.blob)))


def _paragraphs(element: Any) -> Iterator[str]:
    """Yield the paragraphs within an element, each before the text boxes that it anchors."""
    for name, child in _seen_children(element):
        if name == "p":
            yield "".join(_pieces(child))
        yield from _paragraphs(child)


def _pieces(element: Any) -> Iterator[str]:
    for name, child in _seen_children(element):
        if name == "t":
            yield child.text or ""
        elif name in _SIGNS:
            yield _SIGNS[name]
        elif name != "p":
            yield from _pieces(child)


def _seen_children(element: Any) -> Iterator[tuple[str, Any]]:
    for child in element.iterchildren("*"):
        name = child.tag.rpartition("}")[2]
        flag = child.find(_HIDING[name]) if name in _HIDING else None
        if name not in _UNSEEN and (flag is None or flag.get(f"{_WORD}val") in _OFF):
            yield name, child
