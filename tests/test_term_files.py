"""Every kind of term file, read to the same terms."""

import struct
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from tingzhun import BadLineWarning, FormatError, Guidance, Term
from tingzhun.formats.tables.term_files import read_terms
from tingzhun.language.pinyin import parse_reading, spell

NAMES = ["泸沽湖", "大理古城", "798艺术区"]


def read(tmp_path, text, name="terms.txt"):
    (tmp_path / name).write_text(text, "utf-8", newline="")
    problems = []
    terms = read_terms(tmp_path / name, problems)
    assert problems == []
    return terms


def listed(path):
    return Guidance.load(term_files=[path]).libraries[0].texts()


def scel(groups):
    syllables = sorted({each for reading, _ in groups for each in reading.split()})

    def block(data):
        return struct.pack("<H", len(data)) + data

    data = b"\x40\x15\0\0DCS".ljust(0x120, b"\0") + struct.pack("<I", len(groups))
    data = data.ljust(0x1540, b"\0") + struct.pack("<I", len(syllables))
    for number, syllable in enumerate(syllables):
        data += struct.pack("<H", number) + block(syllable.encode("utf-16-le"))
    for reading, words in groups:
        numbers = [syllables.index(each) for each in reading.split()]
        data += struct.pack("<H", len(words)) + block(struct.pack(f"<{len(numbers)}H", *numbers))
        data += b"".join(block(word.encode("utf-16-le")) + block(bytes(10)) for word in words)
    return data


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "泸沽湖\n大理古城\n798艺术区\n",
        "# 景点\r\n\r\n泸沽湖　\r\n　大理古城\r\n７９８艺术区",
        "瀘沽湖，大理古城、798藝術區",
        "泸沽湖　20\n大理古城，30\n798艺术区\t5\n",
        "景点一览\n\n名称；权重\n泸沽湖；1\n\n大理古城；\n798艺术区；2\n",
        "1. 泸沽湖\n2、大理古城\n3．798艺术区\n",
        "（1）泸沽湖\n二、大理古城\n3) 798艺术区\n",
        "①泸沽湖 ②大理古城③798艺术区\n",
        "1、泸沽湖；2、大理古城；3、 798艺术区\n",
        "● 泸沽湖\n- 大理古城\n* 798艺术区\n",
        "1\t泸沽湖\n2\t大理古城\n3\t798艺术区\n",
        "1.泸沽湖\n2.大理古城\n3.798艺术区\n",
        "序号\t产品名称\t型号\n1\t泸沽湖\tA型\n2\t大理古城\tB型\n3\t798艺术区\t\n",
        "景点名录\n序号，去处\n1，泸沽湖\n2，大理古城\n3，798艺术区\n",
        "项目名称,负责人\n泸沽湖,小林\n大理古城,小周\n798艺术区,小林\n",
        "名称\t负责人\n泸沽湖\t小林\n大理古城\t小周\n798艺术区\t小林\n",
        'Term,Weight\n泸沽湖,1\n,\n"大理古城",2\n798艺术区,3\n',
    ],
)
def test_untidy_lists_give_the_same_terms(tmp_path, text, encoding):
    (tmp_path / "terms.txt").write_bytes(text.encode(encoding))
    assert listed(tmp_path / "terms.txt") == set(NAMES)


@pytest.mark.parametrize(
    ("line", "term"),
    [
        ("达摩院 20", Term("达摩院", weight=20)),
        ("打 开 空 调 :3.5", Term("打开空调", weight=3.5)),
        ("HELLO WORLD :2", Term("HELLO WORLD", weight=2)),
        ("王小二 2 nr", Term("王小二", weight=2)),
        ("王小二 nr", Term("王小二")),
        ("Windows 11", Term("Windows 11")),
        ("微软 office", Term("微软 office")),
        ("C#", Term("C#")),
        ("欧阳 娜娜", Term("欧阳娜娜")),
        ("•蝴蝶泉", Term("蝴蝶泉")),
        ("六安 lù ān", Term("六安", readings=("lù ān",))),
        ("单县\tshan xian\t7", Term("单县", readings=("shan xian",), weight=7)),
        (
            "Docker | 多克 | doctor ~~~ 医生 | 医院",
            Term("Docker", sounds_like=("多克", "doctor"), unless=("医生", "医院")),
        ),
    ],
)
def test_each_tools_line(tmp_path, line, term):
    assert read(tmp_path, f"{line}\n") == [term]


