"""JSpeech Grammar Format (JSGF 1.0)."""

import math
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message
from tingzhun.formats.files import read_text

if TYPE_CHECKING:
    from lark import Lark

GRAMMAR_SUFFIXES = (".jsgf", ".gram")

_GRAMMAR = r"""
    start: (_NAMING | load | rule)*
    load: "import" RULE ";"
    rule: [PUBLIC] RULE "=" choice ";"
    choice: option ("|" option)*
    option: [WEIGHT] _item+
    _item: WORD | QUOTED | RULE | "(" choice ")" | optional | star | plus | tagged
    optional: "[" choice "]"
    star: _item "*"
    plus: _item "+"
    tagged: _item TAG
    PUBLIC: "public"
    _NAMING: /grammar\s+[^;\s]+\s*;/
    RULE: /<[^<>\s]+>/
    WEIGHT: /\/\s*(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?f?\s*\//
    TAG: /\{(\\.|[^\\}])*\}/s
    QUOTED: /"(\\.|[^\\"])*"/
    WORD: /[^\s;=|*+<>()\[\]{}"\/]+/
    %ignore /\s+|#JSGF[^;\n]*;?|\/\/[^\n]*/
    %ignore /\/\*.*?\*\//s
"""
_TYPED_IN_CHINESE = str.maketrans("；｜＝（）［］＜＞", ";|=()[]<>")
_MAX_NESTING = 50


@dataclass(frozen=True, eq=False)
class Expansion:
    form: Literal["word", "rule", "tag", "sequence", "choice", "repeat"]
    text: str = ""  # the word, the tag, or the rule's full name
    parts: tuple["Expansion", ...] = ()
    scores: tuple[float, ...] = ()  # of a choice's parts: log weight over the greatest
    origin: str = ""  # of a rule reference


NOTHING = Expansion("sequence")


@dataclass(frozen=True)
class Rules:
    bodies: dict[str, Expansion]  # by full name; a reference to any other name is a slot
    public: tuple[str, ...]


def read_jsgf(path: Path) -> Rules:
    """Read a grammar's rules. An imported grammar is the file of its name beside this one."""
    bodies = {"NULL": NOTHING, "VOID": Expansion("choice")}
    public = _read_file(path, bodies, {})
    if not public:
        raise FormatError(Message("no_public_rule", place=path))
    return Rules(bodies, tuple(public.values()))


def _read_file(
    path: Path, bodies: dict[str, Expansion], files: dict[Path, dict[str, str]]
) -> dict[str, str]:
    """Add the file's rules to `bodies`, and give the full names of the public ones."""
    from lark import UnexpectedInput

    if path in files:
        return files[path]
    try:
        statements: Any = _parser().parse(read_text(path).translate(_TYPED_IN_CHINESE)).children
    except UnexpectedInput as error:
        raise FormatError(
            Message("bad_jsgf", place=f"{path}, line {error.line}", column=error.column)
        ) from None
    rules = [each.children for each in statements if each.data == "rule"]
    own = {name[1:-1]: f"{path.stem}.{name[1:-1]}" for _, name, _ in rules}
    files[path] = {name[1:-1]: own[name[1:-1]] for public, name, _ in rules if public}
    names: dict[str, str] = {}
    for [name] in (each.children for each in statements if each.data == "load"):
        package, _, wanted = name[1:-1].rpartition(".")
        stem = package.rpartition(".")[2]
        beside = [p for p in path.parent.iterdir() if p.stem == stem and _is_grammar(p)]
        offered = _read_file(min(beside), bodies, files) if beside else {}
        if not offered or wanted not in ("*", *offered):
            raise FormatError(
                Message("unknown_import", place=f"{path}, line {name.line}", name=name)
            )
        names |= {short: full for short, full in offered.items() if wanted in ("*", short)}
    for _, name, body in rules:
        if own[name[1:-1]] in bodies:
            raise FormatError(
                Message("rule_repeated", place=f"{path}, line {name.line}", name=name)
            )
        bodies[own[name[1:-1]]] = _expansion(body, names | own, path, 0)
    return files[path]


def _is_grammar(path: Path) -> bool:
    return path.suffix.lower() in GRAMMAR_SUFFIXES


def _expansion(node: Any, names: dict[str, str], path: Path, depth: int) -> Expansion:
    if depth > 2 * _MAX_NESTING:
        raise FormatError(Message("brackets_too_deep", place=path, maximum=_MAX_NESTING))
    if isinstance(node, str):
        kind, line = node.type, node.line  # type: ignore[attr-defined]
        text = str(node) if kind == "WORD" else re.sub(r"\\(.)", r"\1", node[1:-1]).strip()
        if kind == "RULE":
            full = names.get(text) or ".".join(text.split(".")[-2:])
            return Expansion("rule", full, origin=f"{path}, line {line}")
        return Expansion("tag" if kind == "TAG" else "word", text)
    children = node.children[1:] if node.data == "option" else node.children
    parts = tuple(_expansion(child, names, path, depth + 1) for child in children)
    match node.data:
        case "choice":
            weights = [float((each.children[0] or "1").strip("/f ")) for each in children]
            if math.inf in weights:
                raise FormatError(Message("rule_weight_too_large", place=path))
            kept = [(part, w) for part, w in zip(parts, weights, strict=True) if w > 0]
            greatest = max(weights)
            scores = tuple(math.log(weight) - math.log(greatest) for _, weight in kept)
            return Expansion("choice", parts=tuple(part for part, _ in kept), scores=scores)
        case "optional":
            return Expansion("choice", parts=(*parts, NOTHING), scores=(0, 0))
        case "star":
            return Expansion("repeat", parts=parts)
        case "plus":
            return Expansion("sequence", parts=(*parts, Expansion("repeat", parts=parts)))
    return Expansion("sequence", parts=parts)


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr")
