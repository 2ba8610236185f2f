"""What is wrong with a pack, and which of its names will be hard to tell by sound."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message, message_of
from tingzhun.domain.grammar import Grammar
from tingzhun.domain.knowledge import Knowledge
from tingzhun.domain.names import Name, gather_names
from tingzhun.domain.pack import pack_files, read_pack
from tingzhun.domain.pack_writing import recorded
from tingzhun.domain.pronunciations import Symbol, pronunciations
from tingzhun.formats.jsgf import read_jsgf
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.pinyin import spell

_COMMON_WORD = -14.0  # log frequency


@dataclass(frozen=True)
class Report:
    summary: str
    errors: list[str]
    homophones: list[str]
    clashes: list[str]  # with common words


def check_pack(folder: Path, lexicon: Lexicon) -> Report:
    errors: list[str] = []
    pack = read_pack(folder, lexicon, errors)
    names = gather_names(pack.terms)
    knowledge = Knowledge(pack.facts)
    errors += [
        Message("circular_fact", entity=entity, names="、".join(homes))
        for entity, homes in knowledge.homes.items()
        if entity in knowledge.ancestors([entity])
    ]
    errors += [
        Message("missing_enrolment", place=folder / path, term=term)
        for term, _, path in recorded(folder)
        if path and not (folder / path).is_file()
    ]
    for path in pack_files(folder)["grammar"]:
        try:
            Grammar(read_jsgf(path), {kind for name in names.values() for kind in name.kinds})
        except FormatError as error:
            errors.append(message_of(error))
    by_syllables: dict[tuple[int | str, ...], dict[str, tuple[Name, str]]] = defaultdict(dict)
    for name in names.values():
        try:
            for pronunciation in pronunciations(name):
                syllables = tuple(
                    s if isinstance(s, str) else s.base for s in pronunciation.symbols
                )
                by_syllables[syllables].setdefault(
                    name.text, (name, _spelled(pronunciation.symbols))
                )
        except ValueError as error:
            errors += (
                [] if name.is_short else [Message("cause", place=name.terms[0].origin, cause=error)]
            )
    homophones = [
        "; ".join(_described(*each, knowledge) for each in group.values())
        for group in by_syllables.values()
        if len({name.entities for name, _ in group.values()}) > 1
    ]
    clashes = [
        f"{'、'.join(group)}: {'、'.join(words)}"
        for syllables, group in by_syllables.items()
        if (words := [w for w in lexicon.words_said(syllables, _COMMON_WORD) if w not in group])
    ]
    counts = len({term.text for term in pack.terms}), len(pack.facts), len(pack.examples)
    summary = "{:,} terms, {:,} facts and {:,} questions".format(*counts)
    return Report(summary, errors, list(dict.fromkeys(homophones)), list(dict.fromkeys(clashes)))


def _spelled(symbols: tuple[Symbol, ...]) -> str:
    return " ".join(symbol if isinstance(symbol, str) else spell(symbol) for symbol in symbols)


def _described(name: Name, reading: str, knowledge: Knowledge) -> str:
    homes = dict.fromkeys(home for each in name.entities for home in knowledge.homes.get(each, ()))
    return f"{name.text} ({', '.join([reading, *homes])})"
