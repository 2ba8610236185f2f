"""Train the shipped punctuation head.

    python tools/train_punctuation_model.py TEXT... [--talk FILE...] [--manifests FILE...]
        [--dialogue FILE]

A text has a passage on each line, after any tabs. Talk has a speaker, a tab and a sentence. Talk
and manifests have single sentences, so some are joined, or the head would never see a full stop
before a passage's end. The dialogue (CPED) has no marks, so `dialogue_marks.tsv` has model-labelled
ones for lines that may be questions.
"""

import argparse
import logging
import re
from collections.abc import Iterable, Iterator
from itertools import cycle, groupby, islice
from pathlib import Path

from tingzhun.core.options import BERT
from tingzhun.formats.files import read_text, write_whole
from tingzhun.formats.tables.manifests import read_manifest
from tingzhun.language.masked_lm import MaskedLM
from tingzhun.language.punctuation_model import KINDS, MARKS, PUNCTUATION_HEAD
from tingzhun.language.tokens import spoken_marked
from tingzhun.runtime.checkpoint import WEIGHTS_FILE, Checkpoint
from tingzhun.training.tagger import Passage, encode, train_tagger

MAX_LENGTH = 100  # tokens, about as many as the longest utterance has
MAY_ASK = re.compile(r"[什怎哪谁几多啥咋嘛否何吗呢吧啊]|还是|难道|(.)[不没]\1")


def passages_of(texts: Iterable[str]) -> Iterator[Passage]:
    """Yield punctuated texts as a recogniser would give them, with numbers as they are read."""
    for text in texts:
        marked = spoken_marked(text)
        tokens = [token for token, _ in marked]
        marks = [MARKS.index(KINDS.get(mark, mark)) for _, mark in marked]
        ends = [n + 1 for n, mark in enumerate(marks[:MAX_LENGTH]) if MARKS[mark] in ("。", "？")]
        if ends:
            yield Passage(tokens[: ends[-1]], marks[: ends[-1]])


def turns(path: Path) -> Iterator[str]:
    """Yield up to four of a speaker's sentences at a time."""
    rows, counts = (line.partition("\t") for line in read_text(path).splitlines()), cycle((1, 2, 4))
    for _, turn in groupby(rows, lambda row: row[0]):
        while passage := "".join(row[2] for row in islice(turn, next(counts))):
            yield passage


def dialogue(path: Path) -> list[str]:
    """Return the labelled lines, and some that plainly are questions or are not."""
    lines = read_text(path).split("\n")
    rows = map(
        str.split, read_text(Path(__file__).with_name("dialogue_marks.tsv")).splitlines()[1:]
    )
    texts = [lines[int(number) - 1] + mark for number, mark in rows]
    texts += [f"{line}？" for line in lines[::5] if line.endswith("吗")]
    return texts + [f"{line}。" for line in lines[::14] if line and not MAY_ASK.search(line)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("texts", nargs="+", type=Path)
    parser.add_argument("--talk", nargs="+", type=Path, default=[])
    parser.add_argument("--manifests", nargs="+", type=Path, default=[])
    parser.add_argument("--dialogue", type=Path)
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--threads", type=int, default=0)
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO)
    sources = [
        [line.rpartition("\t")[2] for line in read_text(path).splitlines()]
        for path in arguments.texts
    ]
    for path in arguments.manifests:
        texts = [entry.text for entry in read_manifest(path) if entry.text[-1] in "。？！"]
        sources.append([*texts, *map(str.__add__, texts[::4], texts[1::4])])
    sources += [list(turns(path)) for path in arguments.talk]
    # Twice, as the meetings close many a question with a full stop.
    sources += [dialogue(arguments.dialogue)] * 2 if arguments.dialogue else []
    masked_lm = MaskedLM(Checkpoint(BERT), arguments.threads)
    passages = ([*passages_of(dict.fromkeys(texts))] for texts in sources)
    examples = [each for own in passages for each in encode(own, masked_lm)]
    head = train_tagger(examples, masked_lm, arguments.epochs)
    write_whole(PUNCTUATION_HEAD / WEIGHTS_FILE, head)


if __name__ == "__main__":
    main()
