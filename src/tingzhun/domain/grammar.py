"""A JSGF grammar as an automaton, whose states are made only as they are reached."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message
from tingzhun.formats.jsgf import Expansion, Rules
from tingzhun.language.numbers.readings import number_readings
from tingzhun.language.tokens import TOKEN, to_script

MAX_PENDING = 500  # how far a state may look ahead, which only left recursion exceeds
_MAX_STATES = 100_000  # looked at between two words
_MAX_USES = 30  # of each part, on average, at the starts of rules

GrammarState = tuple[Expansion, ...]  # what is still to be said


class Step(NamedTuple):
    word: str  # "" for a slot, and for the end
    kind: str | None  # of a slot
    following: GrammarState | None  # None at the end
    score: float
    tags: tuple[str, ...]  # passed on the way


class Grammar:
    def __init__(self, rules: Rules, kinds: Collection[str]) -> None:
        """Check the rules. An undefined one is a slot for the names of that kind."""
        self._bodies = rules.bodies
        self.starts = {name.partition(".")[2]: (Expansion("rule", name),) for name in rules.public}
        parts = {part for body in rules.bodies.values() for part in _within(body)}
        self.words = sorted({part.text for part in parts if part.form == "word"})
        self.steps = lru_cache(10_000)(self._steps)
        for part in sorted(parts, key=lambda part: part.origin):
            if part.form == "rule" and part.text not in rules.bodies and part.text not in kinds:
                raise FormatError(Message("unknown_rule", place=part.origin, text=part.text))
        self._looked_at = 0
        for name in rules.bodies:
            self.steps((Expansion("rule", name),))  # finds left recursion before any speech does
            if self._looked_at > 2 * _MAX_STATES + _MAX_USES * len(parts):
                raise FormatError(Message("grammar_too_deep"))

    def _steps(self, state: GrammarState) -> list[Step]:
        steps = []
        waiting: list[tuple[GrammarState, float, tuple[str, ...]]] = [(state, 0, ())]
        seen = set()
        while waiting:
            pending, score, tags = waiting.pop()
            if pending in seen:
                continue
            seen.add(pending)
            if not pending:
                steps.append(Step("", None, None, score, tags))
                continue
            head, rest = pending[0], pending[1:]
            if len(seen) > _MAX_STATES:
                raise FormatError(Message("grammar_too_wide"))
            if head.form == "word" and not TOKEN.search(head.text):  # punctuation is not said
                waiting.append((rest, score, tags))
            elif head.form == "word":
                steps.append(Step(head.text, None, rest, score, tags))
            elif head.form == "rule" and head.text not in self._bodies:
                steps.append(Step("", head.text, rest, score, tags))
            elif head.form == "rule":
                if len(rest) > len(state) + MAX_PENDING:
                    raise FormatError(Message("left_recursion", place=head.origin))
                waiting.append(((self._bodies[head.text], *rest), score, tags))
            elif head.form == "tag":
                waiting.append((rest, score, (*tags, head.text)))
            elif head.form == "sequence":
                waiting.append(((*head.parts, *rest), score, tags))
            elif head.form == "repeat":
                waiting += [(rest, score, tags), ((*head.parts, *pending), score, tags)]
            else:
                options = reversed(list(zip(head.parts, head.scores, strict=True)))
                waiting += [((part, *rest), score + own, tags) for part, own in options]
        self._looked_at += len(seen)
        return steps


@lru_cache(100_000)
def spoken_forms(word: str) -> list[tuple[str, ...]]:
    """Return the tokens that a grammar's word may have in a lattice, in lower case."""
    forms: list[tuple[str, ...]] = [()]
    for token in TOKEN.findall(to_script(word, "simplified").lower()):
        ways = [(token,)] if token[0].isalpha() else list(map(tuple, number_readings(token)))
        forms = [form + way for form in forms for way in ways][:24]
    return forms


def _within(expansion: Expansion) -> Iterator[Expansion]:
    found, waiting = set(), [expansion]
    while waiting:  # `x+` holds x twice, so a plain recursion could take exponential time
        if (part := waiting.pop()) not in found:
            found.add(part)
            waiting += part.parts
            yield part
