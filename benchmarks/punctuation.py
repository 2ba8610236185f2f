"""Punctuation on speech, with and without its head, and the head alone on written-down talk.

python benchmarks/punctuation.py [MANIFEST...] [--texts MEETINGS.txt...]
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from tables import print_table

from tingzhun import Guidance, Recognizer
from tingzhun.evaluation.punctuation import Marked, marked, score_marks
from tingzhun.evaluation.scoring import Hearing, hear
from tingzhun.formats.tables.manifests import read_manifest
from tingzhun.language.punctuation_model import MARKS
from tingzhun.language.tagger import Tagger
from tingzhun.search.pipeline import Searcher


def recognised(hearing: Hearing, searcher: Searcher) -> tuple[Marked, Marked]:
    """Return its tokens with the rough marks, and with the final ones."""
    states = [searcher.prepare(each, Guidance()) for each in hearing.utterances]
    rough = [searcher.finish(replace(each, final_marks=None)) for each in states]
    final = [searcher.finish(each) for each in states]
    for place, following in enumerate(final[1:]):
        if (mark := searcher.mark_between(final[place], following)) is not None:
            final[place] = final[place].closed_with(mark)
    return tuple(
        [(c.best, r.marks.get(n, "")) for r in own for n, c in enumerate(r.columns) if c.best]
        for own in (rough, final)
    )


def from_text(reference: Marked, model: Tagger) -> Marked:
    tokens = [token for token, _ in reference]
    shares = np.exp(model.log_probabilities(tokens))
    marks = [MARKS[1 + row[1:].argmax()] if row[0] < 0.5 else "" for row in shares[:-1]]
    return list(zip(tokens, [*marks, MARKS[3 + shares[-1, 3:].argmax()]], strict=True))


def row(name: str, pairs: list[tuple[Marked, Marked]]) -> list[str]:
    scores = score_marks(pairs).values()
    return [
        name,
        *(f"{100 * each.f1:.1f} ({each.wanted})" if each.wanted else "" for each in scores),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifests", nargs="*", type=Path)
    parser.add_argument("--texts", nargs="+", type=Path, default=[])
    arguments = parser.parse_args()
    recognizer, rows = Recognizer(), []
    searcher = recognizer.searcher
    for path in arguments.manifests:
        entries = read_manifest(path)
        references = [marked(entry.text) for entry in entries]
        rough, final = zip(
            *(recognised(hear(recognizer, e), searcher) for e in entries), strict=True
        )
        rows.append(row(f"{path.stem}, without the head", [*zip(references, rough, strict=True)]))
        rows.append(row(path.stem, [*zip(references, final, strict=True)]))
    for path in arguments.texts:
        lines = (line.rpartition("\t")[2] for line in path.read_text("utf-8").splitlines())
        pairs = [
            (own, from_text(own, searcher.punctuation_model)) for own in map(marked, lines) if own
        ]
        rows.append(row(f"{path.stem}, text alone", pairs))
    print_table(("F1 (marks)", "Within sentences", "The same, by kind", "Question marks"), rows)


if __name__ == "__main__":
    main()
