"""Minutes, as a Word document or in Markdown."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from tingzhun.core.messages import Message, translated
from tingzhun.core.transcript import Utterance
from tingzhun.core.units import Seconds, to_milliseconds
from tingzhun.formats.files import xml_text
from tingzhun.formats.transcripts.paragraphs import Paragraph, paragraphs
from tingzhun.formats.transcripts.subtitles import clock

_MARKDOWN = re.compile(r"[\\`*_\[\]<>&|~#$]|^[-+=]|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )")
# Each style's Chinese font, its size in points, and the points before and after it.
_STYLES = {
    "Normal": ("宋体", 12, 0, 0),
    "Title": ("黑体", 20, 0, 12),
    "Subtitle": ("宋体", 10.5, 0, 2),
    "Heading 2": ("黑体", 12, 14, 4),
    "Body Text": ("宋体", 12, 4, 4),
}


@dataclass(frozen=True)
class Heading:
    title: str = ""
    day: date | None = None
    length: Seconds | None = None
    has_times: bool = False  # before each paragraph


def write_markdown(utterances: Iterable[Utterance], heading: Heading) -> Iterator[str]:
    def plain(text: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", text)

    body = list(paragraphs(utterances))
    yield f"# {plain(heading.title)}\n\n"
    yield "".join(f"- {plain(line)}\n" for line in _details(heading, body))
    for paragraph, name in _with_new_names(body):
        yield f"\n## {plain(name)}\n" if name else ""
        time = f"`{_time(paragraph.start)}` " if heading.has_times else ""
        yield f"\n{time}{plain(paragraph.text)}\n"


def write_docx(utterances: Iterable[Utterance], heading: Heading) -> bytes:
    body, document = list(paragraphs(utterances)), _blank_document()
    properties, title = document.core_properties, xml_text(heading.title)
    properties.title, properties.author, properties.comments = title[:255], "", ""
    document.add_paragraph(title, "Title")
    for line in _details(heading, body):
        document.add_paragraph(xml_text(line), "Subtitle")
    for paragraph, name in _with_new_names(body):
        if name:
            document.add_paragraph(xml_text(name), "Heading 2")
        written = document.add_paragraph(style="Body Text")
        if heading.has_times:
            written.add_run(f"[{_time(paragraph.start)}] ", "Time")
        written.add_run(xml_text(paragraph.text))
    document.save(file := io.BytesIO())
    return file.getvalue()


def _blank_document() -> Any:
    """Return an A4 document with page numbers, whose styles suit Chinese."""
    from docx import Document
    from docx.enum.style import WD_STYLE_TYPE
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn
    from docx.shared import Mm, Pt, RGBColor

    document: Any = Document()
    [page], styles = document.sections, document.styles
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = Mm(28)
    # Word would otherwise take its fallback font for Chinese from Japanese.
    for language in styles.element.iter(qn("w:lang")):
        language.set(qn("w:eastAsia"), "zh-CN")
    for name, (font, size, before, after) in _STYLES.items():
        style = styles[name]
        for inherited in style.element.xpath(
            "w:rPr | w:pPr/w:pBdr"
        ):  # the theme's fonts and colours
            inherited.getparent().remove(inherited)
        style.font.name, style.font.size = "Times New Roman", Pt(size)
        style.element.rPr.rFonts.set(qn("w:eastAsia"), font)
        style.paragraph_format.space_before, style.paragraph_format.space_after = (
            Pt(before),
            Pt(after),
        )
    styles["Heading 2"].font.bold = styles["Title"].font.bold = True
    body = styles["Body Text"].paragraph_format
    body.first_line_indent, body.line_spacing = Pt(24), Pt(22)
    body.alignment = WD_ALIGN_PARAGRAPH.JUSTIFY
    time = styles.add_style("Time", WD_STYLE_TYPE.CHARACTER)
    time.font.color.rgb = styles["Subtitle"].font.color.rgb = RGBColor(0x60, 0x60, 0x60)
    [footer] = page.footer.paragraphs
    footer.alignment = styles["Title"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))
    return document


def _details(heading: Heading, body: Sequence[Paragraph]) -> Iterator[str]:
    if heading.day:
        yield translated(Message("minutes_date", day=heading.day.isoformat()))
    if heading.length:
        yield translated(Message("minutes_length", length=_time(heading.length)))
    if speakers := dict.fromkeys(each.speaker for each in body if each.speaker):
        yield translated(Message("minutes_speakers", names="、".join(speakers)))


def _with_new_names(body: Sequence[Paragraph]) -> Iterator[tuple[Paragraph, str | None]]:
    """Pair each paragraph with its speaker's name, where that changes."""
    speaker = None
    for paragraph in body:
        name = paragraph.speaker or translated(Message("unknown_speaker"))
        yield paragraph, name if paragraph.speaker != speaker else None
        speaker = paragraph.speaker


def _time(seconds: Seconds) -> str:
    return clock(to_milliseconds(seconds)).partition(".")[0]
