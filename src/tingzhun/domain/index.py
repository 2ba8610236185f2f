"""What a pack needs in order to reply, in the plain form in which it is cached."""

import hashlib
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.terms import REGION, AnswerRule, Fact
from tingzhun.domain.knowledge import Knowledge
from tingzhun.domain.names import Name, casual_names, gather_names, key_of, stem_of
from tingzhun.domain.pack import Pack
from tingzhun.domain.questions import Pattern
from tingzhun.formats.npz import json_array, json_value
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.pinyin import read


class Listed(NamedTuple):
    text: str
    entities: list[str]
    stem: str  # without the places that it opens with
    sound: str  # as `sound_of` gives it


def sound_of(text: str) -> str:
    """Return its syllables and tones, or "" if it has a letter that has none."""
    syllables = read(text)
    return " ".join(f"{s.base}.{s.tone}" for s in syllables if s) if all(syllables) else ""


def pack_names(pack: Pack, lexicon: Lexicon) -> dict[str, Name]:
    """Return a pack's names by their keys, and if it has questions, the casual ones too."""
    names, knowledge = gather_names(pack.terms), Knowledge(pack.facts)
    casual: dict[str, Name] = {}
    for name in names.values() if pack.examples or pack.answers else ():
        terms = [term for term in name.terms if term.kind != REGION]
        stem = stem_of(name.text, knowledge.ancestors(name.entities))
        for text in casual_names(stem, lexicon) if terms else ():
            casual.setdefault(key_of(text), Name(text, is_short=True)).terms += terms
    return names | {key: name for key, name in casual.items() if key not in names}


def entity_kinds(pack: Pack) -> dict[str, list[str]]:
    """Return each entity's kinds. The entity with the greatest weight comes first."""
    kinds: dict[str, list[str]] = {}
    for term in sorted(pack.terms, key=lambda term: -term.weight):
        own = kinds.setdefault(term.text, [])
        own += [term.kind] if term.kind and term.kind not in own else []
    return kinds


def index_array(
    pack: Pack, names: Iterable[Name], patterns: list[Pattern], kinds: list[str]
) -> NDArray[np.uint8]:
    above = Knowledge(pack.facts).ancestors
    listed = [
        (
            name.text,
            name.entities,
            stem_of(name.text, above(name.entities)),
            sound_of(name.text) if patterns else "",
        )
        for name in names
    ]
    return json_array([listed, entity_kinds(pack), pack.facts, pack.answers, patterns, kinds])


class PackIndex:
    """It is read at its first use, and equals any other with the same content."""

    def __init__(self, array: NDArray[np.uint8]) -> None:
        self._array, self._digest = array, hashlib.sha256(array.tobytes()).digest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PackIndex) and self._digest == other._digest

    def __hash__(self) -> int:
        return hash(self._digest)

    @cached_property
    def content(self) -> "Content":
        names, entities, facts, answers, patterns, kinds = json_value(self._array)
        return Content(
            [Listed(*each) for each in names],
            entities,
            [Fact(*each) for each in facts],
            [AnswerRule(*each) for each in answers],
            [Pattern(*each) for each in patterns],
            kinds,
        )


class Content(NamedTuple):
    names: list[Listed]
    entity_kinds: Mapping[str, list[str]]
    facts: list[Fact]
    answers: list[AnswerRule]
    patterns: list[Pattern]
    kinds: list[str]  # as the patterns' slots number them
