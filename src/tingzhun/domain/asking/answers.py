"""Answers, which are a pack's facts in its own wording, and corrections of false premises."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from tingzhun.core.terms import BELONG, AnswerRule, Fact
from tingzhun.domain.knowledge import Knowledge
from tingzhun.domain.names import region_stem

MAX_LISTED = 10  # in the answer's text; `facts` has them all

_BLANKS = set(
    "/ ／ \\ - -- — —— ？ ? 暂无 未知 不详 待定 n/a null".split()
)  # cells that hold no fact
_FIELD = re.compile(r"\{(name|value|relation)}")


class Answers:
    def __init__(
        self, rules: Iterable[AnswerRule], facts: Sequence[Fact], kinds: Mapping[str, Sequence[str]]
    ) -> None:
        """`kinds` has each entity's, the most prominent entity first."""
        self.knowledge, self.kinds = Knowledge(facts), kinds
        self.rules: dict[str, list[AnswerRule]] = defaultdict(list)
        for rule in rules:
            self.rules[rule.type].append(rule)
        self._facts: dict[tuple[str, str], list[Fact]] = defaultdict(list)
        for fact in facts:
            if fact.object.lower() not in _BLANKS:
                self._facts[fact.subject, fact.relation.lower()].append(fact)

    def is_fixed(self, question_type: str) -> bool:
        """Return whether the type has a reply that needs no name."""
        return not all(rule.relation for rule in self.rules.get(question_type, ()))

    def answer(self, question_type: str, entity: str) -> tuple[str, tuple[Fact, ...]] | None:
        """Return the answer of the type's first rule that has facts, and those facts."""
        for rule in self.rules.get(question_type, ()):
            facts, value = self._look_up(rule, entity)
            if facts or not rule.relation:
                return _worded(rule, entity, value), facts
        return None

    def correction(self, entity: str, place: Sequence[str]) -> tuple[str, tuple[Fact, ...]]:
        """Say where it is, at the level of the place where it is not."""
        homes = self.knowledge.homes
        level = {home for each in place for home in homes.get(each, ())}
        above = sorted(self.knowledge.ancestors([entity]))
        right = [each for each in above if not level.isdisjoint(homes.get(each, ()))]
        where = "、".join(map(region_stem, right or homes[entity]))
        facts = tuple(Fact(entity, BELONG, each) for each in right or homes[entity])
        return f"{entity}在{where}，不在{region_stem(place[0])}。", facts

    def unanswerable(self, types: Iterable[str]) -> list[str]:
        """Return the types for which no entity has an answer."""
        return [own for own in types if not any(self.answer(own, each) for each in self.kinds)]

    def _look_up(self, rule: AnswerRule, entity: str) -> tuple[tuple[Fact, ...], str]:
        if rule.listed:
            members = [e for e in self._members.get(entity, ()) if rule.listed in self.kinds[e]]
            more = f"等{len(members)}个" * (len(members) > MAX_LISTED)
            facts = tuple(Fact(each, BELONG, entity) for each in members)
            return facts, "、".join(members[:MAX_LISTED]) + more
        facts = tuple(self._facts.get((entity, rule.relation.lower()), ()))
        if rule.relation == BELONG and len(facts) == 1:  # a county alone says little
            outer = self._facts.get((facts[0].object, BELONG), [])
            facts = (*outer, *facts) if len(outer) == 1 else facts
            return facts, "".join(fact.object for fact in facts)
        values = (f.object + rule.unit * f.object[-1].isdecimal() for f in facts)
        return facts, "、".join(value.rstrip("。") for value in values)

    @cached_property
    def _members(self) -> dict[str, list[str]]:
        members = defaultdict(list)
        for entity in self.kinds:
            for home in self.knowledge.ancestors([entity]):
                members[home].append(entity)
        return members


def _worded(rule: AnswerRule, entity: str, value: str) -> str:
    fields = {"name": entity, "value": value, "relation": rule.relation}
    return _FIELD.sub(lambda field: fields[field[1]], rule.wording)
