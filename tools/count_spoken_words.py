"""Count the words of written-down talk, into src/tingzhun/language/spoken_words.txt.

    python tools/count_spoken_words.py TEXT...

Each file counts equally, whatever its size. A line of the result is a word and its count.
"""

import re
import sys
from collections import Counter
from pathlib import Path

import jieba

from tingzhun.language.lexicon import MAX_WORD_LENGTH
from tingzhun.language.lexicon_building import SPOKEN_WORDS_FILE
from tingzhun.language.tokens import HAN, to_script

MIN_COUNT = 2
WORDS_A_FILE = 300_000


def count_words(path: Path) -> Counter[str]:
    runs = re.findall(f"[{HAN}]+", to_script(path.read_text("utf-8"), "simplified"))
    return Counter(word for run in runs for word in jieba.cut(run, HMM=False))


def main() -> None:
    counts: Counter[str] = Counter()
    for own in (count_words(Path(name)) for name in sys.argv[1:]):
        scale = WORDS_A_FILE / own.total()
        counts.update({word: count * scale for word, count in own.items()})
    kept = ((w, round(n)) for w, n in counts.most_common() if len(w) <= MAX_WORD_LENGTH)
    SPOKEN_WORDS_FILE.write_text("".join(f"{w} {n}\n" for w, n in kept if n >= MIN_COUNT), "utf-8")


if __name__ == "__main__":
    main()
