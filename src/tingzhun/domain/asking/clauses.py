"""Dividing a turn into its questions. Each name in the text has been replaced by one sign."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tingzhun.domain.questions import SLOT
from tingzhun.language.lexicon import Lexicon

MAX_CLAUSES = 10

_CLAUSE = re.compile(r"(?:[^，。？！；：,.?!;…\n]|(?<=\d)[.:：](?=\d))+[，。？！；：,.?!;…\n]*")
_ASKING = re.compile(
    r"[吗呢啥哪几怎咋谁]|什么|多[少久长远大钱高]|如何|是否|(.)[不没]\1|[不没么]\W*$"
    "|介绍|讲讲|讲一|说说|说一下|告诉|查|推荐|了解|想知道|给我|报一|发我|帮我"
)
# A question may end here although no mark says so.
_ENDING = re.compile(
    r"(?:多少钱?|[吗呢]|在哪[里儿]?(?![一个条些家边])|[开关]门|几[楼层]|好[看玩吃]的|怎么[走去]|多久|(.)不\1)[啊呀]?\s*|\s+|(?=还有|另外|顺便|再[说问讲查]|在说)"
)
_AND = re.compile("以及|还有(?![其别什啥哪没])|[和跟与及、]")
_MIN_PART = 3  # characters


class Clause(NamedTuple):
    asking: str  # the part that asks
    whole: str  # with the statements that lead up to it, or trail it


def clauses_of(text: str) -> list[tuple[str, bool]]:
    """Return a text's clauses, each with whether it is worded as a question."""
    clauses = _CLAUSE.findall(text)
    if len(clauses) > MAX_CLAUSES:  # each costs a pass of the masked LM
        clauses[MAX_CLAUSES - 1 :] = ["".join(clauses[MAX_CLAUSES - 1 :])]
    found = [bool(_ASKING.search(each)) for each in clauses]
    # In 好玩吗，那个象鼻山？ the mark belongs to the first clause.
    follows = [
        False,
        *(own and each[-1] in "，," for own, each in zip(found, clauses, strict=True)),
    ]
    return [
        (each, own or (each[-1] in "？?" and not is_following))
        for each, own, is_following in zip(clauses, found, follows, strict=False)
    ]


def with_statements(clauses: list[tuple[str, bool]]) -> list[Clause]:
    """Give each statement to the question after it, or else to the last."""
    found, waiting = list[Clause](), ""
    for clause, is_question in clauses:
        waiting += clause
        if is_question:
            found.append(Clause(clause, waiting))
            waiting = ""
    if found:
        return [*found[:-1], Clause(found[-1].asking, found[-1].whole + waiting)]
    return [Clause(waiting, waiting)] if waiting else []


def possible_pairs(clause: str, lexicon: Lexicon) -> Iterator[tuple[str, str]]:
    """Yield the two questions that a clause may be, as 电话和地址是多少 is."""
    for ending in _ENDING.finditer(clause):
        first, second = clause[: ending.end()], clause[ending.end() :]
        if min(len(first), len(second)) >= _MIN_PART and all(map(_ASKING.search, (first, second))):
            yield first, second
    for joint in _AND.finditer(clause):
        before, after = clause[: joint.start()], clause[joint.end() :]
        if before and after and not (SLOT.match(before[-1]) or SLOT.match(after)):
            last, leading = lexicon.segment([*before])[-1], lexicon.segment([*after])[0]
            opening = before[: max(before.rfind("的") + 1, _last_slot(before))]
            if re.search("[有啥么些]$", before[: last.start]):
                opening = before[: last.start]
            shared = re.search("[是都有在分].*|[吗呢]", after[leading.stop :])
            yield before + (shared[0] if shared else ""), opening + after


def _last_slot(text: str) -> int:
    return max((each.end() for each in SLOT.finditer(text)), default=0)
