"""Fit the shipped weights that tell fillers from words.

    python tools/fit_filler_weights.py meetings-train.txt WRITTEN.tsv...

`fillers.tsv` has model-labelled places in the meetings (AliMeeting4MUG, Alibaba). The other tables
have a `text` column of written or read sentences, in which none of these words is a filler.
"""

import csv
import json
import sys
from collections import Counter
from pathlib import Path

from scipy.sparse import dok_array

from tingzhun.formats.files import read_text
from tingzhun.language.filler_model import CANDIDATE, WEIGHTS, features
from tingzhun.training.regression import fit_logistic

DECAY, MIN_WEIGHT = 1.0, 0.05


def rows_of(path: Path) -> "csv.DictReader[str]":
    return csv.DictReader(read_text(path).splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)


def main(meetings: Path, *written: Path) -> None:
    sentences = [line.partition("\t")[2] for line in read_text(meetings).split("\n")]
    examples = [
        (features(found), row["is filler"] == "1")
        for row in rows_of(Path(__file__).with_name("fillers.tsv"))
        if (found := CANDIDATE.match(sentences[int(row["line"]) - 1], int(row["offset"])))
    ]
    for row in (row for path in written for row in rows_of(path)):
        examples += [(features(found), False) for found in CANDIDATE.finditer(row["text"])]
    counts = Counter(name for own, _ in examples for name in own)
    places = {name: n for n, name in enumerate(sorted(n for n in counts if counts[n] > 1))}
    matrix = dok_array((len(examples), len(places)))
    for number, (own, _) in enumerate(examples):
        matrix[number, [places[name] for name in own if name in places]] = 1
    fitted = fit_logistic(matrix.tocsr(), [label for _, label in examples], DECAY)
    weights = {n: round(w, 2) for n, w in zip(places, fitted, strict=True) if abs(w) >= MIN_WEIGHT}
    WEIGHTS.write_text(json.dumps(weights, ensure_ascii=False, indent=0) + "\n", "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
