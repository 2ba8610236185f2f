"""What clean text removes from meeting sentences, against labels that a model made.

    python benchmarks/clean_text.py MEETINGS.txt --set dev|test|strict-dev|strict-test [--show]

`disfluencies.tsv` has the offsets of the fillers and stutters, and of the false starts, in random
lines of meetings-dev.txt and meetings-test.txt. The strict sets were labelled apart from the
others, and take fewer 就是 and 那个 for fillers. Punctuation is not counted.
"""

import argparse
import csv
from collections import Counter
from pathlib import Path

from rapidfuzz.distance import LCSseq
from tables import judged, print_table

from tingzhun.language.disfluencies import disfluencies
from tingzhun.language.lexicon import Lexicon

MIN_GONE, MAX_LOST = 0.85, 0.005


def without(text: str, gone: set[int]) -> str:
    return "".join(each for n, each in enumerate(text) if each.isalnum() and n not in gone)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("meetings", type=Path)
    parser.add_argument(
        "--set", choices=("dev", "test", "strict-dev", "strict-test"), required=True
    )
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    lines, lexicon, counts = arguments.meetings.read_text("utf-8").split("\n"), Lexicon(), Counter()
    with Path(__file__).with_name("disfluencies.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["set"] == arguments.set]
    for row in rows:
        text = lines[int(row["line"]) - 1].partition("\t")[2]
        fillers, starts = (set(map(int, row[name].split())) for name in ("fillers", "false starts"))
        found = without(text, disfluencies(text, lexicon))
        # By their common characters, since either copy of a stutter may be the one that goes.
        right, with_starts = without(text, fillers | starts), without(text, fillers)
        kept, kept_with_starts = (LCSseq.similarity(each, found) for each in (right, with_starts))
        counts.update(fillers=len(fillers), starts=len(starts), rest=len(right))
        counts.update(fillers_left=len(found) - kept_with_starts, lost=len(right) - kept)
        counts.update(starts_left=kept_with_starts - kept)
        if arguments.show and found != right:
            print(text, found, right, "", sep="\n")
    gone, lost = 1 - counts["fillers_left"] / counts["fillers"], counts["lost"] / counts["rest"]
    starts_gone = 1 - counts["starts_left"] / counts["starts"]
    print_table(
        (f"{len(rows)} sentences", "Characters", "Removed"),
        [
            [
                "Fillers and stutters",
                str(counts["fillers"]),
                judged(f"{gone:.0%}", gone >= MIN_GONE),
            ],
            ["False starts", str(counts["starts"]), f"{starts_gone:.0%}"],
            ["The rest", str(counts["rest"]), judged(f"{lost:.2%}", lost < MAX_LOST)],
        ],
    )


if __name__ == "__main__":
    main()
