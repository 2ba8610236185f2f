"""All that a search is told, and how it is loaded from users' files."""

import json
import math
import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Self

from tingzhun.acoustic.examples import Examples
from tingzhun.core.errors import BadLineWarning
from tingzhun.core.messages import Message, load_message
from tingzhun.core.terms import Fact, Term
from tingzhun.core.weights import Voice
from tingzhun.domain.compiling import (
    compile_file,
    compile_pack,
    compile_terms,
    compile_words,
    word_library,
    wording_library,
)
from tingzhun.domain.grammar import Grammar
from tingzhun.domain.index import PackIndex
from tingzhun.domain.index_cache import Arrays, cached_index
from tingzhun.domain.knowledge import Knowledge
from tingzhun.domain.library import Library
from tingzhun.domain.pack import find_pack, pack_files
from tingzhun.domain.passages import Passages
from tingzhun.domain.questions import Pattern, Questions
from tingzhun.domain.text_mining import new_words
from tingzhun.formats.documents import read_document
from tingzhun.formats.files import Upload
from tingzhun.formats.jsgf import read_jsgf
from tingzhun.formats.npz import json_value
from tingzhun.language.accents import mergers_of
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.tokens import to_script

_MAX_WARNINGS = 10  # for one file or pack

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class TypedTerms:
    """A list that was typed for a recording. It is compiled into that recording's own folder."""

    text: str
    folder: Path

    def index(self) -> Arrays:
        file = Upload("", self.text.encode())
        return cached_index([file], partial(compile_file, file), folder=self.folder)


@dataclass(frozen=True)
class Wording:
    """How a topic is written about, or how a speaker talks."""

    phrases: Library
    passages: Passages

    @classmethod
    def of(cls, texts: Sequence[str], lexicon: Lexicon) -> Self:
        return cls(wording_library(texts, lexicon), Passages(texts, lexicon))


@dataclass(frozen=True)
class Guidance:
    libraries: tuple[Library, ...] = ()  # of names, one for each list
    phrases: tuple[Library, ...] = ()  # of the wording of questions and of the grammar
    knowledge: Knowledge | None = None
    questions: Questions | None = None
    grammar: Grammar | None = None
    term_weight: float = 1
    learned: tuple[Library, ...] = ()  # of words, from corrections or from a topic
    wording: tuple[Wording, ...] = ()
    accent: str | None = None
    gender: str | None = None
    voice: Voice | None = None
    examples: Examples | None = None  # of the speaker, for a second hearing
    pack: PackIndex | None = None  # which replies to questions
    problems: tuple[str, ...] = field(default=(), compare=False)  # lines that were left out

    def __post_init__(self) -> None:
        if not 0 <= self.term_weight < math.inf:
            raise ValueError(f"term_weight must be a number from 0 up, not {self.term_weight}")
        mergers_of(self.accent)  # refuses a bad pair

    @property
    def has_terms(self) -> bool:
        given = self.libraries or self.grammar or self.learned or self.wording
        return bool(given) and self.term_weight > 0

    def without_replies(self) -> Self:
        """Return it for a caller who replies to a whole turn, and not to each utterance."""
        return replace(self, pack=None)

    def with_topic(self, text: str) -> Self:
        """Add the new words and the wording of an agenda, slides or earlier minutes."""
        lexicon, text = Lexicon(), to_script(text, "simplified")
        learned = word_library(new_words(text, lexicon), lexicon)
        wording = Wording.of([text], lexicon)
        return replace(self, learned=(*self.learned, learned), wording=(*self.wording, wording))

    @classmethod
    def load(
        cls,
        *,
        terms: Iterable[str | Term] = (),
        term_files: Iterable[PathLike] = (),
        domain: PathLike | None = None,
        grammar: PathLike | None = None,
        term_weight: float = 1,
        topic: PathLike | None = None,
        accent: str | None = None,
        gender: str | None = None,
        typed: TypedTerms | None = None,
    ) -> Self:
        """Load terms, a pack, a grammar and a topic.

        Files are compiled once and cached. `terms` are compiled each time, and never stored.
        """
        if isinstance(terms, str) or isinstance(term_files, str | os.PathLike):
            raise TypeError("terms and term_files are lists, even with one item")
        given = [Term(t, origin="terms") if isinstance(t, str) else t for t in terms]
        given = [term for term in given if term.text.strip()]  # as a list's empty lines are
        indexes = [compile_terms(given)] if given else []
        for path in dict.fromkeys(map(Path, term_files)):
            indexes.append(cached_index([path], partial(compile_file, path)))
        if typed is not None:
            indexes.append(typed.index())
        if domain is not None:
            folder = find_pack(os.fspath(domain))
            files = pack_files(folder)
            sources = [path for role in files if role != "grammar" for path in files[role]]
            indexes.append(cached_index(sources, partial(compile_pack, folder)))
            grammar = grammar or next(iter(files["grammar"]), None)
        notes = [json_value(index["notes"]) for index in indexes]
        problems = [list(map(load_message, note["problems"])) for note in notes]
        for own in problems:
            _warn(own)
        pack = notes[-1] if domain is not None else {}
        libraries = tuple(_library(index, "names") for index in indexes)
        phrases = [_library(indexes[-1], "phrases")] if pack.get("patterns") else []
        automaton = None
        if grammar is not None:
            kinds = {kind for library in libraries for kind in library.edges}
            automaton = Grammar(read_jsgf(Path(grammar)), kinds)
            words = automaton.words
            index = cached_index([], partial(compile_words, words), json.dumps(words))
            phrases.append(_library(index, "phrases"))
        patterns = [Pattern(*each) for each in pack.get("patterns", ())]
        guidance = cls(
            libraries,
            tuple(phrases),
            Knowledge(Fact(*each) for each in pack["facts"]) if pack.get("facts") else None,
            Questions(patterns, pack["kinds"]) if patterns else None,
            automaton,
            term_weight,
            accent=accent,
            gender=gender,
            pack=PackIndex(indexes[-1]["replies"]) if pack else None,
            problems=tuple(problem for own in problems for problem in own),
        )
        return guidance.with_topic(read_document(Path(topic))) if topic else guidance


def _library(index: Arrays, part: str) -> Library:
    prefix = f"{part}."
    return Library({k.removeprefix(prefix): v for k, v in index.items() if k.startswith(prefix)})


def _warn(problems: list[str]) -> None:
    more = len(problems) - _MAX_WARNINGS
    for problem in problems[:_MAX_WARNINGS] + [Message("more_bad_lines", count=more)] * (more > 0):
        warnings.warn(problem, BadLineWarning, stacklevel=3)
