"""Agendas and scripts as they come: Word, slides, workbooks and PDF."""

import io
from pathlib import Path

import pypdfium2
import pytest
from docx import Document
from docx.oxml import parse_xml
from openpyxl import Workbook
from pptx import Presentation
from sounds import path_of

from tingzhun import FormatError, Guidance
from tingzhun.formats.documents import read_document

DOCUMENTS = Path(__file__).with_name("documents")
SPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)
AGENDA = "本次会议由项目经理章雯博主持，章雯博汇报了进度。"


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


BOX = f"<w:txbxContent><w:p>{run('框里')}</w:p></w:txbxContent>"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (f"<w:ins>{run('中')}</w:ins>", "前中后"),
        (f"<w:smartTag><w:smartTag>{run('中')}</w:smartTag></w:smartTag>", "前中后"),
        (f"<w:sdt><w:sdtContent>{run('中')}</w:sdtContent></w:sdt>", "前中后"),
        (f"<w:fldSimple>{run('中')}</w:fldSimple>", "前中后"),
        (f"<w:moveFrom>{run('旧')}</w:moveFrom><w:moveTo>{run('中')}</w:moveTo>", "前中后"),
        (f"<w:r><w:ruby><w:rt>{run('zhōng')}</w:rt>{run('中')}</w:ruby></w:r>", "前中后"),
        ("<w:del><w:r><w:delText>旧</w:delText><w:br/></w:r></w:del>", "前后"),
        ("<w:r><w:rPr><w:vanish/></w:rPr><w:t>隐</w:t></w:r>", "前后"),
        (f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>{run('单击此处')}</w:sdt>", "前后"),
        (
            f"<w:r><mc:AlternateContent><mc:Choice>{BOX}</mc:Choice>"
            f"<mc:Fallback>{BOX}</mc:Fallback></mc:AlternateContent></w:r>",
            "前后\n框里",
        ),
    ],
)
def test_word_text_is_what_a_reader_sees(tmp_path, markup, text):
    document = Document()
    paragraph = f"<w:p {SPACES}>{run('前')}{markup}{run('后')}</w:p>"
    document.element.body.insert(0, parse_xml(paragraph))
    document.save(tmp_path / "a.docx")
    assert read_document(tmp_path / "a.docx") == text


def slides():
    deck, file = Presentation(), io.BytesIO()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "议程"
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = AGENDA
    slide.shapes.add_table(1, 1, 0, 0, 9, 9).table.cell(0, 0).text = "表格"
    slide.notes_slide.notes_text_frame.text = "备注"
    deck.save(file)
    return file.getvalue()


def workbook():
    book, file = Workbook(), io.BytesIO()
    book.active.append([1, None, AGENDA])
    book.save(file)
    return file.getvalue()


def test_slides_give_their_groups_tables_and_notes(server):
    answer = server.call("POST", "texts", {"kind": "topic", "name": "议程.PPTX"}, body=slides())
    assert answer["text"].split() == ["议程", AGENDA, "表格", "备注"]


@pytest.mark.parametrize(("name", "make"), [("a.pptx", slides), ("a.xlsx", workbook)])
def test_slides_and_workbooks_are_topics(recognizer, tmp_path, name, make):
    (tmp_path / name).write_bytes(make())
    guidance = Guidance.load(topic=tmp_path / name)
    assert "章雯博" in recognizer.transcribe(path_of("manager"), guidance=guidance).text


def test_a_pdfs_lines_are_joined_only_where_they_wrap():
    title, paragraph, *items = read_document(DOCUMENTS / "agenda.pdf").split()
    assert (title, items) == ("第三季度项目评审会", ["地点：三楼会议室", "时间：下午三点"])
    assert "请章雯博最后介绍" in paragraph


def blank_pdf():
    file = io.BytesIO()
    with pypdfium2.PdfDocument.new() as document:
        document.new_page(100, 100).close()
        document.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("scan.pdf", blank_pdf, "OCR"),
        ("cut.pdf", lambda: b"%PDF-1.7 and no more", "not a readable pdf"),
        ("cut.pptx", lambda: slides()[:5000], "damaged"),
        ("old.doc", lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "save it as"),
        ("page.doc", lambda: b"MIME-Version: 1.0\n\n<html>", "save it as"),
        ("locked.docx", lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "password"),
    ],
)
def test_refusals_name_the_cause(tmp_path, name, make, cause):
    (tmp_path / name).write_bytes(make())
    with pytest.raises(FormatError, match=cause):
        Guidance.load(topic=tmp_path / name)


def test_typed_text_stays_text_in_subtitles_and_minutes(server):
    shown = server.utterances()[0]
    server.edit(
        "replace", shown, start=0, stop=len(shown["text"]), text="用<b>和{\\an8}\uffff写\\N字"
    )

    def export(form):
        answer = server.request(
            "GET", "/api/recordings/1/export", {"format": form, "line_width": 40}
        )
        assert answer.status == 200
        return answer.data

    assert "用＜b＞和｛\\an8｝\uffff写＼N字" in export("srt").decode()
    paragraphs = [each.text for each in Document(io.BytesIO(export("docx"))).paragraphs]
    assert any(each.startswith("用<b>和{\\an8}写\\N字") for each in paragraphs)
