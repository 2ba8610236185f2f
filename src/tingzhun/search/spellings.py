"""One spelling for a name throughout a recording, by the evidence of all its occurrences."""

import math
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from tingzhun.core.evidence import TimedEvidence
from tingzhun.core.transcript import Candidate, Column
from tingzhun.core.units import Seconds
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.name_model import names_in
from tingzhun.language.sound_matching import Sounds
from tingzhun.language.tagger import Tagger
from tingzhun.language.tokens import is_han
from tingzhun.search.result import SearchResult

_UNOFFERED = 1e-4  # the probability of a character that a column lacks
_SURE = 0.95
_AGREED = 2 / 3  # a spelling that had to be changed stays doubtful, and its rival one key away
_IS_A_WORD = -16.0  # log frequency
# Log odds against another spelling, past which an occurrence keeps its own. Two names that differ
# in sound, or of which one is in the lexicon (保山, 宝山), may well be two things.
_MAX_ODDS, _MAX_ODDS_OF_HOMOPHONES = 3.0, 12.0


class Name(NamedTuple):
    """One occurrence."""

    places: tuple[int, ...]  # among its utterance's columns
    columns: tuple[Column, ...]
    is_final: bool = False  # it has been delivered or confirmed

    @property
    def text(self) -> str:
        return "".join(column.best for column in self.columns)

    def log_probability(self, spelling: str) -> float:
        shares = map(_probability, self.columns, spelling)
        return sum(math.log(max(share, _UNOFFERED)) for share in shares)

    def allows(self, spelling: str, pins: Sequence[Column]) -> bool:
        pairs = zip(self.columns, spelling, strict=True)
        changed = [column.moment for column, character in pairs if column.best != character]
        return not any(pin.start <= moment < pin.end for pin in pins for moment in changed)


Namesakes = Callable[[Name], Iterable[Name]]  # finds other occurrences, by their sound
Heard = tuple[SearchResult, TimedEvidence]


class Speller:
    def __init__(self, lexicon: Lexicon, tagger: Tagger | None) -> None:
        self._lexicon, self._tagger, self._sounds = lexicon, tagger, Sounds(lexicon)

    def names(self, columns: Sequence[Column], *, is_final: bool = False) -> list[Name]:
        spoken = [place for place, column in enumerate(columns) if column.best]
        tokens = [columns[place].best for place in spoken]
        spans = names_in(tokens, self._tagger) if self._tagger and tokens else []
        runs = (tuple(spoken[span.start : span.stop]) for span in spans)
        names = (Name(run, tuple(columns[place] for place in run), is_final) for run in runs)
        return [name for name in names if all(is_han(column.best) for column in name.columns)]

    def pattern(self, name: Name) -> re.Pattern[str]:
        """Return a pattern for any spelling that sounds like the name's."""
        return re.compile("".join(f"[{self._sounds.alike(each)}]" for each in name.text))

    def settle(
        self, found: SearchResult, namesakes: Namesakes, pins: Sequence[Column] = ()
    ) -> SearchResult:
        """Give each name that no list has decided the spelling that its occurrences agree on."""
        listed = {place for term in found.understanding.terms for place in range(*term.columns)}
        columns = list(found.columns)
        for name in (each for each in self.names(columns) if listed.isdisjoint(each.places)):
            others = (e for e in namesakes(name) if name.allows(e.text, pins))
            for place, character in zip(name.places, self._agreed(name, others), strict=True):
                columns[place] = _led_by(columns[place], character)
        return replace(found, columns=tuple(columns))

    def _agreed(self, name: Name, others: Iterable[Name]) -> str:
        """Return the spelling that they make likeliest together, or one that is final."""
        voters = [each for each in others if self.may_become(name, each.text)]
        finals = {each.text: None for each in voters if each.is_final}
        scores = {
            spelling: sum(each.log_probability(spelling) for each in (name, *voters))
            for spelling in (name.text, *(each.text for each in voters))
        }
        # Sorted, so that a tie falls the same way for every occurrence.
        allowed = [name.text] if name.text in finals else sorted(finals or scores)
        return max(allowed, key=scores.__getitem__)

    def may_become(self, name: Name, spelling: str) -> bool:
        """Return whether that spelling may be of the same name, by this occurrence's evidence."""
        is_new = self._lexicon.log_frequencies([name.text])[0] < _IS_A_WORD
        is_free = is_new and all(map(self._sounds.are_homophones, name.text, spelling))
        odds = name.log_probability(name.text) - name.log_probability(spelling)
        return odds <= (_MAX_ODDS_OF_HOMOPHONES if is_free else _MAX_ODDS)


class Spellings:
    """The names of a recording or stream whose text cannot change once it is delivered."""

    def __init__(self) -> None:
        self._delivered: dict[str, Name] = {}

    def settle(
        self, found: SearchResult, speller: Speller, later: Sequence[Name] = ()
    ) -> SearchResult:
        def namesakes(name: Name) -> Iterator[Name]:
            pattern = speller.pattern(name)
            return (n for n in (*self._delivered.values(), *later) if pattern.fullmatch(n.text))

        return speller.settle(found, namesakes)

    def deliver(self, found: SearchResult, speller: Speller) -> None:
        self._delivered |= {each.text: each for each in speller.names(found.columns, is_final=True)}

    def in_order(
        self, results: Iterable[Heard], speller: Speller, wait: Seconds
    ) -> Iterator[Heard]:
        """Settle and deliver results. One with a new, doubtful name may `wait` for it to recur."""
        held: deque[tuple[SearchResult, TimedEvidence, list[Name]]] = deque()

        def until(now: Seconds) -> Iterator[Heard]:
            while held and (now >= held[0][1].end + wait or not self._has_doubt(held[0][2])):
                found, heard, _ = held.popleft()
                found = self.settle(found, speller, [name for *_, own in held for name in own])
                self.deliver(found, speller)
                yield found, heard

        for found, heard in results:
            held.append((found, heard, speller.names(found.columns)))
            yield from until(heard.end)
        yield from until(math.inf)

    def _has_doubt(self, names: Iterable[Name]) -> bool:
        new = (name for name in names if name.text not in self._delivered)
        return any(name.log_probability(name.text) < math.log(_SURE) for name in new)


def _probability(column: Column, text: str) -> float:
    return next((each.probability for each in column.candidates if each.text == text), 0)


def _led_by(column: Column, text: str) -> Column:
    """Put a character first, with most of what it and the old leader have between them."""
    if column.best == text:
        return column
    old, *rest = (each for each in column.candidates if each.text != text)
    both = old.probability + _probability(column, text)
    leader = Candidate(text, max([both * _AGREED, *(each.probability for each in rest)]))
    others = [Candidate(old.text, both - leader.probability), *rest]
    others.sort(key=lambda each: -each.probability)
    return replace(column, candidates=(leader, *others)[: max(len(column.candidates), 2)])
