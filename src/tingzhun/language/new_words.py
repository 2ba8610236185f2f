"""The word that a character belongs to, whether the lexicon knows it or not."""

from collections.abc import Sequence

from tingzhun.language.lexicon import PARTICLES, Lexicon
from tingzhun.language.tokens import is_han

MAX_NEW_WORD_LENGTH = 6
# These sound alike, and only the meaning of each sentence can choose among them.
FUNCTION_WORDS = frozenset("他她它的得地在再那哪做作了着过是和与及或也就都把被给让对" + PARTICLES)

# Log frequencies. A word that is commoner than these is seldom part of a name.
_FREE_CHARACTER, _FREE_WORD = -8.2, -12.0
_NO_GIVEN_NAME = -6.6
SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈"
    "姚卢姜崔钟谭陆汪范金石廖贾夏韦付傅方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤常章"
)
_PLACE_ENDINGS = (*"省州府市县镇乡村区路街湖寺站店", "街道", "社区", "公司", "集团")
_NO_PART = FUNCTION_WORDS | set("由请从到去向等说称")


def word_around(tokens: Sequence[str], place: int, lexicon: Lexicon) -> range:
    """Return the word at a place, joining the pieces that an unknown name falls apart into."""
    return Segmentation(tokens, lexicon).word_around(place)


class Segmentation:
    """A text's words. Asking it about each place takes linear time in all."""

    def __init__(self, tokens: Sequence[str], lexicon: Lexicon) -> None:
        self._tokens = tokens
        self.words = lexicon.segment(list(tokens))
        self.texts = ["".join(tokens[word.start : word.stop]) for word in self.words]
        self._frequencies: list[float] = lexicon.log_frequencies(self.texts).tolist()
        self._word_at = [index for index, word in enumerate(self.words) for _ in word]
        self._ending = {word.stop: index for index, word in enumerate(self.words)}

    def listed_around(self, place: int) -> range:
        """Return the lexicon's word at a place, or its character alone."""
        return self.words[self._word_at[place]]

    def word_around(self, place: int) -> range:
        text = self.texts[index := self._word_at[place]]
        is_known = len(text) > 1 and not self.is_loose(index)
        if not is_han(text) or (is_known and (len(text) > 2 or text[0] not in SURNAMES)):
            return self.person(place, strict=True) or self.words[index]
        found = self.words[index] if is_known else self.grown(index)
        person = self.person(place, strict=is_known)
        is_place = "".join(self._tokens[found.start : found.stop]).endswith(_PLACE_ENDINGS)
        return person if person and not is_place and len(text) < 3 else found

    def is_loose(self, index: int) -> bool:
        text = self._text(index)
        minimum = _FREE_CHARACTER if len(text) == 1 else _FREE_WORD
        return is_han(text) and text[-1] not in _NO_PART and self._frequencies[index] < minimum

    def person(self, place: int, *, strict: bool) -> range | None:
        """Find a surname and given name. If `strict`, they must hold the place's whole word."""
        ending = self._ending
        for first in range(self._word_at[max(place - 2, 0)], self._word_at[place] + 1):
            word = self.words[first]
            if not 0 <= place - word.start < 3 or self._tokens[word.start] not in SURNAMES:
                continue
            for stop in (word.start + 3, word.start + 2):
                if stop <= place or stop not in ending or (strict and ending[stop] == first):
                    continue
                parts = range(first, ending[stop] + 1)
                is_sure = self.is_loose(first) or len(self.texts[first]) > 1 or not strict
                if is_sure and all(self._may_be_given(n, place, strict) for n in parts[1:]):
                    return range(word.start, stop)
        return None

    def grown(self, index: int) -> range:
        first = last = index
        text, is_free = self.texts[index], self._frequencies[index] > _NO_GIVEN_NAME
        in_a_run = any(len(self._text(n)) == 1 and self.is_loose(n) for n in (index - 1, index + 1))
        if is_free and not in_a_run and text not in _PLACE_ENDINGS:  # a word of its own, such as 而
            return self.words[index]
        for _ in range(MAX_NEW_WORD_LENGTH):
            is_closed = self._length(first, last) > 2 and self.texts[last].endswith(_PLACE_ENDINGS)
            last += not is_closed and self._joins(last + 1, first, last)
            is_after = self._text(first - 1).endswith(_PLACE_ENDINGS)
            first -= not is_after and self._joins(first - 1, first, last)
        if self._length(first, last) == 1 or self.texts[first] in _PLACE_ENDINGS:
            side = self._rarer_side(first, last)
            first, last = min(first, side), max(last, side)
        if self._text(last + 1) in _PLACE_ENDINGS and not self.texts[last].endswith(_PLACE_ENDINGS):
            last += 1
        before = self._text(first - 1)
        is_stub = self._length(first, last) == 2 and self.texts[last].endswith(_PLACE_ENDINGS)
        first -= is_stub and len(before) == 1 and is_han(before) and before not in _NO_PART
        return range(self.words[first].start, self.words[last].stop)

    def _may_be_given(self, index: int, place: int, strict: bool) -> bool:
        text, frequency = self.texts[index], self._frequencies[index]
        if not is_han(text) or (place not in self.words[index] and text in _NO_PART):
            return False
        if len(text) > 1:
            return frequency < _FREE_WORD + 2
        is_middle = self.words[index].stop == place and not strict
        return (
            is_middle
            or place in self.words[index]
            or frequency < (_FREE_CHARACTER if strict else _NO_GIVEN_NAME)
        )

    def _joins(self, index: int, first: int, last: int) -> bool:
        """Return whether a word belongs to the name. Two longer words are more often two names."""
        length = len(self._text(index))
        is_second = length > 1 and self._length(first, last) > last + 1 - first
        room = min(MAX_NEW_WORD_LENGTH - self._length(first, last), 3 if first == last else 2)
        return self.is_loose(index) and not is_second and length <= room

    def _rarer_side(self, first: int, last: int) -> int:
        sides = [n for n in (first - 1, last + 1) if is_han(self._text(n))]
        sides = [n for n in sides if self.texts[n] not in _NO_PART and len(self.texts[n]) <= 2]
        if self.texts[first] in _PLACE_ENDINGS:
            sides = [n for n in sides if n < first]
        return min(
            sides, key=lambda n: self._frequencies[n] + 2 * len(self.texts[n]), default=first
        )

    def _text(self, index: int) -> str:
        return self.texts[index] if 0 <= index < len(self.texts) else ""

    def _length(self, first: int, last: int) -> int:
        return self.words[last].stop - self.words[first].start