@pytest.mark.parametrize(
    "names",
    [
        ["1.5T", "2.0T", "3.5英寸"],
        ["7 天酒店", "360 安全卫士", "7-Eleven", ".NET", "A.O.史密斯", "-ing"],
        ["石林", "域名名称", "洱海"],
    ],
)
def test_what_belongs_to_a_name_is_no_marker_or_header(tmp_path, names):
    for file in ("a.txt", "a.csv"):
        assert [term.text for term in read(tmp_path, "\n".join(names), file)] == names


@given(
    names=st.lists(st.text("丽江六安石林", min_size=2, max_size=5), min_size=2, max_size=120),
    form=st.sampled_from(["{}. ", "{}、", "（{}）", "{}\t", "{} ", "{},", "{})", "• ", "\uf0b7\t"]),
)
def test_a_numbered_list_gives_its_items(tmp_path_factory, names, form):
    text = "\n".join(form.format(number) + name for number, name in enumerate(names, 1))
    assert [term.text for term in read(tmp_path_factory.getbasetemp(), text)] == names


def test_a_space_parts_terms_with_a_word_unless_the_list_is_written_so(tmp_path):
    assert len(read(tmp_path, "阿里巴巴 达摩院 欧阳 娜娜\n")) == 3
    assert read(tmp_path, "石林\n迪丽 热巴\n", "a.csv")[1] == Term("迪丽热巴")
    (path := tmp_path / "mixed.txt").write_text("石林\n洱海\n北京 上海\n", "utf-8")
    with pytest.warns(BadLineWarning, match="line 3: read as 2 terms"):
        assert listed(path) == {"石林", "洱海", "北京", "上海"}


def test_one_odd_line_does_not_make_a_dictionary_a_table(tmp_path):
    terms = read(tmp_path, "蚌埠\tbeng bu\t3\n六安\tlu an\t2\n卡拉OK\tka la o k\t1\n")
    assert [term.text for term in terms][:3] == ["蚌埠", "六安", "卡拉OK"]


def test_rich_text_gives_its_words(tmp_path):
    def escaped(text):
        return "".join(f"\\'{byte:x}" for byte in text.encode("gbk"))

    head = r"{\rtf1\ansi\ansicpg936{\fonttbl{\f0\fnil\fcharset134 SimSun;}}\f0 "
    text = f"{head}{escaped('泸沽湖')}\\par\n\\u30707?\\u26519?\\par}}"
    for name in ("a.rtf", "a.txt"):
        assert read(tmp_path, text, name) == [Term("泸沽湖"), Term("石林")]


def test_an_old_workbook_is_read_as_a_new_one_is():
    terms = read_terms(Path(__file__).parent / "documents" / "products.xls", [])
    assert [(term.text, *term.properties) for term in terms] == [
        ("听风耳机", ("型号", "300")),
        ("望月台灯", ("型号", "T-20")),
    ]


@pytest.mark.parametrize("name", ["o.xlsx", "O.CSV", "o.tsv", "o.txt"])
def test_exported_words_are_imported_whole(tingzhun, tmp_path, name):
    rows = 'term\taliases\tweight\n章雯博\t老章|雯博\t2\nA,B "C"\t\t\n\'=SUM 公式\t\t\n'
    (tmp_path / "in.tsv").write_text(rows, "utf-8")
    assert tingzhun("words", "import", tmp_path / "in.tsv").err == "Added 3 words\n"
    assert tingzhun("words", "export", tmp_path / name).status == 0
    again = "--workspace", tmp_path / "again"
    assert tingzhun("words", "import", tmp_path / name, *again).err == "Added 3 words\n"
    assert tingzhun("words", "list", *again).out == tingzhun("words", "list").out
    if name == "o.xlsx":
        cells = [cell for row in load_workbook(tmp_path / name).active for cell in row]
        assert {cell.data_type for cell in cells if cell.value} == {"s"}
    else:
        assert (tmp_path / name).read_text("utf-8-sig")[4] == ("," if name == "O.CSV" else "\t")
    assert ".xlsx, .csv" in tingzhun("words", "export", tmp_path / "o.xls").err


def test_an_empty_term_is_passed_over():
    assert Guidance.load(terms=["", " ", "石林"]).libraries[0].texts() == {"石林"}


def test_rime_header_is_no_term(tmp_path):
    text = "# Rime\n---\nname: mine\n...\n\n蚌埠\tbeng bu\t3\n"
    assert read(tmp_path, text, "my.dict.yaml") == [Term("蚌埠", readings=("beng bu",), weight=3)]


def test_a_term_that_looks_like_a_header_loses_no_others(tmp_path):
    assert [term.text for term in read(tmp_path, "声母\n热词\n韵母\n")] == ["声母", "热词", "韵母"]


