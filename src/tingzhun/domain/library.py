"""The domain acoustic library: a trie of the ways in which a list's names are said."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from numpy.typing import NDArray

from tingzhun.core.units import Floats, Ints
from tingzhun.formats.npz import json_value


class FormTrie(NamedTuple):
    """Laid out as `lexicon.Trie`. Symbols beyond the syllables stand for `Library.latin`."""

    symbols: Ints  # [node]
    children: Ints  # [node + 1]
    words: Ints  # [node + 1]
    word_priors: Floats  # [word]: log share of its list


class Form(NamedTuple):
    """One way of saying one name. `Pronunciation` explains the last fields."""

    text: str
    entities: list[str]  # none for a phrase that is no name
    kinds: list[str]  # at least one, which may be ""
    is_short: bool
    unless: list[str]
    tokens: list[str]
    ends: list[float]
    symbols: list[int]
    tones: list[int]  # 0 where it is not known
    characters: str


class Library:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.arrays = {name: arrays[name] for name in arrays}
        self.trie = FormTrie(*(self.arrays[name] for name in FormTrie._fields))
        summary = json_value(self.arrays["summary"])
        self.latin: dict[str, int] = summary["latin"]  # symbols, by `latin_key`
        # Its phrases come from any text, and are no likelier in one utterance than in another.
        self.is_wording: bool = summary["role"] == "wording"
        # For each kind, the shares of its names that begin, and that end, with each character.
        self.edges: dict[str, list[dict[str, float]]] = summary["edges"]
        self._form = lru_cache(4096)(self._read_form)

    def form(self, word: int) -> Form:
        """Return the form of a trie's word. Many words can be variants of one form."""
        return self._form(int(self.arrays["word_forms"][word]))

    def texts(self) -> set[str]:
        return {self._read_form(n).text for n in range(len(self.arrays["form_offsets"]) - 1)}

    def _read_form(self, number: int) -> Form:
        start, stop = self.arrays["form_offsets"][number : number + 2]
        return Form(*json_value(self.arrays["forms"][start:stop]))


def latin_key(words: Iterable[str]) -> str:
    """Return Latin words without case, spaces or signs, none of which is heard."""
    return "".join(filter(str.isalnum, "".join(words).lower()))
