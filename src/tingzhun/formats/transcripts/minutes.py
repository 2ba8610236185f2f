"""Minutes as a Word document: a paragraph for each speaker's turn."""

import io
from collections.abc import Iterable, Iterator

from tingzhun.core.transcript import Utterance, join_text
from tingzhun.core.units import Seconds, to_milliseconds
from tingzhun.formats.files import xml_text
from tingzhun.formats.transcripts.rendering import clock

_NEW_PARAGRAPH: Seconds = 3  # of pause
_MAX_PARAGRAPH_LENGTH = 300  # characters


def write_minutes(utterances: Iterable[Utterance], title: str) -> bytes:
    from docx import Document
    from docx.oxml.ns import qn
    from docx.shared import Pt, RGBColor

    document = Document()
    title = xml_text(title)
    properties = document.core_properties
    properties.title, properties.author, properties.comments = title[:255], "", ""
    # Word would otherwise take its fallback font for Chinese from Japanese.
    for language in document.styles.element.iter(qn("w:lang")):
        language.set(qn("w:eastAsia"), "zh-CN")
    document.styles["Normal"].element.get_or_add_rPr().get_or_add_rFonts().set(
        qn("w:eastAsia"), "宋体"
    )
    document.add_heading(title, 1)
    for turn in _turns(utterances):
        heading = document.add_paragraph()
        heading.paragraph_format.space_after = Pt(0)
        heading.paragraph_format.keep_with_next = True
        if turn[0].speaker:
            heading.add_run(xml_text(f"{turn[0].speaker}  ")).bold = True
        time = heading.add_run(clock(to_milliseconds(turn[0].start)).partition(".")[0])
        time.font.color.rgb = RGBColor(0x70, 0x70, 0x70)
        document.add_paragraph(xml_text(join_text(each.text for each in turn)))
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _turns(utterances: Iterable[Utterance]) -> Iterator[list[Utterance]]:
    turn: list[Utterance] = []
    for each in utterances:
        if turn and (
            each.speaker != turn[-1].speaker
            or each.start - turn[-1].end > _NEW_PARAGRAPH
            or sum(len(earlier.text) for earlier in turn) > _MAX_PARAGRAPH_LENGTH
        ):
            yield turn
            turn = []
        turn.append(each)
    if turn:
        yield turn
