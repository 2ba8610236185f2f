"""What a text teaches: its new words, and the runs of words that it uses more than most text."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from tingzhun.core.terms import Term
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.new_words import FUNCTION_WORDS, word_around
from tingzhun.language.tokens import HAN, TOKEN

MAX_PHRASES = 50_000

_RARE_CHARACTER = -10.5  # log frequency as a word of its own
_MAX_PHRASE_LENGTH = 8
_MAX_PHRASE_WORDS = 3
_MIN_GAIN = 5.0  # log of how much commoner a phrase is here than the lexicon expects
_MIN_TEXT = 2000  # words; one mention in a short text does not make a word as common as it seems


def new_words(text: str, lexicon: Lexicon) -> list[Term]:
    """Find the names that the lexicon lacks, and the Latin words."""
    counts = Counter(token for token in TOKEN.findall(text) if token[0].isascii())
    counts = Counter({word: n for word, n in counts.items() if len(word) > 1 and word[0].isalpha()})
    for clause in _clauses([text]):
        words = lexicon.segment(list(clause))
        frequencies = lexicon.log_frequencies([clause[word.start : word.stop] for word in words])
        found = {
            word_around(clause, word.start, lexicon)
            for word, frequency in zip(words, frequencies, strict=True)
            if len(word) == 1 and frequency < _RARE_CHARACTER
        }
        counts.update(clause[word.start : word.stop] for word in found if len(word) > 1)
    return [Term(word, weight=count**2) for word, count in counts.most_common(MAX_PHRASES)]


def telling_phrases(texts: Iterable[str], lexicon: Lexicon) -> list[Term]:
    counts: Counter[str] = Counter()
    expected: dict[str, float] = {}
    total = _MIN_TEXT
    for clause in _clauses(texts):
        words = [clause[word.start : word.stop] for word in lexicon.segment(list(clause))]
        frequencies = lexicon.log_frequencies(words).tolist()
        total += len(words)
        for first in range(len(words)):
            for stop in range(first + 1, min(first + _MAX_PHRASE_WORDS, len(words)) + 1):
                phrase = "".join(words[first:stop])
                is_framed = FUNCTION_WORDS.isdisjoint((words[first], words[stop - 1]))
                if is_framed and 2 <= len(phrase) <= _MAX_PHRASE_LENGTH:
                    counts[phrase] += 1
                    expected[phrase] = sum(frequencies[first:stop])
    return [
        Term(phrase, weight=count**2)  # a library takes the square root
        for phrase, count in counts.most_common()
        if math.log(count / total) - expected[phrase] >= _MIN_GAIN
    ][:MAX_PHRASES]


def _clauses(texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        yield from re.findall(f"[{HAN}]{{1,60}}", text)
