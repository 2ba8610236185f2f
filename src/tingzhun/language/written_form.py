"""From spoken columns to written words, which keep the times of the syllables they stand for."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from tingzhun.core.options import ChineseScript
from tingzhun.core.transcript import Column, Mention, Utterance, Word, join_text
from tingzhun.core.units import Seconds
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.numbers.expressions import Clause, find_numbers
from tingzhun.language.numbers.set_phrases import without_set_phrases
from tingzhun.language.numbers.values import NUMERALS
from tingzhun.language.tokens import HAN, is_han, is_traditional, to_script

_WIDE_BRACKETS = str.maketrans("()", "（）")
_PAUSE: Seconds = 0.4  # that may part two numbers
_SPOKEN_RUN = re.compile(f"[{HAN}A-Za-z]+")


class _Token(NamedTuple):
    text: str
    follows_pause: bool = False
    is_in_digits: bool = False  # as the proposer wrote it


def written_form(text: str) -> str:
    """Return spoken text with its numbers written as people write them: 百分之五 as 5%."""

    def write(clause: re.Match[str]) -> str:
        spoken = re.findall("[A-Za-z]+|.", clause[0])
        tokens = [_Token(to_script(each, "simplified")) for each in spoken]
        parts = []
        for span, written in _write_clause(tokens, _shared_lexicon()):
            own = "".join(spoken[span.start : span.stop])
            if any(map(str.isdigit, written)):  # 万 and 亿 stay in the script that they came in
                own = (
                    written
                    if to_script(own, "simplified") == own
                    else to_script(written, "traditional")
                )
            parts.append(own)
        return join_text(parts)

    return _SPOKEN_RUN.sub(write, text)


def write_words(
    columns: Sequence[Column],
    marks: Mapping[int, str],
    lexicon: Lexicon,
    terms: Sequence[Mention] = (),
    in_digits: Container[int] = (),
) -> tuple[Word, ...]:
    """Turn columns into written words. A term is one word, written as its list has it.

    `marks` has the punctuation that follows a column, by its index, and `in_digits` has the columns
    that the proposer wrote as digits.
    """
    spoken = [index for index, column in enumerate(columns) if column.best]
    inner = {index for term in terms for index in range(term.columns[0], term.columns[1] - 1)}
    marks = {index: mark for index, mark in marks.items() if index not in inner}
    breaks = [place + 1 for place, index in enumerate(spoken[:-1]) if index in marks]
    paused = {b for a, b in pairwise(spoken) if columns[b].start - columns[a].end >= _PAUSE}
    words = []
    for first, stop in pairwise([0, *breaks, len(spoken)]):
        clause = spoken[first:stop]
        names = {
            range(clause.index(term.columns[0]), clause.index(term.columns[1] - 1) + 1): term.text
            for term in terms
            if term.columns[0] in clause
        }
        tokens = [_Token(columns[n].best, n in paused, n in in_digits) for n in clause]
        for span, text in _with_names(tokens, names, lexicon):
            head, tail = clause[span.start], clause[span.stop - 1]
            marked = text + marks.get(tail, "")
            words.append(Word(marked, columns[head].start, columns[tail].end, (head, tail + 1)))
    return tuple(words)


def _with_names(
    tokens: list[_Token], names: Mapping[range, str], lexicon: Lexicon
) -> list[tuple[range, str]]:
    """Write a clause with each term as one word, unless it is only part of a number (十一)."""
    plain = _write_clause(tokens, lexicon)
    numbers = [set(span) for span, text in plain if text[0].isdigit() and text[-1].isdigit()]
    kept = [span for span in names if not any(set(span) < number for number in numbers)]
    if not kept:
        return plain
    words = []
    edges = {0, len(tokens), *(edge for span in kept for edge in (span.start, span.stop))}
    for first, stop in pairwise(sorted(edges)):
        if range(first, stop) in kept:
            words.append((range(first, stop), names[range(first, stop)].translate(_WIDE_BRACKETS)))
        else:
            own = _write_clause(tokens[first:stop], lexicon)
            words += [(range(first + span.start, first + span.stop), text) for span, text in own]
    return words


def _write_clause(tokens: list[_Token], lexicon: Lexicon) -> list[tuple[range, str]]:
    texts = [token.text for token in tokens]
    words = lexicon.segment(texts)
    numbers = dict(_numbers(tokens, words, lexicon))
    edges = {0, *(word.stop for word in words)}
    for number in numbers:
        edges = edges - set(number) | {number.start, number.stop}
    spans = [range(start, stop) for start, stop in pairwise(sorted(edges))]
    return [(span, numbers.get(span) or "".join(texts[span.start : span.stop])) for span in spans]


def _numbers(
    tokens: list[_Token], words: list[range], lexicon: Lexicon
) -> Iterator[tuple[range, str]]:
    """Yield the runs of tokens that are written in digits, with those."""
    texts = [token.text for token in tokens]
    if set(texts).isdisjoint(NUMERALS):
        return
    # The grammar sees only the last of several Latin words, and no digits within one.
    shown = [
        text if is_han(text) or (text.isalpha() and not following[:1].encode().isalpha()) else "?"
        for text, following in pairwise([*texts, ""])
    ]
    offsets = [0, *accumulate(map(len, shown))]
    clause = Clause(
        "".join(shown),
        without_set_phrases(["".join(shown[word.start : word.stop]) for word in words], lexicon),
        {offset for offset, token in zip(offsets, tokens, strict=False) if token.follows_pause},
        {offset for offset, token in zip(offsets, tokens, strict=False) if token.is_in_digits},
    )
    for start, stop, digits in find_numbers(clause):
        if start in offsets and stop in offsets:
            yield range(offsets.index(start), offsets.index(stop)), digits


@cache
def _shared_lexicon() -> Lexicon:
    return Lexicon()


def in_script(utterance: Utterance, script: ChineseScript) -> Utterance:
    """Convert an utterance from the simplified characters that search works in.

    The best text is converted whole, so that context chooses among traditional forms (頭髮, 發展).
    """
    if script == "simplified":
        return utterance
    words = _convert_together([word.text for word in utterance.words], script)
    best = _convert_together([column.best for column in utterance.columns], script)
    return replace(
        utterance,
        text=join_text(words),
        speaker=name_in_script(utterance.speaker, script),
        understanding=replace(
            utterance.understanding,
            terms=tuple(
                replace(term, text=to_script(term.text, script))
                for term in utterance.understanding.terms
            ),
        ),
        words=tuple(
            replace(word, text=text) for word, text in zip(utterance.words, words, strict=True)
        ),
        columns=tuple(
            _column_in_script(*pair, script) for pair in zip(utterance.columns, best, strict=True)
        ),
    )


def name_in_script(name: str | None, script: ChineseScript) -> str | None:
    """Convert a speaker's name, unless it may have been given in traditional characters."""
    if name is None or script == "simplified" or is_traditional(name):
        return name
    return to_script(name, script)


def _convert_together(parts: list[str], script: ChineseScript) -> list[str]:
    converted = to_script("".join(parts), script)
    return [converted[start:stop] for start, stop in pairwise([0, *accumulate(map(len, parts))])]


def _column_in_script(column: Column, best: str, script: ChineseScript) -> Column:
    candidates = {best: replace(column.candidates[0], text=best)}
    for candidate in column.candidates[1:]:
        text = to_script(candidate.text, script)
        candidates.setdefault(text, replace(candidate, text=text))
    return replace(column, candidates=tuple(candidates.values()))
