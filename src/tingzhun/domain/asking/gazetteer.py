"""The names in a question: listed, shortened, misspelt or unknown."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from tingzhun.core.transcript import Mention
from tingzhun.domain.index import Listed, sound_of
from tingzhun.domain.names import MAX_NAME_FREQUENCY, find_names, key_of, region_stem
from tingzhun.domain.questions import SLOT
from tingzhun.language.dictionary import other_than_nouns, proper_nouns
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.tokens import is_han

_MIN_RIVAL = 0.2  # the probability of another name, from which speech leaves the two open
_MAX_GUESS = 16  # characters
_MIN_MISSPELT = 3  # syllables; fewer sound like too many words
_ENDINGS = "山湖园寺宫岛馆城镇村寨塔楼桥洞岩湾滩峡谷泉江河海院店庙陵街巷场界岭峰沟池亭殿府关田林站"
_GENERIC = re.compile("风?景区|风景名胜区|旅游区|公园|广场|酒店|宾馆|饭店|餐[厅馆]")
_PRONOUN = re.compile(
    "[它他]|[这那][里儿边]|[这那][个家]?(?:地方|景[点区]|店)|(?:景[点区]|[酒饭]店|餐[厅馆])[的周附里]"
)
_BEFORE_A_NAME = re.compile(
    r"(?:^|[\W那去到逛玩进在着找问]|那个|一下|参观|联系|介绍|讲讲|说说|知道|了解)$"
)
_NAME_BEFORE = re.compile(f"{SLOT.pattern}(?:旁边|附近|门口|对面|里面?)?的?$")
_LATIN = re.compile(r"[A-Za-z0-9]+(?: [A-Za-z0-9]+)*")
_NEVER_IN_A_NAME = (
    "的在有是去到从往要几多怎么吗呢吧啊呀啥哪和跟离那这它我你们了能得就还也很不没给问"
)


class Found(NamedTuple):
    span: range
    text: str
    entities: tuple[str, ...]  # none if it is unknown
    is_guess: bool = False  # it is no listed name, but only like one


class Gazetteer:
    def __init__(self, names: Iterable[Listed], wordings: Iterable[str], lexicon: Lexicon) -> None:
        """`wordings` are the questions whose words are familiar, and so are no names."""
        self._names, self._lexicon = {key_of(name.text): name for name in names}, lexicon
        self._by_sound: dict[str, list[Listed]] = defaultdict(list)
        self._by_opening: dict[str, list[Listed]] = defaultdict(list)
        self._by_ending: dict[str, list[Listed]] = defaultdict(list)
        for name in self._names.values():
            self._by_sound[_toneless(name.sound)].append(name)
            self._by_opening[name.stem[:2]].append(name)
            self._by_ending[name.text[-2:]].append(name)
        self._proper_nouns, self._not_nouns = proper_nouns(), other_than_nouns()
        self._familiar = {
            text[start : start + length]
            for text in wordings
            for length in (2, 3)
            for start in range(len(text))
        }

    def find(self, text: str, mentions: Sequence[Mention] = ()) -> list[Found]:
        """Return the names in order. `mentions` are those that were heard, with their rivals."""
        heard = {key_of(each.text): each for each in mentions}
        found = [
            Found(span, text[span.start : span.stop], self._entities(name, heard))
            for span, name in find_names(text, self._names, self._lexicon, heard)
        ]
        found = _with_latin_runs(text, found)
        for span in self._strange_spans(text, found):
            if _GENERIC.fullmatch(text, span.start, span.stop):
                continue  # 象鼻山公园 is 象鼻山, and 这个公园 is the last name
            whole = _grown(span, found, text)
            found = [each for each in found if each.span.start not in whole]
            own = text[whole.start : whole.stop]
            found.append(Found(whole, own, self._guess(own), is_guess=True))
        return sorted(found, key=lambda each: each.span.start)

    def other_subject(self, asking: str, whole: str) -> range | None:
        """Return what may be a question's true subject. Its names have been replaced by signs.

        That is a noun where a name would stand, or a name with an unfamiliar word beside it.
        """
        is_bare = not (SLOT.search(whole) or _PRONOUN.search(asking))
        for word in self._lexicon.segment([*asking]):
            before, own = asking[: word.start], asking[word.start : word.stop]
            tag, is_strange = self._not_nouns.get(own, "n"), self._is_strange(asking, word)
            if len(own) < 2 or not (tag == "n" or (tag == "v" and is_strange)):
                continue
            if is_bare and _BEFORE_A_NAME.search(before):
                return word
            if is_strange and not _GENERIC.fullmatch(own):
                if name := _NAME_BEFORE.search(before):
                    return range(name.start(), word.stop)
                if tag == "n" and SLOT.match(asking, word.stop):
                    return range(word.start, word.stop + 1)
        return None

    def sounding_like(self, text: str) -> list[str]:
        """Return a listed name, and the others that have its syllables in any tones."""
        name = self._names.get(key_of(text))
        alike = self._by_sound[_toneless(name.sound)] if name and name.sound else []
        return [*dict.fromkeys([text, *(each.text for each in alike)])]

    def _entities(self, name: Listed, heard: Mapping[str, Mention]) -> tuple[str, ...]:
        """Return its own, and if it was spoken those of names that the sound leaves open."""
        rivals: list[Listed | None] = []
        if mention := heard.get(key_of(name.text)):
            alike = self._by_sound[_toneless(name.sound)]
            rivals += [each for each in alike if name.sound and each.sound == name.sound]
            likely = (each for each in mention.alternatives if each.probability >= _MIN_RIVAL)
            rivals += [self._names.get(key_of(each.text)) for each in likely]
        return (*dict.fromkeys(e for each in (name, *rivals) if each for e in each.entities),)

    def _guess(self, text: str) -> tuple[str, ...]:
        """Return the entities of which it is a part, or a homophone."""
        if name := self._names.get(region_stem(text)):  # 吉林市, where the table has 吉林
            return tuple(name.entities)
        opening = self._by_opening.get(text[:2], [])
        names = [each for each in opening if each.stem == text]
        if self._lexicon.log_frequencies([text])[0] >= MAX_NAME_FREQUENCY:
            ending = [e for e in self._by_ending.get(text[-2:], ()) if e.text.endswith(text)]
            names = ending if len({each.entities[0] for each in ending}) > 1 else names
        elif not names:
            names = [each for each in opening if _is_within(text, each.stem)]
        if not names and len(text) >= _MIN_MISSPELT and (sound := sound_of(text)):
            names = self._by_sound.get(_toneless(sound), [])
        return (*dict.fromkeys(entity for name in names for entity in name.entities),)

    def _strange_spans(self, text: str, found: Sequence[Found]) -> Iterator[range]:
        """Yield the runs of unfamiliar words that look like names."""
        # With no other name, a question would be taken for a follow-up, and get the wrong facts.
        is_bare = not (found or _PRONOUN.search(text))
        edges = [0, *(edge for each in found for edge in (each.span.start, each.span.stop))]
        for start, stop in zip(edges[::2], [*edges[1::2], len(text)], strict=True):
            words = self._lexicon.segment([*text[start:stop]])
            spans = (range(start + word.start, start + word.stop) for word in words)
            for is_strange, run in groupby(spans, lambda span: self._is_strange(text, span)):
                own = list(run)
                if is_strange and (name := self._name_in(text, own, is_bare=is_bare)):
                    yield name

    def _name_in(self, text: str, words: Sequence[range], *, is_bare: bool) -> range | None:
        """Return the part of a run of words that is a name, if it has one."""
        nouns = [word for word in words if text[word.start : word.stop] not in self._not_nouns]
        if not nouns:
            return None
        start, last = nouns[0].start, nouns[-1].stop
        if last - start == 1 and text[start] in _ENDINGS:  # 明显陵
            start = words[max(words.index(nouns[0]) - 1, 0)].start
        if suffix := _GENERIC.match(text, last):
            return range(start, suffix.end())
        for stop in (word.stop for word in reversed(words) if 1 < word.stop - start <= _MAX_GUESS):
            own = text[start:stop]
            if self._guess(own) or (own[-1] in _ENDINGS and stop <= last):
                return range(start, stop)
        texts = [text[word.start : word.stop] for word in nouns]
        is_in_place = is_bare and _BEFORE_A_NAME.search(text[: words[0].start])
        if last - start > 1 and (is_in_place or not self._proper_nouns.isdisjoint(texts)):
            return range(start, last)
        return None

    def _is_strange(self, text: str, span: range) -> bool:
        word = text[span.start : span.stop]
        if len(word) > 1:
            halves = [word[:2], word[2:]] if len(word) == 4 else [word]
            return not self._familiar.issuperset(halves)
        if not is_han(word):
            return False
        pairs = text[max(span.start - 1, 0) : span.stop], text[span.start : span.stop + 1]
        return word not in _NEVER_IN_A_NAME and not any(
            len(pair) > 1 and pair in self._familiar for pair in pairs
        )


def _with_latin_runs(text: str, found: list[Found]) -> list[Found]:
    """Add each run of Latin words as an unknown name, with any listed one that is only a part."""
    for run in _LATIN.finditer(text):
        parts = [e for e in found if e.span.start < run.end() and run.start() < e.span.stop]
        start = min([run.start(), *(each.span.start for each in parts)])
        stop = max([run.end(), *(each.span.stop for each in parts)])
        rest = "".join(text[n] for n in range(start, stop) if all(n not in e.span for e in parts))
        if re.search("[A-Za-z]" if parts else "[A-Za-z]{3}", rest):
            found = [each for each in found if each not in parts]
            found.append(Found(range(start, stop), text[start:stop], ()))
    return sorted(found, key=lambda each: each.span.start)


def _is_within(text: str, longer: str) -> bool:
    """Return whether the longer text has all its characters, in order."""
    rest = iter(longer)
    return all(each in rest for each in text)


def _grown(span: range, found: Sequence[Found], text: str) -> range:
    """Take in a listed name that is only a part of the unknown one, as 灵渠 is of 灵渠水街."""
    for each in found:
        if each.span.stop == span.start and text[span.stop - 1] in _ENDINGS:
            return range(each.span.start, span.stop)
    return span


def _toneless(sound: str) -> str:
    return re.sub(r"\.\d", "", sound)
