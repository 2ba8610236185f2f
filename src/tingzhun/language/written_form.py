"""From spoken columns to written words, which keep the times of the syllables they stand for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from tingzhun.core.options import ChineseScript
from tingzhun.core.transcript import Column, Mention, Utterance, Word, join_text
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.numerals import find_numbers
from tingzhun.language.tokens import is_traditional, to_script

_LONE_LETTER = re.compile("[A-Za-z]")  # after a number, it makes one word with it: 5G, 4K
_WIDE_BRACKETS = str.maketrans("()", "（）")


def write_words(
    columns: Sequence[Column],
    marks: Mapping[int, str],
    lexicon: Lexicon,
    terms: Sequence[Mention] = (),
) -> tuple[Word, ...]:
    """Turn columns into written words. A term is one word, written as its list has it.

    `marks` has the punctuation that follows a column, by its index.
    """
    spoken = [index for index, column in enumerate(columns) if column.best]
    inner = {index for term in terms for index in range(term.columns[0], term.columns[1] - 1)}
    marks = {index: mark for index, mark in marks.items() if index not in inner}
    breaks = [place + 1 for place, index in enumerate(spoken[:-1]) if index in marks]
    words = []
    for first, stop in pairwise([0, *breaks, len(spoken)]):
        clause = spoken[first:stop]
        names = {
            range(clause.index(term.columns[0]), clause.index(term.columns[1] - 1) + 1): term.text
            for term in terms
            if term.columns[0] in clause
        }
        for span, text in _with_names([columns[index].best for index in clause], names, lexicon):
            head, tail = clause[span.start], clause[span.stop - 1]
            marked = text + marks.get(tail, "")
            words.append(Word(marked, columns[head].start, columns[tail].end, (head, tail + 1)))
    return tuple(words)


def _with_names(
    tokens: list[str], names: Mapping[range, str], lexicon: Lexicon
) -> list[tuple[range, str]]:
    """Write a clause with each term as one word, unless it is only part of a number (十一)."""
    plain = _write_clause(tokens, lexicon)
    numbers = [set(span) for span, text in plain if text[-1].isdigit()]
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


def _write_clause(tokens: list[str], lexicon: Lexicon) -> list[tuple[range, str]]:
    words = lexicon.segment(tokens)
    token_at = {offset: index for index, offset in enumerate([0, *accumulate(map(len, tokens))])}
    texts = ["".join(tokens[word.start : word.stop]) for word in words]
    numbers = {}
    for start, stop, digits in find_numbers(texts, lexicon.is_numeral):
        following = "".join(tokens[token_at[stop] : token_at[stop] + 1])
        letter = following if _LONE_LETTER.fullmatch(following) else ""
        numbers[range(token_at[start], token_at[stop] + len(letter))] = digits + letter
    edges = {0, *(word.stop for word in words)}
    for number in numbers:
        edges = edges - set(number) | {number.start, number.stop}
    spans = [range(start, stop) for start, stop in pairwise(sorted(edges))]
    return [(span, numbers.get(span) or "".join(tokens[span.start : span.stop])) for span in spans]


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
