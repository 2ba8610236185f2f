"""jieba's dictionary, which has a word, its count and its part of speech on each line."""

import importlib.util
import re
from functools import cache
from pathlib import Path


def jieba_dictionary() -> str:
    # Found without importing jieba, of which nothing else is used.
    jieba = importlib.util.find_spec("jieba")
    if jieba is None or jieba.origin is None:
        raise ModuleNotFoundError("jieba")
    return Path(jieba.origin).with_name("dict.txt").read_text("utf-8")


@cache
def proper_nouns() -> frozenset[str]:
    return frozenset(re.findall(r"\n(\S{2,}) \d+ n[rstz]", jieba_dictionary()))


@cache
def other_than_nouns() -> dict[str, str]:
    """Return the commoner words that are no nouns, with their tags' initials, v for a verb."""
    return dict(re.findall(r"\n(\S{2,}) \d{2,} ([^nj])", jieba_dictionary()))
