"""Terms, packs and grammars as arrays that can be cached. This is the slow part of loading them."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from tingzhun.core.errors import FormatError
from tingzhun.core.terms import BELONG, Term
from tingzhun.domain.library import Library
from tingzhun.domain.library_building import LEAST_LIST, Role, build_library
from tingzhun.domain.names import gather_names, tidy_terms
from tingzhun.domain.pack import read_pack
from tingzhun.domain.question_building import make_patterns, phrases_of
from tingzhun.domain.wording import new_words, telling_phrases
from tingzhun.formats.json_arrays import json_array
from tingzhun.formats.term_files import read_terms
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.script import to_script

_FAR_LIST = 5000  # a word from elsewhere is as likely as one of so long a list


def compile_terms(terms: Iterable[Term], problems: Sequence[str] = ()) -> dict[str, NDArray[Any]]:
    problems = list(problems)
    names = gather_names(tidy_terms(terms, Lexicon(), problems))
    return _index({"problems": problems}, names=build_library(names.values(), problems))


def compile_file(path: Path) -> dict[str, NDArray[Any]]:
    problems: list[str] = []
    terms = read_terms(path, problems)
    if problems and not terms:
        raise FormatError(problems[0])
    return compile_terms(terms, problems or [f"{path}: the file lists no terms"] * (not terms))


def compile_pack(folder: Path) -> dict[str, NDArray[Any]]:
    problems: list[str] = []
    lexicon = Lexicon()
    pack = read_pack(folder, lexicon, problems)
    names = gather_names(pack.terms)
    library = build_library(names.values(), problems)
    kinds = list(library.edges)
    patterns = make_patterns(pack.examples, names, kinds, lexicon)
    entities = {term.text for term in pack.terms}
    facts = [fact for fact in pack.facts if fact.relation == BELONG or fact.object in entities]
    notes = {"problems": problems, "facts": facts, "patterns": patterns, "kinds": kinds}
    return _index(notes, names=library, phrases=_phrases(phrases_of(patterns, lexicon)))


def compile_words(words: Iterable[str]) -> dict[str, NDArray[Any]]:
    terms = tidy_terms((Term(word) for word in words if len(word) > 1), Lexicon(), [])
    return _index({}, phrases=_phrases(terms))


def compile_topic(text: str) -> dict[str, NDArray[Any]]:
    lexicon = Lexicon()
    text = to_script(text, "simplified")
    words = word_library(new_words(text, lexicon), lexicon)
    return _index({}, names=words, wording=wording_library([text], lexicon))


def word_library(words: Iterable[Term], lexicon: Lexicon, *, is_near: bool = True) -> Library:
    """For words that were learned, which are not shortened as the names of a list are.

    They are likely only near where they were taught: in that recording, or from that speaker.
    """
    names = gather_names(tidy_terms(words, lexicon, []), shorten=False).values()
    return build_library(names, [], least=LEAST_LIST if is_near else _FAR_LIST)


def wording_library(texts: Iterable[str], lexicon: Lexicon) -> Library:
    return _phrases(telling_phrases(texts, lexicon), "wording")


def _phrases(terms: Iterable[Term], role: Role = "phrases") -> Library:
    return build_library(gather_names(terms, shorten=False).values(), [], role)


def _index(notes: dict[str, Any], **libraries: Library) -> dict[str, NDArray[Any]]:
    return {"notes": json_array(notes)} | {
        f"{part}.{name}": array
        for part, library in libraries.items()
        for name, array in library.arrays.items()
    }
