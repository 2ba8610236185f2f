"""Compiling terms, packs and topics into libraries that can be cached. This is the slow part."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message, dump_message
from tingzhun.core.terms import BELONG, Term
from tingzhun.core.units import Floats
from tingzhun.domain.index import index_array, pack_names
from tingzhun.domain.library import Form, Library
from tingzhun.domain.names import Name, gather_names, kinds_of, tidy_terms
from tingzhun.domain.pack import read_pack
from tingzhun.domain.pronunciations import Symbol, pronunciations, variants
from tingzhun.domain.question_patterns import make_patterns, phrases_of
from tingzhun.domain.text_mining import telling_phrases
from tingzhun.formats.files import File
from tingzhun.formats.npz import json_array
from tingzhun.formats.tables.term_files import read_terms
from tingzhun.language.lexicon import Lexicon, trie_arrays
from tingzhun.language.syllables import BASE_SYLLABLE_COUNT

_FAR_LIST = 5000  # a word from elsewhere is as likely as one of so long a list

Role = Literal["names", "phrases", "wording"]

_WEIGHT_RANGE = 20  # either way from the median
MIN_LIST_SIZE = (
    400  # a list of three names does not mean that every third name spoken is one of them
)
_MAX_EDGE_CHARACTERS = 400


def compile_terms(terms: Iterable[Term], problems: Sequence[str] = ()) -> dict[str, NDArray[Any]]:
    problems = list(problems)
    names = gather_names(tidy_terms(terms, Lexicon(), problems))
    return _index({"problems": problems}, names=build_library(names.values(), problems))


def compile_file(path: File) -> dict[str, NDArray[Any]]:
    problems: list[str] = []
    terms = read_terms(path, problems)
    if problems and not terms:
        raise FormatError(problems[0])
    return compile_terms(terms, problems or [Message("no_terms", place=path)] * (not terms))


def compile_pack(folder: Path) -> dict[str, NDArray[Any]]:
    problems: list[str] = []
    lexicon = Lexicon()
    pack = read_pack(folder, lexicon, problems)
    names = pack_names(pack, lexicon)
    library = build_library(names.values(), problems)
    kinds = kinds_of(names.values())
    patterns = make_patterns(pack, names, kinds, lexicon)
    entities = {term.text for term in pack.terms}
    facts = [fact for fact in pack.facts if fact.relation == BELONG or fact.object in entities]
    notes = {"problems": problems, "facts": facts, "patterns": patterns, "kinds": kinds}
    index = _index(notes, names=library, phrases=_phrases(phrases_of(patterns, lexicon)))
    return index | {"replies": index_array(pack, names.values(), patterns, kinds)}


def compile_words(words: Iterable[str]) -> dict[str, NDArray[Any]]:
    terms = tidy_terms((Term(word) for word in words if len(word) > 1), Lexicon(), [])
    return _index({}, phrases=_phrases(terms))


def word_library(words: Iterable[Term], lexicon: Lexicon, *, is_near: bool = True) -> Library:
    """Compile learned words, which are not shortened as the names of a list are.

    They are likely only near where they were taught: in that recording, or from that speaker.
    """
    names = gather_names(tidy_terms(words, lexicon, []), shorten=False).values()
    return build_library(names, [], minimum=MIN_LIST_SIZE if is_near else _FAR_LIST)


def wording_library(texts: Iterable[str], lexicon: Lexicon) -> Library:
    return _phrases(telling_phrases(texts, lexicon), "wording")


def _phrases(terms: Iterable[Term], role: Role = "phrases") -> Library:
    return build_library(gather_names(terms, shorten=False).values(), [], role)


def _index(notes: dict[str, Any], **libraries: Library) -> dict[str, NDArray[Any]]:
    problems = list(map(dump_message, notes.get("problems", ())))
    return {"notes": json_array(notes | {"problems": problems})} | {
        f"{part}.{name}": array
        for part, library in libraries.items()
        for name, array in library.arrays.items()
    }


def build_library(
    names: Collection[Name], problems: list[str], role: Role = "names", minimum: int = MIN_LIST_SIZE
) -> Library:
    latin: dict[str, int] = {}
    phrases = role != "names"

    def numbered(symbols: Iterable[Symbol]) -> tuple[int, ...]:
        return tuple(
            latin.setdefault(s, BASE_SYLLABLE_COUNT + len(latin)) if isinstance(s, str) else s.base
            for s in symbols
        )

    forms: list[bytes] = []
    words: list[tuple[int, tuple[int, ...], int, float]] = []
    for name, prior in zip(names, _priors(names, minimum).tolist(), strict=True):
        try:
            ways = pronunciations(name)
        except ValueError as error:
            problems += (
                [] if name.is_short else [Message("cause", place=name.terms[0].origin, cause=error)]
            )
            continue
        about = name.text, [] if phrases else list(name.entities), name.kinds, name.is_short
        unless = [word for term in name.terms for word in term.unless]
        for way in ways:
            symbols = numbered(way.symbols)
            for each in (symbols, *map(numbered, () if phrases else variants(way))):
                words.append((len(each), each, len(forms), prior))
            tones = [0 if isinstance(symbol, str) else symbol.tone for symbol in way.symbols]
            form = Form(
                *about, unless, [*way.tokens], [*way.ends], [*symbols], tones, way.characters
            )
            forms.append(json.dumps(form, ensure_ascii=False, separators=(",", ":")).encode())
    words.sort()
    trie = trie_arrays([symbols for _, symbols, _, _ in words])
    summary = {"latin": latin, "edges": _edges(names), "role": role}
    return Library(
        dict(
            zip(("symbols", "children", "words"), trie, strict=True),
            word_priors=np.array([prior for *_, prior in words], np.float32),
            word_forms=np.array([form for _, _, form, _ in words], np.int32),
            forms=np.frombuffer(b"".join(forms), np.uint8),
            form_offsets=np.cumsum([0, *map(len, forms)]),
            summary=json_array(summary),
        )
    )


def _priors(names: Collection[Name], minimum: int) -> Floats:
    """Return each name's log share of its list.

    Lists mean anything by a weight, from a boost of 2 to a count of millions. So only the ratios
    matter, and those are tempered.
    """
    weights = np.sqrt([max(term.weight for term in name.terms) for name in names])
    usual = np.median(weights[weights > 0]) if weights.any() else 1
    weights = (weights / usual).clip(1 / _WEIGHT_RANGE, _WEIGHT_RANGE)
    return np.asarray(np.log(weights / max(weights.sum(), minimum)), np.float32)


def _edges(names: Iterable[Name]) -> dict[str, list[dict[str, float]]]:
    texts = defaultdict(list)
    for name in names:
        for kind in name.kinds:
            texts[kind].append(name.text)
    return {
        kind: [
            {
                character: count / len(own)
                for character, count in Counter(text[end] for text in own).most_common(
                    _MAX_EDGE_CHARACTERS
                )
            }
            for end in (0, -1)
        ]
        for kind, own in texts.items()
    }
