"""The role of each name in a question, from the words around it or from a grammar's tags."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tingzhun.domain.grammar import Grammar, GrammarState, spoken_forms
from tingzhun.domain.questions import SLOT
from tingzhun.language.tokens import spoken_tokens

NAME, FROM, TO, PLACE = "name", "from", "to", "place"

ROLES_OF_TAGS = {
    **dict.fromkeys((FROM, "origin", "起点", "出发地"), FROM),
    **dict.fromkeys((TO, "destination", "终点", "目的地"), TO),
    **dict.fromkeys((NAME, "名称"), NAME),
}

_ANY = SLOT.pattern
_BEFORE_ORIGIN = re.compile(
    f"(?:[从由离]|[我人们][们]?(?:现在|这会儿?|目前|已经)?[就正还]?(?:住在?|在|刚到|到了)|现在在|[逛玩游看]完了?|"
    f"出发地是?|起点是?|出了)(?:{_ANY}的?)?$"
)
_AFTER_ORIGIN = re.compile(
    f"(?:这[边儿里]|那[边儿里])?(?:出发|出来|[开坐]?.?[到去往至]{_ANY}|[^，]{{0,3}}怎么[到去]{_ANY})"
)
_IS_IN = re.compile(
    f"{_ANY}[就也都]?(?:是不是|在不|不?是|不)?(?:在|位于|属于|是)(?:{_ANY}，?还是在?)?$"
)
# A starting point need not be listed.
_UNLISTED_ORIGIN = re.compile(r"从((?:(?![这那哪几])\w){2,8}?)(?:出发|[到去坐开走]|过去|怎么|咋)")
_MAX_STEPS = 20_000


def roles_of(text: str, places: Mapping[str, bool], *, is_route: bool) -> dict[str, str]:
    """Return each sign's role. `places` tells which of them stand for something that has parts."""
    roles = {}
    for found in SLOT.finditer(text):
        sign, before, after = found[0], text[: found.start()], text[found.end() :]
        is_qualifier = re.match(f"(?:[省市县]?的|那边的|这边的)?{_ANY}", after)
        if places[sign] and (is_qualifier or _IS_IN.search(before)):
            roles[sign] = PLACE
        elif _BEFORE_ORIGIN.search(before) or _AFTER_ORIGIN.match(after):
            roles[sign] = FROM
        else:
            roles[sign] = TO if is_route else NAME
    if FROM in roles.values() and {NAME, TO}.isdisjoint(roles.values()) and not is_route:
        return {sign: NAME if role == FROM else role for sign, role in roles.items()}
    return roles


def unlisted_origin(text: str) -> str | None:
    return found[1] if (found := _UNLISTED_ORIGIN.search(text)) else None


class Parsed(NamedTuple):
    rule: str
    roles: dict[str, str]  # by sign, for the slots that a tag follows
    tags: tuple[str, ...]  # the others


def parse(
    grammar: Grammar, text: str, names: Mapping[str, tuple[str, Sequence[str]]]
) -> Parsed | None:
    """Parse a text whose signs stand for these names, each with its kinds."""
    tokens, starts = list[str](), dict[int, tuple[str, int]]()
    for piece in re.split(f"({_ANY})", text):
        own = spoken_tokens((names[piece][0] if piece in names else piece).lower())
        if piece in names:
            starts[len(tokens)] = piece, len(tokens) + len(own)
        tokens += own

    def ways(word: str, kind: str | None, place: int) -> Iterator[tuple[int, str]]:
        if kind is None:
            forms = (f for f in spoken_forms(word) if f == (*tokens[place : place + len(f)],))
            yield from ((place + len(form), "") for form in forms)
        elif place in starts and kind in names[starts[place][0]][1]:
            yield starts[place][1], starts[place][0]

    waiting: list[tuple[GrammarState, int, str, Parsed]]
    waiting = [(state, 0, "", Parsed(rule, {}, ())) for rule, state in grammar.starts.items()]
    seen: set[tuple[GrammarState, int]] = set()
    while waiting and len(seen) < _MAX_STEPS:
        state, place, sign, so_far = waiting.pop()
        if (state, place) in seen:
            continue
        seen.add((state, place))
        for word, kind, following, _, tags in grammar.steps(state):
            roles = so_far.roles | ({sign: tags[0]} if sign and tags else {})
            longer = Parsed(so_far.rule, roles, so_far.tags + tags[bool(sign) :])
            if following is None and place == len(tokens):
                return longer
            if following is not None:
                waiting += [(following, *way, longer) for way in ways(word, kind, place)]
    return None
