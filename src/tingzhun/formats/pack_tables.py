"""A pack's facts and example questions."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tingzhun.core.errors import FormatError
from tingzhun.core.terms import BELONG, IS_A, Fact
from tingzhun.formats.kdml import read_kdml
from tingzhun.formats.tables import find_table, read_sheets
from tingzhun.formats.term_files import PLACE_LEVELS

_FACT_HEADERS = {
    "subject": "subject entity term name head 主体 实体 名称 主语".split(),
    "relation": "relation predicate 关系 属性 谓语".split(),
    "object": "object value tail 客体 值 对象 宾语 属性值".split(),
    "kind": "kind type 类别 类型".split(),
}
_QUESTION_HEADERS = {
    "question": "question questions text example 问题 问句 例句".split(),
    "type": "type intent 类型 类别 意图".split(),
}
_RELATIONS = {
    **dict.fromkeys(" ".join([*PLACE_LEVELS.values(), "in belongs 位于 在"]).split(), BELONG),
    **dict.fromkeys("isa kind type 是 类别 类型".split(), IS_A),
}


class Example(NamedTuple):
    text: str
    type: str  # may be ""


def read_facts(path: Path, problems: list[str]) -> Iterator[Fact]:
    """From a table of triples or from KDML."""
    for sheet in read_sheets(path):
        table = find_table(sheet, _FACT_HEADERS, ("subject", "relation", "object"))
        if table is None and not any("{" in line for line in sheet.lines):
            raise FormatError(
                f"{sheet.place}: neither KDML nor a table with the columns subject, relation "
                "and object"
            )
        facts = list(read_kdml(sheet, problems)) if table is None else []
        for row in table or ():
            fact = Fact(*(row.cells.get(field, "") for field in Fact._fields))
            if row.fault or not all(fact):
                problems.append(f"{row.place}: {row.fault or 'a cell of the fact is empty'}")
                continue
            facts.append(fact)
            if row.cells.get("kind"):
                facts.append(Fact(fact.subject, IS_A, row.cells["kind"]))
        for subject, relation, value in dict.fromkeys(facts):
            plain = unicodedata.normalize("NFKC", relation).lower().strip(".。")
            yield Fact(subject, _RELATIONS.get(plain, relation), value)


def read_examples(path: Path, problems: list[str]) -> Iterator[Example]:
    """From a table, or one on each line."""
    for sheet in read_sheets(path):
        table = find_table(sheet, _QUESTION_HEADERS, ["question"])
        if table is None:
            lines = (line.strip() for line in sheet.lines)
            yield from (Example(line, "") for line in lines if line and not line.startswith("#"))
        for row in table or ():
            if row.fault or not row.cells.get("question"):
                problems.append(f"{row.place}: {row.fault or 'the question is missing'}")
            else:
                yield Example(row.cells["question"], row.cells.get("type", ""))