def test_workbook_with_a_title_and_chinese_headers(tmp_path):
    book = Workbook()
    book.active.append(["景点名录"])
    book.active.append([])
    book.active.append(["序号", "名称", "类别", "别名", "拼音（可选）", "省", "城市"])
    book.active.append([1, "崇圣寺三塔", "景点", "三塔\n崇圣寺", None, "云南", "大理"])
    book.save(tmp_path / "sights.xlsx")
    assert read_terms(tmp_path / "sights.xlsx", []) == [
        Term("崇圣寺三塔", "景点", aliases=("三塔", "崇圣寺"), places=("大理",)),
        Term("大理", "地区", places=("云南",)),
    ]


def test_a_cell_may_hold_line_breaks(tmp_path):
    text = 'term,aliases,kind\n崇圣寺三塔,"三塔\n崇圣寺",景点\n洱海,,景点\n合计,,\n'
    assert read(tmp_path, text, "a.csv") == [
        Term("崇圣寺三塔", "景点", aliases=("三塔", "崇圣寺")),
        Term("洱海", "景点"),
    ]


def test_sogou_dictionary(tmp_path):
    (tmp_path / "a.scel").write_bytes(scel([("li jiang", ["丽江", "漓江"]), ("lu an", ["六安"])]))
    assert [(term.text, *term.readings) for term in read_terms(tmp_path / "a.scel", [])] == [
        ("丽江", "li jiang"),
        ("漓江", "li jiang"),
        ("六安", "lu an"),
    ]


@given(data=st.data())
def test_a_cut_sogou_dictionary_is_refused(tmp_path_factory, data):
    whole = scel([("li jiang", ["丽江", "漓江"])])
    path = tmp_path_factory.getbasetemp() / "cut.scel"
    path.write_bytes(whole[: len(whole) - data.draw(st.integers(1, 120))])
    with pytest.raises(FormatError, match="cut short"):
        read_terms(path, [])


@given(text=st.text("丽江六安 \t\n,，|~:#\"'.-A股7lu4ān名称\ufeff", max_size=40))
def test_any_list_is_read_or_refused(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_text(text, "utf-8")
    try:
        terms = read_terms(path, [])
    except FormatError:
        return
    assert all(term.text.strip() and term.weight >= 0 for term in terms)


@pytest.mark.parametrize("run", ["compiled", "cached"])
def test_bad_lines_are_reported_and_the_rest_is_used(tmp_path_factory, run):
    path = tmp_path_factory.getbasetemp() / "bad.csv"
    path.write_text("term,reading,weight\n洱海,,\n六安,lu4,\n苍山,,很高\n???,,\n", "utf-8")
    with pytest.warns(BadLineWarning) as warnings:
        assert listed(path) == {"洱海", "苍山"}
    messages = sorted(str(each.message).removeprefix(f"{path}, ") for each in warnings)
    assert [message[:7] for message in messages] == ["line 3:", "line 4:", "line 5:"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "石林,景点,昆明\n".encode(), "no header"),
        ("a.xls", b"", "not a .xls file"),
        ("a.xls", b"<html><table>\t<tr><td>term", "save it as"),
        ("a.txt", b"PK\x03\x04 cut short", "not a zip"),
        (
            "a.txt",
            "产品\t型号\n听风耳机\tT-20\n望月台灯\tT-30\n".encode(),
            "line 1: several columns",
        ),
        ("a.txt", "序号,公司名称,产品名称\n1,听风,耳机\n".encode(), "line 1: several columns"),
        ("a.xlsx", b"term\n", "not a .xlsx file"),
        ("a.scel", b"term\n", "not a Sogou"),
        ("a.txt", "很长".encode() * 6000, "characters long"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_refusals_name_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(FormatError, match=cause):
        Guidance.load(term_files=[tmp_path / name])


def test_a_workbook_that_unpacks_to_too_much_is_refused(tmp_path):
    archive = zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open("xl/sheet.xml", "w") as member:
        for _ in range(301):
            member.write(bytes(10**6))
    with pytest.raises(FormatError, match="unpacks to over"):
        read_terms(tmp_path / "a.xlsx", [])


def test_an_edited_list_is_compiled_again(tmp_path):
    for name in ("洱海", "苍山"):
        (tmp_path / "terms.txt").write_text(name, "utf-8")
        assert listed(tmp_path / "terms.txt") == {name}


@pytest.mark.parametrize("reading", ["lu4 an1", "Lù'ān", "lu an", "luan", "LU4AN1"])
def test_pinyin_as_people_type_it(reading):
    assert list(map(spell, parse_reading(reading, "六安"))) == ["lu4", "an1"]
