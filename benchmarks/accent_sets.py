"""Write the tables of meeting sentences that test voices speak with regular accents.

    python benchmarks/accent_sets.py MEETINGS.txt dev|test > accents.tsv

tools/synthesise.py speaks the table. Each voice has one accent, and sentences from a stretch of its
own. Dev and test share no voice.
"""

import argparse
import re
from pathlib import Path

SENTENCES = 70
STRIDE = 200  # sentences between the starts of two voices

FLAT = r"^([zcs])h>\1"
FRONT = r"([ie])ng>\1n"
F_AS_H = "^feng>hong ^fen>hun ^fei>hui ^fo>huo ^fou>hou ^fu>hu ^fa>hua"
SICHUAN_TONES = "2>9 4>2 3>4 9>3"
# The accent's name, then its changes.
VOICES = {
    "dev": {
        "zm_yunjian": ("southwest", f"{FLAT} {FRONT} ^n>l"),
        "zf_xiaoni": ("min", f"{FLAT} {F_AS_H} ^r(?=[aeou])>l"),
    },
    "test": {
        "zf_xiaoxiao": ("south", f"{FLAT} {FRONT}"),
        "zm_yunxi": ("southwest", f"{FLAT} {FRONT} ^n>l {SICHUAN_TONES}"),
        "zm_yunyang": ("min", f"{FLAT} {FRONT} {F_AS_H} ^r(?=[aeou])>l"),
    },
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("meetings", type=Path)
    parser.add_argument("split", choices=VOICES)
    arguments = parser.parse_args()
    clauses = re.findall(
        r"(?<=[\t，。？])[一-鿿]{10,18}(?=[，。])", arguments.meetings.read_text("utf-8")
    )
    fluent = [
        each for each in dict.fromkeys(clauses) if not re.search(r"[呃嗯啊哎唉]|(..?)\1", each)
    ]
    print("name\tvoice\tspeed\ttext\taccent\tchanges")
    for number, (voice, accent) in enumerate(VOICES[arguments.split].items()):
        for index, text in enumerate(fluent[number * STRIDE :][:SENTENCES]):
            print(f"{voice}-{index}", voice, 1.1, f"{text}。", *accent, sep="\t")


if __name__ == "__main__":
    main()
