"""Where the word or name around a corrected character begins and ends."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from tingzhun.domain.names import MAX_NAME_FREQUENCY
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.name_model import MAX_NAME_LENGTH, names_around
from tingzhun.language.new_words import Segmentation
from tingzhun.language.sound_matching import Sounds
from tingzhun.language.tagger import Tagger
from tingzhun.language.tokens import is_han

MIN_RIVAL = 0.1  # the probability from which another boundary is listened for too

_MIN_SHARE = 1e-3
_BY_RULES = 0.05  # of the probability, for the name that the lexicon's pieces suggest
_TYPED_FLOOR = 0.01
# Factors on a boundary's probability:
_TYPED_WHOLE = 200  # she typed just this, though some of it was right already
_TYPED = 2  # she typed just this, and all of it was wrong
_CUTS = 0.1  # it ends between two corrected characters, or within what she typed
_KNOWN = 5  # it has been learned before
_RECURS = 8  # at most, where its sounds come again in the recording more than by chance


class Boundary(NamedTuple):
    span: range
    probability: float
    name_share: float  # how much of that is as a name, and not as an ordinary word


class CorrectedText(NamedTuple):
    tokens: Sequence[str]
    breaks: Container[int]  # the places before which there is a mark
    changed: Container[int]
    typed: Sequence[range]  # runs of tokens


class Echoes:
    """The sounds of a recording's other utterances, however they were written."""

    def __init__(self, texts: Iterable[str], sounds: Sounds) -> None:
        self._sounds, text = sounds, "\n".join(texts)
        self._text = text.translate({ord(each): self._sound(each) for each in set(text)})
        self._counts = Counter(self._text)

    def factor(self, word: str) -> float:
        """Return how much likelier it is to be a name, if its sounds come again or if not."""
        wanted, length = "".join(map(self._sound, word)), len(self._text)
        if wanted not in self._text:
            return 1
        chance = length * math.prod(self._counts[each] / length for each in wanted)
        return min(1 + 1 / chance, _RECURS)

    def _sound(self, character: str) -> str:
        """Return a sign for its blurred syllable."""
        return next((chr(0xE000 + each) for each in self._sounds.of_character(character)), " ")


class Boundaries:
    """Weighs the text's structure, what was typed, what is known, and what else was said."""

    def __init__(
        self,
        text: CorrectedText,
        lexicon: Lexicon,
        tagger: Tagger | None,
        echoes: Echoes,
        known: Container[str],
    ) -> None:
        self._text, self._tagger, self._echoes, self._known = text, tagger, echoes, known
        self._lexicon, self._words = lexicon, Segmentation(text.tokens, lexicon)

    def around(self, place: int) -> list[Boundary]:
        """Return the spans that may be the word at a place, the likeliest first."""
        tokens = self._text.tokens
        names = names_around(tokens, place, self._tagger) if self._tagger else {}
        listed, grown = self._words.listed_around(place), self._words.word_around(place)
        shares = defaultdict(float, names)
        shares[listed if names and len(listed) > 1 else grown] += 1 - sum(names.values())
        shares[grown] += _BY_RULES
        # A run that is as long as the text was typed to be quick, and is no sign of a word.
        runs = (run for run in self._text.typed if len(run) < min(len(tokens), MAX_NAME_LENGTH + 1))
        typed = next((run for run in runs if place in run), range(place, place + 1))
        shares[typed] += _TYPED_FLOOR
        weights = {
            span: share * self._factor(span, typed)
            for span, share in shares.items()
            if share >= _MIN_SHARE and self._is_unbroken(span)
        } or {range(place, place + 1): 1}
        total = sum(weights.values())
        return [
            Boundary(span, weights[span] / total, names.get(span, 0) / (shares[span] or 1))
            for span in sorted(weights, key=lambda span: -weights[span])
        ]

    def _is_unbroken(self, span: range) -> bool:
        tokens, breaks = self._text.tokens, self._text.breaks
        return all(is_han(tokens[n]) for n in span) and not any(n in breaks for n in span[1:])

    def _factor(self, span: range, typed: range) -> float:
        changed, word = self._text.changed, "".join(self._text.tokens[span.start : span.stop])
        # A common word would come again in any case.
        is_common = self._lexicon.log_frequencies([word])[0] > MAX_NAME_FREQUENCY
        factor = 1 if is_common else self._echoes.factor(word) * _KNOWN ** (word in self._known)
        if span == typed and len(typed) > 1:
            factor *= _TYPED if all(place in changed for place in typed) else _TYPED_WHOLE
        for edge in (span.start, span.stop):
            if any(edge - 1 in own and edge in own for own in (changed, typed)):
                factor *= _CUTS
        return factor
