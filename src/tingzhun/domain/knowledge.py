"""Facts between entities, and what they say of a sentence that names two of them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from tingzhun.core.terms import BELONG, IS_A, Fact

_OF = re.compile("[的里]?|里的|境内的?|这边的|那边的")
_IS_IN = re.compile("(?:就|也|都)?是?(?:在|位于|坐落[在于]|地处|属于)")
_DOUBT_BEFORE = re.compile("(?:不是|并非|没有|是否|是不是|如果|假如|要是|以为|难道)[^，。？]{0,2}$")
_ASKED = re.compile("[省市县区]?的?(?:吗|么|吧|嘛|？|不|没|还是|或|，?[对是](?:吗|吧|不))")
_NOT_INSIDE = re.compile(
    "[省市县区]?的?(?:以?[东南西北]|附近|旁|周[边围]|边上|隔壁|对面|之?外|[和与跟到至])"
)


class NamePair(NamedTuple):
    """Two names, as the entities that each may stand for, and the words around them."""

    before: str
    first: Sequence[str]
    between: str
    second: Sequence[str]
    after: str


class Named(NamedTuple):
    """A part of a sentence. It has entities if it is a name."""

    text: str
    entities: tuple[str, ...]


class Claim(NamedTuple):
    is_true: bool
    member: int  # which name is said to belong to the other: 0 or 1


class Knowledge:
    def __init__(self, facts: Iterable[Fact]) -> None:
        self.homes: dict[str, list[str]] = {}
        self._related: dict[str, set[str]] = defaultdict(set)
        for subject, relation, value in facts:
            if relation == BELONG:
                self.homes.setdefault(subject, []).append(value)
            elif relation != IS_A:
                self._related[subject].add(value)
        self._places = {home for homes in self.homes.values() for home in homes}

    def ancestors(self, entities: Iterable[str]) -> set[str]:
        """Return all that they belong to, however indirectly."""
        found: set[str] = set()
        waiting = list(entities)
        while waiting:
            fresh = set(self.homes.get(waiting.pop(), ())) - found
            found |= fresh
            waiting += fresh
        return found

    def is_place(self, entities: Iterable[str]) -> bool:
        return not self._places.isdisjoint(entities)

    def denies(self, thing: Sequence[str], place: Sequence[str]) -> bool:
        """Return whether the facts have the thing elsewhere."""
        claim = self._belonging(thing, place, member=0)
        return claim is not None and not claim.is_true

    def judge(self, name_pair: NamePair) -> Claim | None:
        """Return what the pair claims, if the facts settle it.

        A route or a denial claims nothing.
        """
        before, first, between, second, after = name_pair
        if _OF.fullmatch(between):
            claim = self._belonging(second, first, member=1)
            if (claim is None or not claim.is_true) and self._are_related(first, second):
                return Claim(is_true=True, member=1)
            is_list = not between and not self._places.isdisjoint(second)  # 昆明大理丽江
            is_open = is_list or (before.endswith("是") and _ASKED.match(after) is not None)
        elif _IS_IN.fullmatch(between):
            claim = self._belonging(first, second, member=0)
            is_open = bool(_ASKED.match(after) or _NOT_INSIDE.match(after))
        else:
            return None
        if claim and not claim.is_true and (is_open or _DOUBT_BEFORE.search(before)):
            return None
        return claim

    def false_claims(self, parts: Sequence[Named]) -> Iterator[tuple[int, int]]:
        """Yield each wrongly placed part's index, and that of the part that it is put in."""
        texts = [part.text for part in parts]
        for pair in pairwise(index for index, part in enumerate(parts) if part.entities):
            one, other = pair
            before, between = "".join(texts[:one]), "".join(texts[one + 1 : other])
            first, second = parts[one].entities, parts[other].entities
            claim = self.judge(
                NamePair(before, first, between, second, "".join(texts[other + 1 :]))
            )
            if claim and not claim.is_true:
                yield pair[claim.member], pair[1 - claim.member]

    def _belonging(self, thing: Sequence[str], place: Sequence[str], member: int) -> Claim | None:
        above = self.ancestors(thing)
        if not above.isdisjoint(place):
            return Claim(True, member)
        homes = {home for each in thing for home in self.homes.get(each, ())}
        # What is only known to be in 丽江 may well be in any part of 丽江.
        may_be = not self.ancestors(place).isdisjoint({*homes, *thing}) or {*place} & {*thing}
        if not homes or may_be or self._places.isdisjoint(place):
            return None
        return Claim(False, member)

    def _are_related(self, first: Sequence[str], second: Sequence[str]) -> bool:
        return any(
            not self._related.get(one, set()).isdisjoint(others)
            for ones, others in ((first, second), (second, first))
            for one in ones
        )
