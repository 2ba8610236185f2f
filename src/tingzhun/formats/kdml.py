"""HowNet's KDML, in which a concept is a sememe with roles that hold further concepts."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from tingzhun.core.terms import IS_A, Fact
from tingzhun.formats.tables import Sheet

if TYPE_CHECKING:
    from lark import Lark, Tree

DEEPEST_NESTING = 50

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


@dataclass(frozen=True)
class Concept:
    name: str  # the Chinese half of its sememe
    roles: tuple[tuple[str, "Concept"], ...]  # the role is "" for a concept that only describes it


def parse_kdml(definition: str) -> list[Concept]:
    """Raises ValueError."""
    from lark import UnexpectedInput

    depth = 0
    for brace in re.findall("[{}]", definition):
        depth += 1 if brace == "{" else -1
        if depth > DEEPEST_NESTING:
            raise ValueError(f"concepts are nested more than {DEEPEST_NESTING} deep")
    try:
        tree = _parser().parse(unicodedata.normalize("NFKC", definition))
    except UnexpectedInput as error:
        raise ValueError(f"not valid KDML at character {error.column} of the definition") from None
    return [_concept(child) for child in tree.children]  # type: ignore[arg-type]


def read_kdml(sheet: Sheet, problems: list[str]) -> Iterator[Fact]:
    """A definition's word stands before it on its line, or above it as `W_C=`. With neither, as
    in HowNet's taxonomy, the first concept is the word.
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
            problems.append(f"{sheet.at(number)}: {error}")
            continue
        named = re.findall(r"\w[^\t,;|\"]*", re.sub(r"(?i)[\s:：]*DEF\s*=\s*$", "", head))
        subject = named[-1].strip(" :：") if named else word if "DEF" in head.upper() else ""
        if not subject and "DEF" in head.upper():
            problems.append(f"{sheet.at(number)}: the definition does not say which word it is of")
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
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr")
