"""What a pack replies to a turn, whether that was spoken or typed."""

import json
from dataclasses import dataclass
from typing import Literal

from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message
from tingzhun.core.terms import Fact

MAX_TURN_LENGTH = 500  # characters
MAX_TURN_SECONDS = 60

Reason = Literal[
    "no_speech",
    "unknown_question",
    "missing_name",
    "unknown_name",
    "ambiguous_name",
    "no_fact",
]


@dataclass(frozen=True, slots=True)
class Slot:
    role: str  # name, from, to, place, date, time, count, or a grammar's tag
    text: str  # as it was said
    kind: str = ""  # of a name, or of what is counted
    entities: tuple[str, ...] = ()  # the listed terms that it may stand for; none if it is unknown
    value: str | int | None = None  # a date as 2027-03-01, a time as 15:30, or a count


@dataclass(frozen=True, slots=True)
class Asked:
    """One question of a turn. It has an answer, or a reason with a message in its place."""

    text: str
    type: str | None  # None if the pack has none for it
    slots: tuple[Slot, ...] = ()
    facts: tuple[Fact, ...] = ()  # on which the answer rests
    answer: str | None = None
    reason: Reason | None = None
    message: str | None = None  # for the one who asked
    example: str | None = None  # the nearest of the pack's, with its slots marked
    likeness: float = 0  # to that example, from 0 to 1


@dataclass(frozen=True, slots=True)
class Premise:
    """The turn put `term` in `place`, but the facts have it in `homes`."""

    term: str
    place: str
    homes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Context:
    """What the next turn may leave out."""

    entities: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    unknown: str = ""  # the last name, if the pack lacks it

    @classmethod
    def of(cls, given: object) -> "Context":
        """Return a context from itself, from its JSON or that JSON's text, or from None."""
        if isinstance(given, Context):
            return given
        try:
            fields = json.loads(given or "null") if isinstance(given, str) else given
            context = cls(**{**({} if fields is None else fields)})  # type: ignore[dict-item]
            lists = context.entities, context.types
            "".join([*context.entities, *context.types, context.unknown]).encode()  # all are text
            if all(isinstance(each, list | tuple) for each in lists):
                return cls(tuple(context.entities), tuple(context.types), context.unknown)
        except (TypeError, ValueError, RecursionError):
            pass
        raise FormatError(Message("bad_context"))


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    questions: tuple[Asked, ...]
    conflicts: tuple[Premise, ...]
    context: Context


NO_CONTEXT = Context()
