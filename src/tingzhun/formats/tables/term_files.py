"""Term files of every kind, told apart by what they hold."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message
from tingzhun.core.terms import MAX_TERMS, REGION, Term
from tingzhun.formats.files import File
from tingzhun.formats.tables.sheets import (
    TABLE_SUFFIXES,
    Row,
    Sheet,
    find_table,
    has_columns_parted_by,
    plain_header,
    possible_headers,
    read_sheets,
)
from tingzhun.formats.tables.term_lists import is_scel, parse_weight, read_list, read_scel

# From the smallest to the largest.
PLACE_LEVELS = {
    "place": "place places belong location home region 所在地 地点 地区 所属 属于 位置 产地 归属",
    "township": "township town 乡镇 镇",
    "county": "county district 县 区县 县区 区 县市",
    "city": "city prefecture 城市 市 州市 地市 所在城市",
    "province": "province 省 省份 省区",
}
_HEADERS = {
    field: names.split()
    for field, names in {
        "term": "term terms hotword hotwords entity name word keyword phrase text 术语 词条 热词 "
        "名称 词语 词汇 词 实体 关键词 名字 姓名 专有名词 景点名称 景区名称 名稱 術語 詞條",
        "kind": "kind type category class 类别 类型 种类 分类 類別 類型",
        "reading": "reading readings pinyin pronunciation 读音 拼音 发音 注音 讀音",
        "aliases": "aliases alias synonyms 别名 别称 简称 同义词 別名",
        "sounds_like": "soundslike 近音 谐音 误识别",
        "weight": "weight score boost freq frequency docfreq 权重 词频 频率 權重",
        "unless": "unless 除非 排除",
        "number": "序号 序號 no no. #",
        **PLACE_LEVELS,
    }.items()
}
_ROW_NUMBERS = (*_HEADERS["number"], "编号", "編號", "id")  # unlike the first, these may be facts
_NAMES = ("名称", "名稱", "姓名", "name")  # the ends of headers such as 产品名称
_TOTALS = ("total", "合计", "总计")
_IN_CELL = re.compile(r"\s*[|、;；,，]\s*")


def read_terms(path: File, problems: list[str]) -> list[Term]:
    """Read any kind of term file. Bad lines are left out, each with a message in `problems`."""
    if is_scel(path):
        found = read_scel(path)
    else:
        found = (t for sheet in read_sheets(path) for t in _read_sheet(path, sheet, problems))
    terms = list(islice(found, MAX_TERMS + 1))
    if len(terms) > MAX_TERMS:
        raise FormatError(Message("too_many_terms", place=path, maximum=MAX_TERMS))
    return terms


def _read_sheet(path: File, sheet: Sheet, problems: list[str]) -> Iterator[Term]:
    if sum(map(bool, sheet.lines)) > 1.01 * MAX_TERMS:  # before the time that reading takes
        raise FormatError(Message("too_many_terms", place=path, maximum=MAX_TERMS))
    is_table = path.suffix.lower() in TABLE_SUFFIXES
    has_columns = is_table or has_columns_parted_by(sheet, "\t,，;；")
    table = find_table(sheet, _HEADERS, ["term"])
    if table is None and (name := _likely_term_header(sheet, has_columns=has_columns)):
        table, is_table = find_table(sheet, _HEADERS | {"term": [name]}, ["term"]), True
    rows = None if table is None else list(table)
    # In a plain list, a line that only says 名称 or 热词 is a term like any other.
    if rows is None or not (
        is_table or any(len(row.cells) > 1 or (has_columns and row.others) for row in rows)
    ):
        yield from read_list(sheet, problems, is_table=is_table)
        return
    regions = set()
    for row in rows:
        if row.fault or not row.cells.get("term"):
            problems.append(row.problem(Message("missing_term")))
            continue
        if row is rows[-1] and row.cells["term"].lower() in _TOTALS:
            continue
        yield (term := _term_of(row, problems))
        for region, home in pairwise(term.chain):
            if (region, home) not in regions:
                regions.add((region, home))
                yield Term(region, REGION, places=(home,), origin=row.place)


def _likely_term_header(sheet: Sheet, *, has_columns: bool) -> str | None:
    """Return the header of the only column of names, or of the only one beside row numbers."""
    for index, _, cells in possible_headers(sheet):
        headers = [plain_header(cell) for cell in cells if cell]
        others = [each for each in headers if each not in _ROW_NUMBERS]
        names = [each for each in others if each.endswith(_NAMES)]
        if others and len(others) < len(headers):  # row numbers make it a table under any name
            if len(names or others) > 1:
                raise FormatError(Message("no_term_column", place=sheet.at(index + 1)))
            return (names or others)[0]
        # Further down, a lone cell is a term. A whole line is one cell to the wrong separator.
        is_header = len(headers) > 1 or not any(map(str.strip, sheet.lines[:index]))
        if has_columns and is_header and len(names) == 1 and names[0].isalpha():
            return names[0]
    return None


def _term_of(row: Row, problems: list[str]) -> Term:
    try:
        weight = parse_weight(row.cells.get("weight") or "1")
    except ValueError as error:
        problems.append(Message("weight_ignored", place=row.place, cause=error))
        weight = 1
    lists = {
        field: tuple(filter(None, _IN_CELL.split(row.cells.get(field, "")))) for field in _HEADERS
    }
    levels = [lists[level] for level in PLACE_LEVELS if lists[level]]
    return Term(
        row.cells["term"],
        row.cells.get("kind", ""),
        lists["reading"],
        lists["aliases"],
        lists["sounds_like"],
        weight,
        places=levels[0] if levels else (),
        unless=lists["unless"],
        properties=tuple(pair for pair in row.others.items() if pair[0]),
        chain=tuple(dict.fromkeys(level[0] for level in levels if len(level) == 1)),
        origin=row.place,
    )
