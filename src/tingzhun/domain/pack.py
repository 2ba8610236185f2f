"""A pack: a folder of plain files, read into terms, facts, example questions and answers."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message
from tingzhun.core.terms import BELONG, IS_A, REGION, AnswerRule, Fact, Term
from tingzhun.domain.names import Name, gather_names, key_of, tidy, tidy_terms
from tingzhun.formats.jsgf import GRAMMAR_SUFFIXES
from tingzhun.formats.tables.facts import Example, read_answers, read_examples, read_facts
from tingzhun.formats.tables.sheets import read_table
from tingzhun.formats.tables.term_files import read_terms
from tingzhun.language.lexicon import Lexicon

BUILT_IN = Path(__file__).with_name("packs")
RECORDINGS = "recordings.tsv"
RECORDING_FIELDS = ("term", "heard", "path")

_STEMS = {
    "terms": ("terms", "术语"),
    "facts": ("facts", "事实"),
    "questions": ("questions", "问题"),
    "answers": ("answers", "回答"),
    "recordings": (RECORDINGS,),
}
_READABLE = (
    ".txt",
    ".csv",
    ".tsv",
    ".xlsx",
    ".xls",
    ".et",
    ".rtf",
    ".scel",
    ".qcel",
    ".yaml",
    ".kdml",
)
_MISPRINT = re.compile("[▪■□?\ufffd]")


@dataclass(frozen=True)
class Pack:
    terms: list[Term]
    facts: list[Fact]  # between the texts of terms, where they are terms
    examples: list[Example]
    answers: list[AnswerRule]


def find_pack(name: str | Path) -> Path:
    folder = Path(name)
    built_in = {each.name: each for each in BUILT_IN.iterdir()}
    if folder.is_dir():
        return folder
    if str(name).lower() in built_in:
        return built_in[str(name).lower()]
    raise FormatError(Message("unknown_pack", place=name, names=", ".join(built_in)))


def pack_files(folder: Path) -> dict[str, list[Path]]:
    """Return a pack's files by their role, which the start of a file's name gives."""
    paths = sorted(path for path in folder.iterdir() if path.is_file())
    readable = [path for path in paths if path.suffix.lower() in _READABLE]
    files = {
        role: [path for path in readable if path.name.lower().startswith(stems)]
        for role, stems in _STEMS.items()
    }
    files["facts"] += [
        p for p in readable if p.suffix.lower() == ".kdml" and p not in files["facts"]
    ]
    grammars = [path for path in paths if path.suffix.lower() in GRAMMAR_SUFFIXES]
    files["grammar"] = [path for path in grammars if path.stem.lower() == "grammar"] or grammars
    if len(files["grammar"]) > 1:
        raise FormatError(Message("several_grammars", place=folder))
    if not any(files.values()):
        raise FormatError(Message("not_a_pack", place=folder))
    return files


def pack_version(
    name: str | Path | None, grammar: str | os.PathLike[str] | None = None
) -> tuple[object, ...]:
    """Return what changes whenever the grammar or one of a pack's files does."""
    try:
        paths = sorted(find_pack(name).iterdir()) if name else []
    except (FormatError, OSError):
        paths = []
    return tuple(map(_file_version, [*paths, Path(grammar)] if grammar else paths))


def _file_version(path: Path) -> tuple[object, ...]:
    try:
        status = path.stat()
    except OSError:
        return ()
    return path.name, status.st_mtime_ns, status.st_size


def read_pack(folder: Path, lexicon: Lexicon, problems: list[str]) -> Pack:
    files = pack_files(folder)
    listed = (term for path in files["terms"] for term in read_terms(path, problems))
    terms = tidy_terms(listed, lexicon, problems)
    stated = [
        (Fact(tidy(subject, lexicon), relation, tidy(value, lexicon)), str(path))
        for path in files["facts"]
        for subject, relation, value in read_facts(path, problems)
    ]
    stated += [(Fact(t.text, BELONG, place), t.origin) for t in terms for place in t.places]
    names = gather_names(terms)
    # What only the facts name is a term too, or it could never be heard.
    unlisted = [Term(fact.subject, origin=at) for fact, at in stated]
    unlisted += [Term(f.object, REGION, origin=at) for f, at in stated if f.relation == BELONG]
    for term in sorted(
        unlisted, key=lambda t: (bool(_MISPRINT.search(t.text)), not t.kind, -len(t.text))
    ):
        if not _entities(term.text, names):
            terms += (added := tidy_terms([term], lexicon, problems))
            names |= {k: name for k, name in gather_names(added).items() if k not in names}
    facts = list(dict.fromkeys(each for fact, _ in stated for each in _resolved(fact, names)))
    kinds = {fact.subject: fact.object for fact in reversed(facts) if fact.relation == IS_A}
    terms = [t if t.kind else replace(t, kind=kinds.get(t.text, "")) for t in terms]
    terms += [term for path in files["recordings"] for term in _recorded(path, names, problems)]
    examples = [
        Example(tidy(text, lexicon), label)
        for path in files["questions"]
        for text, label in read_examples(path, problems)
    ]
    answers = [
        rule._replace(listed=tidy(rule.listed, lexicon))
        for path in files["answers"]
        for rule in read_answers(path, problems)
    ]
    return Pack(terms, facts, examples, answers)


def _entities(text: str, names: dict[str, Name]) -> tuple[str, ...]:
    if name := names.get(key_of(text)):
        return name.entities
    if not _MISPRINT.search(text):
        return ()
    pattern = re.compile(".".join(map(re.escape, _MISPRINT.split(text))))
    fitting = [name for name in names.values() if pattern.fullmatch(name.text)]
    return fitting[0].entities if len(fitting) == 1 else ()


def _resolved(fact: Fact, names: dict[str, Name]) -> Iterator[Fact]:
    values = () if fact.relation == IS_A else _entities(fact.object, names)
    for subject in _entities(fact.subject, names):
        for value in values or [fact.object]:
            if value != subject:
                yield Fact(subject, fact.relation, value)


def _recorded(path: Path, names: dict[str, Name], problems: list[str]) -> Iterator[Term]:
    headers = {field: [field] for field in RECORDING_FIELDS}
    for row in read_table(path, headers, ("term", "heard")):
        name = names.get(key_of(row.cells.get("term", "")))
        if row.fault or name is None or not row.cells.get("heard"):
            problems.append(row.problem(Message("bad_enrolment")))
            continue
        heard = tuple(row.cells["heard"].split("|"))
        yield Term(name.terms[0].text, name.terms[0].kind, sounds_like=heard, origin=row.place)
