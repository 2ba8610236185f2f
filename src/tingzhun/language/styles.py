"""An utterance in the form that a user asks for: with numbers as they were said, or clean."""

import re
from dataclasses import replace

from tingzhun.core.options import Numbers, Style
from tingzhun.core.transcript import Utterance, Word, join_text
from tingzhun.language.disfluencies import disfluencies
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.tokens import to_script

# A word with other characters beside its digits is a listed name, such as 798艺术区.
NUMBER_WORD = re.compile(r"[-A-Za-z]*\d[\dA-Za-z.%万亿萬億]*(?<!\.)")


def restyled(
    utterance: Utterance, numbers: Numbers, style: Style, lexicon: Lexicon
) -> Utterance | None:
    """Return it with other words over the same columns, or None if no word is left."""
    if (numbers, style) == ("digits", "verbatim"):
        return utterance
    words = list(utterance.words)
    if numbers == "spoken":
        words = [_as_spoken(word, utterance) for word in words]
    if style == "clean":
        words = _cleaned(words, lexicon)
    if not words:
        return None
    text = join_text(word.text for word in words)
    return replace(
        utterance, start=words[0].start, end=words[-1].end, text=text, words=tuple(words)
    )


def _as_spoken(word: Word, utterance: Utterance) -> Word:
    number = NUMBER_WORD.match(word.text)
    if not number or any(map(str.isalnum, rest := word.text[number.end() :])):
        return word
    spoken = join_text(column.best for column in utterance.columns[slice(*word.columns)])
    return replace(word, text=spoken + rest)


def _cleaned(words: list[Word], lexicon: Lexicon) -> list[Word]:
    gone = disfluencies(to_script("".join(word.text for word in words), "simplified"), lexicon)
    kept: list[Word] = []
    offset = 0
    for word in words:
        text = "".join(each for n, each in enumerate(word.text, offset) if n not in gone)
        offset += len(word.text)
        if any(map(str.isalnum, text)):
            kept.append(replace(word, text=text))
        elif kept:  # its mark
            kept[-1] = replace(kept[-1], text=kept[-1].text + text)
    return kept
