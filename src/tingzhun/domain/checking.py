"""What is wrong with a pack, and which of its names will be hard to tell by sound."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message, message_of
from tingzhun.domain.asking.answers import Answers
from tingzhun.domain.asking.question_types import grouped
from tingzhun.domain.asking.similarity import Encoder
from tingzhun.domain.grammar import Grammar
from tingzhun.domain.index import entity_kinds, pack_names
from tingzhun.domain.knowledge import Knowledge
from tingzhun.domain.names import Name, kinds_of
from tingzhun.domain.pack import Pack, pack_files, read_pack
from tingzhun.domain.pack_writing import recorded
from tingzhun.domain.pronunciations import Symbol, pronunciations
from tingzhun.domain.question_patterns import make_patterns
from tingzhun.domain.questions import readable
from tingzhun.formats.jsgf import read_jsgf
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.masked_lm import MaskedLM
from tingzhun.language.pinyin import spell
from tingzhun.runtime.checkpoint import Checkpoint

_COMMON_WORD = -14.0  # log frequency


@dataclass(frozen=True)
class Report:
    summary: str
    errors: list[str]
    kindless: list[str]  # terms
    unanswerable: list[str]  # types, each with its cause
    groups: list[str]  # of the examples that have no type
    homophones: list[str]
    clashes: list[str]  # with common words


def check_pack(folder: Path, lexicon: Lexicon, bert: str | Path) -> Report:
    errors: list[str] = []
    pack = read_pack(folder, lexicon, errors)
    names = pack_names(pack, lexicon)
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
            Grammar(read_jsgf(path), kinds_of(names.values()))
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
    kinds = entity_kinds(pack)
    return Report(
        summary,
        errors,
        [entity for entity, own in kinds.items() if not own],
        _unanswerable(pack, Answers(pack.answers, pack.facts, kinds)),
        _groups(pack, names, lexicon, bert),
        list(dict.fromkeys(homophones)),
        list(dict.fromkeys(clashes)),
    )


def _unanswerable(pack: Pack, answers: Answers) -> list[str]:
    types = dict.fromkeys([*(each.type for each in pack.examples if each.type), *answers.rules])
    return [
        Message(
            "no_facts_for_type", name=label, names="、".join(r.listed or r.relation for r in own)
        )
        if (own := answers.rules.get(label))
        else Message("no_answer_for_type", name=label)
        for label in answers.unanswerable(types)
    ]


def _groups(pack: Pack, names: dict[str, Name], lexicon: Lexicon, bert: str | Path) -> list[str]:
    """Describe each group by the name that it goes by, and by its examples."""
    if all(example.type for example in pack.examples):
        return []
    kinds = kinds_of(names.values())
    patterns = make_patterns(pack, names, kinds, lexicon)
    groups = defaultdict(list)
    for text, label in grouped(patterns, kinds, Encoder(MaskedLM(Checkpoint(bert)))):
        groups[label].append(readable(text, kinds))
    return [f"{label}" + "".join(f"\n    {e}" for e in own) for label, own in groups.items()]


def _spelled(symbols: tuple[Symbol, ...]) -> str:
    return " ".join(symbol if isinstance(symbol, str) else spell(symbol) for symbol in symbols)


def _described(name: Name, reading: str, knowledge: Knowledge) -> str:
    homes = dict.fromkeys(home for each in name.entities for home in knowledge.homes.get(each, ()))
    return f"{name.text} ({', '.join([reading, *homes])})"
