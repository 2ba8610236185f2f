"""Dividing text into the tokens that get a column each, and the punctuation between them."""

import re
import unicodedata
from collections.abc import Sequence

from tingzhun.language.script import HAN, is_han

NUMBER = r"(?:(?<![A-Za-z0-9%])-|[$¥])?[0-9]+(?:,[0-9]{3}(?![0-9]))*(?:[.:/-][0-9]+)*(?:%|°C)?"
_LATIN = r"[A-Za-zÀ-ÖØ-öø-ɏ]"
# Digits that follow letters belong to the word (MP3, H5N1).
_LATIN_WORD = rf"{_LATIN}(?:{_LATIN}|[0-9]|['.&-](?={_LATIN}))*\+*"
TOKEN = re.compile(f"[{HAN}]|{_LATIN_WORD}|{NUMBER}")

_FULL_WIDTH = dict(zip(",.?!:;。、·", "，。？！：；。、·", strict=True))


def is_english(tokens: Sequence[str]) -> bool:
    """Whether they are words of English alone. One word, or spelled letters, count as Chinese."""
    words = [token for token in tokens if len(token) > 1 and token[0].isalpha()]
    return len(words) > 1 and not any(map(is_han, tokens))


def split_marked(text: str) -> list[tuple[str, str]]:
    """Each token, with the full-width mark that follows it or ""."""
    text = unicodedata.normalize("NFKC", text)
    tokens = list(TOKEN.finditer(text))
    marked = []
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        between = text[token.end() : following.start() if following else None]
        mark = next((_FULL_WIDTH[sign] for sign in between if sign in _FULL_WIDTH), "")
        between_characters = following and not (token[0].isascii() or following[0].isascii())
        if between.isspace() and between_characters:  # as subtitles mark a pause
            mark = "，"
        marked.append((token[0], mark))
    return marked
