"""Reading Whisper's byte pieces, which can end in the middle of a character."""

import codecs
from functools import lru_cache

from tingzhun.language.script import is_han, to_script
from tingzhun.language.tokens import split_marked

SPELLED = "spelled"  # stands for any part of a Latin word or a number


def read_text(text: bytes) -> tuple[list[str], bytes]:
    """The whole tokens, simplified, and the bytes of an unfinished character."""
    whole, used = codecs.utf_8_decode(text, "ignore", False)
    return [token for token, _ in split_marked(to_script(whole, "simplified"))], text[used:]


@lru_cache(maxsize=50_000)
def read_piece(piece: bytes) -> tuple[list[str], bytes]:
    tokens, rest = read_text(piece)
    return (tokens, rest) if all(map(is_han, tokens)) else ([SPELLED], b"")
