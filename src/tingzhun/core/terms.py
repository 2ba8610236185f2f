"""What a domain is made of: terms, and facts about them."""

from dataclasses import dataclass, field
from typing import NamedTuple

MAX_TERMS = 1_000_000  # in one list
MAX_TERM_LENGTH = 64  # characters
BELONG = "belong"
IS_A = "isa"
REGION = "地区"  # the kind of a place that is named only as the home of others


@dataclass(frozen=True, slots=True)
class Term:
    text: str
    kind: str = ""
    readings: tuple[str, ...] = ()  # pinyin, in place of the dictionary's
    aliases: tuple[str, ...] = ()  # other names, which are written as they are said
    sounds_like: tuple[str, ...] = ()  # characters, Latin words or pinyin to be written as `text`
    weight: float = 1  # how likely it is, beside the others in its list
    unless: tuple[str, ...] = ()  # words whose presence in an utterance rules it out
    places: tuple[str, ...] = ()  # what it belongs to
    chain: tuple[str, ...] = field(default=(), compare=False)  # its row's places, smallest first
    properties: tuple[tuple[str, str], ...] = field(default=(), compare=False)  # other columns
    origin: str = field(default="", compare=False)  # file and line, for messages


class Fact(NamedTuple):
    subject: str
    relation: str
    object: str


class AnswerRule(NamedTuple):
    """How a type of question is answered."""

    type: str
    relation: str  # "" if the wording is the whole answer
    wording: str  # with {name}, {value} and {relation}
    listed: str = ""  # the kind of the things that belong to the name, if they are the value
    unit: str = ""  # for a value that ends in a digit
