"""The names by which terms are spoken of: in full, by an alias, or shortened."""

import re
import unicodedata
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from tingzhun.core.messages import Message
from tingzhun.core.terms import MAX_TERM_LENGTH, Term
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.tokens import is_han, to_script

MAX_NAME_FREQUENCY = -13.0  # log; a commoner word is not taken for a shortened name

Value = TypeVar("Value")

_MAX_ABRIDGED = 8  # characters of a name that is also known without one of its inner words
_BRANCH = re.compile(r"\s*[(（【\[][^)）】\]]*[)）】\]]\s*")
_SIGHT = re.compile(
    "(?<=..)(?:国家级?)?(?:风景名胜区|风景旅游区|旅游风景区|旅游度假区|自然保护区|旅游景区|风景区|"
    "旅游区|景区|国家公园)$"
)
_SETTLEMENT = re.compile("(?<=..)(?:古镇|古村)$")
_HOTEL = re.compile("(?<=....)(?:度假|温泉)?大?(?:酒店|饭店)$")
_REGION = re.compile("(..+?)(?:(?:[^族]{1,4}?族)*|维吾尔)自治([区州县])|(..+)[省市县]")
_WIDE_LETTER = re.compile("[０-９Ａ-Ｚａ-ｚ]")


@dataclass
class Name:
    """One written text, with every term that it can stand for."""

    text: str
    is_short: bool
    terms: list[Term] = field(default_factory=list)

    @property
    def kinds(self) -> list[str]:
        return list(dict.fromkeys(term.kind for term in self.terms if term.kind)) or [""]

    @property
    def entities(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(term.text for term in self.terms))


def tidy(text: str, lexicon: Lexicon) -> str:
    """Simplify, and narrow letters and digits. 乾 and 瞭 are left alone in simplified text."""
    if not is_han(text):
        text = _WIDE_LETTER.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
        text = " ".join(re.sub("[\u200b\ufeff]", "", text).split())
    if all(lexicon.readings_of(c) or not is_han(c) for c in text):
        return text
    return to_script(text, "simplified")


def key_of(text: str) -> str:
    """Return what two spellings of one name have in common."""
    return text if is_han(text) else unicodedata.normalize("NFKC", text).replace(" ", "").lower()


def tidy_terms(terms: Iterable[Term], lexicon: Lexicon, problems: list[str]) -> list[Term]:
    tidied = []
    for term in terms:
        others = (*term.aliases, *term.sounds_like)
        if max(map(len, (term.text, *others))) > MAX_TERM_LENGTH:
            problems.append(Message("term_too_long", place=term.origin, maximum=MAX_TERM_LENGTH))
            continue
        text = tidy(term.text, lexicon)
        if text != term.text or others or term.places or term.kind or term.unless:
            lists = {
                name: tuple(tidy(each, lexicon) for each in getattr(term, name))
                for name in ("aliases", "sounds_like", "places", "unless", "chain")
            }
            term = replace(term, text=text, kind=tidy(term.kind, lexicon), **lists)  # type: ignore[arg-type]
        tidied.append(term)
    return tidied


def gather_names(terms: Iterable[Term], *, shorten: bool = True) -> dict[str, Name]:
    """Group terms by their names' keys. A short name gives way to a full one of its kind."""
    names: dict[str, Name] = {}
    short = []
    for term in terms:
        for text in (term.text, *term.aliases):
            names.setdefault(key_of(text), Name(text, is_short=False)).terms.append(term)
        short += [(text, term) for text in dict.fromkeys(_short_names(term)) if shorten]
    for text, term in short:
        name = names.setdefault(key_of(text), Name(text, is_short=True))
        if name.is_short or term.kind not in ("", name.kinds[0]):
            name.terms.append(term)
    return names


def kinds_of(names: Iterable[Name]) -> list[str]:
    return [*dict.fromkeys(kind for name in names for kind in name.kinds)]


def region_stem(text: str) -> str:
    """Return 昆明 for 昆明市, and 大理 for 大理白族自治州."""
    return region[1] or region[3] if (region := _REGION.fullmatch(text)) else text


def stem_of(text: str, homes: Collection[str]) -> str:
    """Return a name without its branch, and without the places that it opens with."""
    stem = _BRANCH.sub("", text)
    prefixes = sorted({*homes, *map(region_stem, homes)}, key=len, reverse=True)
    while prefix := next((p for p in prefixes if stem.startswith(p) and stem[len(p) + 1 :]), ""):
        stem = stem.removeprefix(prefix)
    return stem


def casual_names(stem: str, lexicon: Lexicon) -> list[str]:
    """Return what people call it: 银滩 for 北海银滩, and 德天瀑布 for 德天跨国瀑布."""
    words = lexicon.segment([*stem]) if len(stem) <= _MAX_ABRIDGED else []
    inner = (word for word in words[:-1] if word.start > 1 and len(word) > 1)
    texts = [stem, *(stem[: word.start] + stem[word.stop :] for word in inner)]
    are_rare = lexicon.log_frequencies(texts) < MAX_NAME_FREQUENCY
    return [text for text, is_rare in zip(texts, are_rare, strict=True) if is_rare and is_han(text)]


def find_names(
    text: str, names: Mapping[str, Value], lexicon: Lexicon, sure: Container[str] = ()
) -> Iterator[tuple[range, Value]]:
    """Yield the longest names in a text. A short one is a whole word, unless its key is `sure`."""
    edges = {0, *(word.stop for word in lexicon.segment([*text]))}
    inside = {n for word in re.finditer("[A-Za-z]+", text) for n in range(*word.span())[1:]}
    start = 0
    while start < len(text):
        for stop in range(min(start + MAX_TERM_LENGTH, len(text)), start + 1, -1):
            if start in inside or stop in inside or (key := key_of(text[start:stop])) not in names:
                continue
            if stop - start > 2 or {start, stop} <= edges or key in sure:
                yield range(start, stop), names[key]
                break
        else:
            stop = start + 1
        start = stop


def _short_names(term: Term) -> Iterator[str]:
    """Yield a term's shortened names. One with a kind is surely a name, so more can be cut."""
    text = _BRANCH.sub("", term.text)
    cut = [text, _SIGHT.sub("", text)]
    if region := _REGION.fullmatch(text):
        stem = region[1] or region[3]
        cut += [stem + (region[2] or text[-1])] + [stem] * bool(term.kind or len(stem) > 2)
    elif term.kind:
        cut += [_SETTLEMENT.sub("", text), _HOTEL.sub("", text)]
        homes = map(region_stem, term.places)
        cut += [text.removeprefix(h) for h in homes if len(text.removeprefix(h)) >= 5]
    return (each for each in cut if each != term.text and len(each) > 1)
