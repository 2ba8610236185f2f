"""How a name can be said, as a sequence of symbols: syllables, and runs of Latin words."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, islice, product
from typing import NamedTuple

from tingzhun.core.messages import Message
from tingzhun.domain.library import latin_key
from tingzhun.domain.names import Name
from tingzhun.language.numbers.readings import number_readings
from tingzhun.language.pinyin import all_readings, parse_pinyin, parse_reading, read
from tingzhun.language.syllables import Syllable
from tingzhun.language.tokens import TOKEN, is_han

_MAX_WAYS = 12
_MAX_NUMBER_READINGS = 5
_MAX_LETTERS = 5  # in capitals, for a word to be said letter by letter
_MAX_READINGS = 3  # of a character; dictionaries go on to ancient ones
_LETTER_NAMES = dict(
    zip(
        "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
        "ei bi xi di yi ai-fu ji ai-chi ai zhei kei ai-lou ai-mu en ou pi qiu a ai-si ti you wei "
        "da-bu-liu ai-ke-si wai zei".split(),
        strict=True,
    )
)

Symbol = Syllable | str


class Pronunciation(NamedTuple):
    tokens: tuple[str, ...]  # what goes in the columns
    ends: tuple[float, ...]  # of each token, counted in symbols
    symbols: tuple[Symbol, ...]
    characters: str  # that a proposer might write, one for each symbol, or a space
    is_given: bool = False  # by the user, and so not to be varied


def pronunciations(name: Name) -> list[Pronunciation]:
    """Return the ways to say a name. Raise ValueError if there is none, or a reading is wrong."""
    own = [term for term in name.terms if term.text == name.text]
    given = [_given(name.text, reading) for term in own for reading in term.readings]
    given += [
        pronunciation
        for term in name.terms
        for pronunciation in _inherited(name.text, term.text, term.readings)
    ]
    found = given or list(_by_dictionary(name.text))
    for other in (other for term in own for other in term.sounds_like):
        syllables = parse_reading(other) if re.search("[1-5]\\b|[à-ǜ]", other) else None
        ways: list[tuple[tuple[Symbol, ...], str]]
        ways = [(tuple(syllables), " " * len(syllables))] if syllables else []
        ways = ways or [(each.symbols, each.characters) for each in _by_dictionary(other)]
        found += [_spread(name.text, *way) for way in ways]
    if not found:
        raise ValueError(Message("no_reading", text=name.text))
    return list(dict.fromkeys(found))


def variants(pronunciation: Pronunciation) -> Iterator[tuple[Symbol, ...]]:
    """Yield it with each other reading of a character, since names keep old ones (单县)."""
    for place, character in enumerate("" if pronunciation.is_given else pronunciation.characters):
        symbol = pronunciation.symbols[place]
        if character == " " or isinstance(symbol, str):
            continue
        others = {each.base: each for each in all_readings(character)[:_MAX_READINGS]}
        for syllable, other in others.items():
            if syllable != symbol.base:
                yield (*pronunciation.symbols[:place], other, *pronunciation.symbols[place + 1 :])


def _given(text: str, reading: str) -> Pronunciation:
    syllables = parse_reading(reading, text if is_han(text) else "")
    if syllables is None:
        raise ValueError(Message("bad_reading", reading=reading, text=text))
    if not is_han(text):
        return _spread(text, tuple(syllables), " " * len(syllables))
    return _by_character(text, syllables)


def _by_character(text: str, syllables: Sequence[Syllable]) -> Pronunciation:
    """Give each character one of the syllables."""
    # No proposer writes a character for a syllable that it never has, which is no sign against it.
    written = (
        character if any(each.base == said.base for each in all_readings(character)) else " "
        for character, said in zip(text, syllables, strict=True)
    )
    return _spread(text, tuple(syllables), "".join(written))


def _inherited(text: str, whole: str, readings: Sequence[str]) -> Iterator[Pronunciation]:
    """Yield a shortened name's part of each reading of the whole term."""
    start = whole.find(text)
    for reading in readings if start >= 0 and text != whole and is_han(whole) else ():
        if syllables := parse_reading(reading, whole):
            yield _by_character(text, syllables[start : start + len(text)])


def _spread(text: str, symbols: tuple[Symbol, ...], characters: str) -> Pronunciation:
    """Share the symbols evenly among the text's tokens."""
    tokens = tuple(token for run in _runs(text) for token in _spoken_tokens(run)[0])
    if not tokens:
        raise ValueError(Message("term_without_letters", text=text))
    ends = tuple((place + 1) * len(symbols) / len(tokens) for place in range(len(tokens)))
    return Pronunciation(tokens, ends, symbols, characters, is_given=True)


def _by_dictionary(text: str) -> Iterator[Pronunciation]:
    for parts in islice(product(*map(_run_pronunciations, _runs(text))), _MAX_WAYS):
        starts = accumulate((len(part.symbols) for part in parts), initial=0)
        if parts:
            yield Pronunciation(
                tuple(token for part in parts for token in part.tokens),
                tuple(n + end for part, n in zip(parts, starts, strict=False) for end in part.ends),
                tuple(symbol for part in parts for symbol in part.symbols),
                "".join(part.characters for part in parts),
            )


def _runs(text: str) -> list[list[str]]:
    """Divide a text into runs of characters, runs of Latin words, and single numbers."""
    if is_han(text):
        return [list(text)]
    tokens = enumerate(TOKEN.findall(unicodedata.normalize("NFKC", text)))
    runs = groupby(tokens, lambda p: "han" if is_han(p[1]) else p[1][0].isalpha() or str(p[0]))
    return [[token for _, token in run] for _, run in runs]


def _spoken_tokens(run: list[str]) -> list[Sequence[str]]:
    if is_han(run[0]) or run[0][0].isalpha():
        return [run]
    return list(number_readings(run[0])[:_MAX_NUMBER_READINGS])


def _run_pronunciations(run: list[str]) -> list[Pronunciation]:
    if is_han(run[0]) or not run[0][0].isalpha():
        texts = map("".join, _spoken_tokens(run))
        return [
            Pronunciation(tuple(text), tuple(range(1, len(text) + 1)), syllables, text)
            for text in texts
            if len(syllables := tuple(filter(None, read(text)))) == len(text)
        ]
    ways: list[tuple[Symbol, ...]] = [(latin_key(run),)]
    letters = "".join(run)
    if re.fullmatch(f"[A-Z]{{1,{_MAX_LETTERS}}}|[a-z]", letters):
        names = "-".join(_LETTER_NAMES[letter] for letter in letters.upper()).split("-")
        ways.append(tuple(filter(None, (parse_pinyin(f"{name}0") for name in names))))
    return [_spread(" ".join(run), way, " " * len(way))._replace(is_given=False) for way in ways]
