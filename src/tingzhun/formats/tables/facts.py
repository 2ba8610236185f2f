"""A pack's facts, as triples or as HowNet's KDML, its example questions and its answers."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message
from tingzhun.core.terms import BELONG, IS_A, AnswerRule, Fact
from tingzhun.formats.tables.sheets import Sheet, find_table, read_sheets, read_table
from tingzhun.formats.tables.term_files import PLACE_LEVELS
from tingzhun.formats.tables.term_lists import is_scel

if TYPE_CHECKING:
    from lark import Lark, Tree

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
_ANSWER_HEADERS = {
    "type": _QUESTION_HEADERS["type"],
    "relation": _FACT_HEADERS["relation"],
    "wording": "answer wording 回答 答案 答复".split(),
    "listed": "list lists 列出".split(),
    "unit": "unit 单位".split(),
}
_FIELDS = {"名称": "name", "值": "value", "关系": "relation"}
_FIELD = re.compile(r"[{｛]\s*([^{}｛｝]*?)\s*[}｝]")
_RELATIONS = {
    **dict.fromkeys(" ".join([*PLACE_LEVELS.values(), "in belongs 位于 在"]).split(), BELONG),
    **dict.fromkeys("isa kind type 是 类别 类型".split(), IS_A),
}

_MAX_NESTING = 50

_GRAMMAR = r"""
    start: concept (";"? concept)* ";"?
    concept: "{" (NAME | QUOTED) (":" _details)? "}"
    _details: (concept ","?)* (role ("," (concept ","?)* role?)*)?
    role: NAME "=" (concept | QUOTED)+
    QUOTED: /"[^"]*"/
    NAME: /[^\s{}:;,="]([^{}:;,="]*[^\s{}:;,="])?/
    %ignore /\s+/
"""
_ITSELF = "~"
_PLACEHOLDERS = ("*", "?", "$", _ITSELF)


class Example(NamedTuple):
    text: str
    type: str  # may be ""


def read_facts(path: Path, problems: list[str]) -> Iterator[Fact]:
    """Read facts from a table of triples or from KDML."""
    for sheet in read_sheets(path):
        table = find_table(sheet, _FACT_HEADERS, ("subject", "relation", "object"))
        if table is None and not any("{" in line for line in sheet.lines):
            raise FormatError(Message("not_facts", place=sheet.place))
        facts = list(read_kdml(sheet, problems)) if table is None else []
        for row in table or ():
            fact = Fact(*(row.cells.get(field, "") for field in Fact._fields))
            if row.fault or not all(fact):
                problems.append(row.problem(Message("incomplete_fact")))
                continue
            facts.append(fact)
            if row.cells.get("kind"):
                facts.append(Fact(fact.subject, IS_A, row.cells["kind"]))
        for subject, relation, value in dict.fromkeys(facts):
            yield Fact(subject, relation_of(relation), value)


def table_role(path: Path) -> Literal["facts", "questions", "terms"]:
    """Tell by its header what a file holds."""
    for sheet in [] if is_scel(path) else read_sheets(path)[:1]:
        if find_table(sheet, _FACT_HEADERS, Fact._fields) is not None:
            return "facts"
        # A term file may have a column of examples, or call its terms `text`.
        if find_table(sheet, {"question": ("question", "questions", "问题", "问句")}, ["question"]):
            return "questions"
    return "terms"


def relation_of(text: str) -> str:
    return _RELATIONS.get(unicodedata.normalize("NFKC", text).lower().strip(".。"), text)


def read_answers(path: Path, problems: list[str]) -> Iterator[AnswerRule]:
    """Read which relation answers which type, and in what words."""
    for row in read_table(path, _ANSWER_HEADERS, ("type", "relation")):
        rule = AnswerRule(*(row.cells.get(field, "") for field in AnswerRule._fields))
        relation = BELONG if rule.listed else relation_of(rule.relation)
        wording = _FIELD.sub(lambda f: f"{{{_FIELDS.get(f[1], f[1].lower())}}}", rule.wording)
        strange = set(_FIELD.findall(wording)) - set(_FIELDS.values() if relation else ())
        if row.fault or not (rule.type and (relation or wording)):
            problems.append(row.problem(Message("incomplete_answer")))
        elif strange:
            problems.append(row.problem(Message("unknown_answer_field", name=min(strange))))
        else:
            yield rule._replace(relation=relation, wording=wording or "{name}：{value}。")


def read_examples(path: Path, problems: list[str]) -> Iterator[Example]:
    """Read example questions from a table, or one from each line."""
    for sheet in read_sheets(path):
        table = find_table(sheet, _QUESTION_HEADERS, ["question"])
        if table is None:
            lines = (line.strip() for line in sheet.lines)
            yield from (Example(line, "") for line in lines if line and not line.startswith("#"))
        for row in table or ():
            if row.fault or not row.cells.get("question"):
                problems.append(row.problem(Message("missing_question")))
            else:
                yield Example(row.cells["question"], row.cells.get("type", ""))


@dataclass(frozen=True)
class Concept:
    name: str  # the Chinese half of its sememe
    roles: tuple[tuple[str, "Concept"], ...]  # the role is "" for a concept that only describes it


def parse_kdml(definition: str) -> list[Concept]:
    """Parse one definition. Raise ValueError if it is not valid."""
    from lark import UnexpectedInput

    depth = 0
    for brace in re.findall("[{}]", definition):
        depth += 1 if brace == "{" else -1
        if depth > _MAX_NESTING:
            raise ValueError(Message("kdml_too_deep", maximum=_MAX_NESTING))
    try:
        tree = _kdml_parser().parse(unicodedata.normalize("NFKC", definition))
    except UnexpectedInput as error:
        raise ValueError(Message("bad_kdml", column=error.column)) from None
    return [_concept(child) for child in tree.children]  # type: ignore[arg-type]


def read_kdml(sheet: Sheet, problems: list[str]) -> Iterator[Fact]:
    """Yield the facts in KDML definitions.

    A definition's word stands before it on its line, or above it as `W_C=`. With neither, as in
    HowNet's taxonomy, the first concept is the word.
    """
    word = ""
    for number, line in enumerate(sheet.lines, 1):
        if line.startswith("W_C="):
            word = line.removeprefix("W_C=").strip()
        head, brace, rest = line.partition("{")
        if not brace or line.lstrip().startswith("#"):
            continue
        quoted = head.endswith('"')  # by a spreadsheet
        definition = brace + (rest.rstrip('"\t, ').replace('""', '"') if quoted else rest)
        try:
            concepts = parse_kdml(definition.rstrip("\t, ."))
        except ValueError as error:
            problems.append(Message("cause", place=sheet.at(number), cause=error))
            continue
        named = re.findall(r"\w[^\t,;|\"]*", re.sub(r"(?i)[\s:：]*DEF\s*=\s*$", "", head))
        subject = named[-1].strip(" :：") if named else word if "DEF" in head.upper() else ""
        if not subject and "DEF" in head.upper():
            problems.append(Message("kdml_without_word", place=sheet.at(number)))
            continue
        subject = subject or concepts.pop(0).name
        for concept in concepts:
            yield from _facts(subject, concept)


def _facts(subject: str, concept: Concept) -> Iterator[Fact]:
    own = [role for role, value in concept.roles if value.name == _ITSELF]
    if own:  # an event in which the subject takes part
        yield from (Fact(subject, f"{role} of", concept.name) for role in own)
        return
    yield Fact(subject, IS_A, concept.name)
    for role, value in concept.roles:
        if not role:
            yield from _facts(subject, value)
        elif value.name not in _PLACEHOLDERS:
            yield Fact(subject, role, value.name)


def _concept(tree: "Tree[str]") -> Concept:
    if isinstance(tree, str):
        return Concept(tree.strip('"'), ())
    name, *details = tree.children
    roles = []
    for detail in details:
        assert not isinstance(detail, str)
        role, *values = detail.children if detail.data == "role" else ("", detail)
        roles += [(str(role), _concept(value)) for value in values]  # type: ignore[arg-type]
    return Concept(str(name).strip('"').split("|")[-1].replace(" ", ""), tuple(roles))


@cache
def _kdml_parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr")
