"""A table of colloquial sentences for tools/synthesise.py: ours, and people's turns in dialogues.

    python tools/colloquial_table.py TURNS.tsv... > sentences.tsv

Each file needs a `text` column. Turns with digits, which a voice may misread, are left out.
"""

import csv
import itertools
import random
import re
import sys
from pathlib import Path

TURNS_A_FILE = 70
VOICES = [f"zf_xiao{n}" for n in ("xiao", "yi", "bei", "ni")] + [
    f"zm_yun{n}" for n in ("xi", "jian", "yang", "xia")
]
COLLOQUIAL = re.compile("[啊呀吧呢嘛啦哦嗯啥咋哈呗]")
SPEAKABLE = re.compile("[一-鿿，。？！、]{6,26}")

sys.stdout.reconfigure(encoding="utf-8")
sys.stdout.write(Path(__file__).with_name("colloquial.tsv").read_text("utf-8"))
manners = zip(itertools.count(), itertools.cycle(VOICES), itertools.cycle((1.0, 1.15, 1.3)))
for path in map(Path, sys.argv[1:]):
    rows = csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t")
    texts = sorted(
        {r["text"] for r in rows if SPEAKABLE.fullmatch(r["text"]) and COLLOQUIAL.search(r["text"])}
    )
    chosen = random.Random(0).sample(texts, min(TURNS_A_FILE, len(texts)))
    for text, (number, voice, speed) in zip(chosen, manners, strict=False):
        print(f"t{number:03}\t{voice}\t{speed}\t{text}")
