"""The errors that remain, sorted by their cause.

python benchmarks/causes.py MANIFEST...
"""

import argparse
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import jieba
from jieba import posseg
from pypinyin import lazy_pinyin
from rapidfuzz.distance import Levenshtein
from tables import print_table
from tqdm import tqdm

from tingzhun import Column, Recognizer
from tingzhun.evaluation.metrics import normalise
from tingzhun.evaluation.scoring import hear
from tingzhun.formats.tables.manifests import read_manifest
from tingzhun.language.numbers.values import NUMERALS

NAME_TAGS = ("nr", "ns", "nt", "nz")


def causes(reference: str, columns: Sequence[Column]) -> Iterator[tuple[str, bool]]:
    """Each error's cause, and whether it is in what jieba's tagger takes for a name."""
    reference = normalise(reference)
    letters = [(letter, column) for column in columns for letter in normalise(column.best)]
    is_name = [tag.startswith(NAME_TAGS) for word, tag in posseg.cut(reference) for _ in word]
    sounds = lazy_pinyin(reference, errors=list)
    for edit in Levenshtein.editops(reference, "".join(letter for letter, _ in letters)):
        right = "" if edit.tag == "insert" else reference[edit.src_pos]
        wrong, column = ("", None) if edit.tag == "delete" else letters[edit.dest_pos]
        if any(each.isascii() for each in right + wrong):
            cause = "English"
        elif right and wrong and right in NUMERALS and wrong in NUMERALS:
            cause = "The wrong digit"
        elif not (right and wrong):
            cause = "A dropped syllable" if right else "An extra syllable"
        elif lazy_pinyin(wrong) == [sounds[edit.src_pos]]:
            cause = "The wrong homophone, tones aside"
        elif any(lazy_pinyin(each.text) == [sounds[edit.src_pos]] for each in column.candidates):
            cause = "The wrong syllable, with the right one in the column"
        else:
            cause = "The right syllable is missing from the column"
        yield cause, bool(right) and is_name[edit.src_pos]


def report(found: list[tuple[str, bool]]) -> None:
    rows = [
        [cause, f"{count / len(found):.0%}", f"{found.count((cause, True)) / len(found):.0%}"]
        for cause, count in Counter(cause for cause, _ in found).most_common()
    ]
    print_table((f"{len(found)} errors", "Share", "Of all, in names"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifests", nargs="+", type=Path)
    jieba.setLogLevel(logging.ERROR)
    recognizer, found = Recognizer(), []
    for entry in tqdm(
        [e for path in parser.parse_args().manifests for e in read_manifest(path)], disable=None
    ):
        utterances = recognizer.search_all(hear(recognizer, entry).utterances)
        found += causes(entry.text, [column for each in utterances for column in each.columns])
    report(found)


if __name__ == "__main__":
    main()
