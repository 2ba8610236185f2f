"""Chinese characters in both scripts, and dividing text into tokens and punctuation."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

from opencc import OpenCC

from tingzhun.core.options import ChineseScript
from tingzhun.language.numbers.readings import number_readings

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003134f"
_HAN_RUN = re.compile(f"[{HAN}]+")

NUMBER = r"(?:(?<![A-Za-z0-9%])-|[$¥])?[0-9]+(?:,[0-9]{3}(?![0-9]))*(?:[.:/-][0-9]+)*(?:%|°C)?"
_LATIN = r"[A-Za-zÀ-ÖØ-öø-ɏ]"
# Digits that follow letters belong to the word (MP3, H5N1).
_LATIN_WORD = rf"{_LATIN}(?:{_LATIN}|[0-9]|['.&-](?={_LATIN}))*\+*"
TOKEN = re.compile(f"[{HAN}]|{_LATIN_WORD}|{NUMBER}")

_FULL_WIDTH = dict(zip(",.?!:;。、·", "，。？！：；。、·", strict=True))


def is_han(text: str) -> bool:
    return _HAN_RUN.fullmatch(text) is not None


def to_script(text: str, script: ChineseScript) -> str:
    """Convert character for character, so that positions and times stay valid."""
    converter = _converter("t2s" if script == "simplified" else "s2tw")

    def convert(run: re.Match[str]) -> str:
        converted: str = converter.convert(run[0])
        if len(converted) == len(run[0]):
            return converted
        return "".join(converter.convert(character)[0] for character in run[0])

    return _HAN_RUN.sub(convert, text)


def is_traditional(text: str) -> bool:
    """Return whether traditional writing has all its characters, as it has 岳 and 后 but not 赖."""
    return text.encode("cp950", "ignore").decode("cp950") == text


@cache
def _converter(configuration: str) -> OpenCC:
    return OpenCC(configuration)


def is_english(tokens: Sequence[str]) -> bool:
    """Return whether they are English alone. One word, or spelled letters, count as Chinese."""
    words = [token for token in tokens if len(token) > 1 and token[0].isalpha()]
    return len(words) > 1 and not any(map(is_han, tokens))


def split_marked(text: str) -> list[tuple[str, str]]:
    """Return each token, with the full-width mark that follows it or ""."""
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


def spoken_marked(text: str) -> list[tuple[str, str]]:
    """Do as `split_marked` does, but give a number as the characters of its usual reading."""
    marked = []
    for token, mark in split_marked(text):
        is_word = token[0].isalpha() or is_han(token)
        *first, last = [token] if is_word else list(number_readings(token)[0])
        marked += [*((each, "") for each in first), (last, mark)]
    return marked


def spoken_tokens(text: str) -> list[str]:
    """Return a text's tokens as they are said, in simplified characters."""
    return [token for token, _ in spoken_marked(to_script(text, "simplified"))]


def searchable(text: str) -> list[tuple[int, str]]:
    """Return its characters, letters and digits by offset, in one script, case and width."""
    characters = enumerate(map(_plain, to_script(text, "simplified")))
    return [(offset, plain) for offset, own in characters for plain in own]


@lru_cache(20_000)
def _plain(character: str) -> str:
    folded = unicodedata.normalize("NFKC", character).casefold() * character.isalnum()
    return "".join(filter(str.isalnum, folded))
