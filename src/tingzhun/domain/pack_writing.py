"""Making a pack from spreadsheets, and adding recordings to one."""

import hashlib
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tingzhun.core.errors import FormatError, OutputError
from tingzhun.core.messages import Message
from tingzhun.core.terms import IS_A, Fact, Term
from tingzhun.domain.index import entity_kinds
from tingzhun.domain.names import gather_names, key_of, tidy, tidy_terms
from tingzhun.domain.namesakes import with_namesakes_apart
from tingzhun.domain.pack import BUILT_IN, RECORDING_FIELDS, RECORDINGS, find_pack, read_pack
from tingzhun.domain.starter import starter
from tingzhun.formats.files import read_bytes, write_whole
from tingzhun.formats.tables.facts import Example, read_examples, read_facts, table_role
from tingzhun.formats.tables.sheets import read_table, table_bytes, write_table
from tingzhun.formats.tables.term_files import read_terms
from tingzhun.language.lexicon import Lexicon

_TERM_COLUMNS = ("term", "kind", "place", "aliases", "reading", "sounds like", "weight", "unless")
_ANSWER_COLUMNS = ("type", "relation", "answer", "list", "unit")


def build_pack(
    sources: Sequence[tuple[Path, str]], folder: Path, lexicon: Lexicon, problems: list[str]
) -> int:
    """Copy a pack, or convert tables, each with a kind for its names. Return the count of terms."""
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise OutputError(Message("folder_in_use", place=folder))
    try:
        if len(sources) == 1 and not (source := sources[0][0]).is_file() and not source.suffix:
            shutil.copytree(find_pack(source), folder, dirs_exist_ok=True)
            return len(read_pack(folder, lexicon, problems).terms)
        terms, facts, examples = _read_sources(sources, lexicon, problems)
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(Message("cause", place=folder, cause=error.strerror or error)) from error
    write_terms(folder / "terms.tsv", terms)
    write_table(folder / "facts.tsv", Fact._fields, dict.fromkeys(facts))
    pack = read_pack(folder, lexicon, [])
    rules, first_examples = starter(pack.facts, entity_kinds(pack))
    write_table(folder / "answers.tsv", _ANSWER_COLUMNS, rules)
    write_table(folder / "questions.tsv", ("question", "type"), [*examples, *first_examples])
    return len({term.text for term in pack.terms})


def _read_sources(
    sources: Iterable[tuple[Path, str]], lexicon: Lexicon, problems: list[str]
) -> tuple[list[Term], list[Fact], list[Example]]:
    """Read tables of terms, whose other columns are facts, and any of triples or of questions."""
    terms, facts, examples = list[Term](), list[Fact](), list[Example]()
    for path, kind in sources:
        role, known_problems = table_role(path), len(problems)
        if role == "questions":
            examples += read_examples(path, problems)
        elif role == "facts":
            facts += (own := list(read_facts(path, problems)))
            kindless = {f.subject for f in own} - {f.subject for f in own if f.relation == IS_A}
            facts += [Fact(each, IS_A, kind) for each in sorted(kindless) if kind]
        elif listed := tidy_terms(read_terms(path, problems), lexicon, problems):
            terms += [replace(term, kind=term.kind or kind) for term in listed]
        else:
            raise FormatError([*problems[known_problems:], Message("no_terms", place=path)][0])
    terms = with_namesakes_apart(terms)
    facts += [Fact(term.text, *pair) for term in terms for pair in term.properties]
    return terms, facts, examples


def find_term(folder: Path, text: str, lexicon: Lexicon) -> str:
    """Return the pack's own spelling of a term that is to be enrolled."""
    if folder.parent == BUILT_IN:
        raise OutputError(Message("read_only_pack", name=folder.name))
    name = gather_names(read_pack(folder, lexicon, []).terms).get(key_of(tidy(text, lexicon)))
    if name is None:
        raise FormatError(Message("term_not_in_pack", place=folder, text=text))
    return name.terms[0].text


def add_recording(folder: Path, term: str, recording: Path, heard: Sequence[str]) -> None:
    """Copy a recording into the pack. Enrolling that copy again renews what was heard in it."""
    audio = read_bytes(recording)
    name = f"recordings/{hashlib.sha256(audio).hexdigest()[:16]}{recording.suffix.lower()}"
    write_whole(folder / name, audio)
    rows = [row for row in recorded(folder) if row[2] != name]
    write_table(folder / RECORDINGS, RECORDING_FIELDS, [*rows, (term, "|".join(heard), name)])


def recorded(folder: Path) -> Iterator[tuple[str, ...]]:
    if (folder / RECORDINGS).exists():
        headers = {field: [field] for field in RECORDING_FIELDS}
        for row in read_table(folder / RECORDINGS, headers, RECORDING_FIELDS[:2]):
            yield tuple(row.cells.get(field, "") for field in RECORDING_FIELDS)


def write_terms(path: Path, terms: Iterable[Term]) -> None:
    write_table(path, _TERM_COLUMNS, dict.fromkeys(map(_cells, terms)))


def terms_text(terms: Iterable[Term]) -> str:
    """Return terms as a person would type them: a list, or a table if any has more to it."""
    rows = list(dict.fromkeys(map(_cells, terms)))
    if any(any(row[1:]) or not row[0].isalnum() for row in rows):
        return table_bytes(_TERM_COLUMNS, rows).decode("utf-8-sig")
    return "\n".join(row[0] for row in rows)


def _cells(term: Term) -> tuple[str, ...]:
    lists = map("|".join, (term.places, term.aliases, term.readings, term.sounds_like))
    weight = "" if term.weight == 1 else f"{term.weight:g}"
    return term.text, term.kind, *lists, weight, "|".join(term.unless)
