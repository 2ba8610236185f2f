"""How many spoken strings get the written form that a table gives them.

    python benchmarks/written_numbers.py NUMBERS.tsv [--show]

The table has the columns `spoken` and `written`, in which | parts equally good forms.
"""

import argparse
import csv
from pathlib import Path

from tables import judged, print_table

from tingzhun import written_form

MIN_RIGHT = 0.92


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table", type=Path)
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    with arguments.table.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    wrong = [row for row in rows if written_form(row["spoken"]) not in row["written"].split("|")]
    for row in wrong if arguments.show else ():
        print(row["spoken"], written_form(row["spoken"]), row["written"])
    share = 1 - len(wrong) / len(rows)
    print_table(
        ("Strings", "As in the table"),
        [[str(len(rows)), judged(f"{share:.0%}", share >= MIN_RIGHT)]],
    )


if __name__ == "__main__":
    main()
