"""Write a table for tools/synthesise.py that has the test voices say sentences from real talk.

    python tools/talk_table.py SENTENCES.txt COUNT > sentences.tsv

A sentence is the last cell of a line. Those with digits or letters, which a voice may misread, are
left out. The voices speak faster than they do by default, as people do in meetings.
"""

import itertools
import random
import re
import sys
from pathlib import Path

VOICES = [f"zf_xiao{n}" for n in ("xiao", "yi", "bei", "ni")] + [
    f"zm_yun{n}" for n in ("xi", "jian", "yang", "xia")
]
SPEEDS = (1.1, 1.25, 1.4)
SPEAKABLE = re.compile("[一-鿿，。？！、]{3,34}")


def main() -> None:
    source, count = Path(sys.argv[1]), int(sys.argv[2])
    cells = {line.split("\t")[-1] for line in source.read_text("utf-8").splitlines()}
    texts = random.Random(0).sample(sorted(filter(SPEAKABLE.fullmatch, cells)), count)
    manners = zip(itertools.count(), itertools.cycle(VOICES), itertools.cycle(SPEEDS))
    sys.stdout.reconfigure(encoding="utf-8")
    print("name\tvoice\tspeed\ttext")
    for text, (number, voice, speed) in zip(texts, manners, strict=False):
        print(f"t{number:04}\t{voice}\t{speed}\t{text}")


if __name__ == "__main__":
    main()
