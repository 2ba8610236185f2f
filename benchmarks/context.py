"""What the text before an utterance gains, and what a named accent does.

    python benchmarks/context.py preceding MANIFEST [--speaker NAME]
    python benchmarks/context.py accent MANIFEST [--speaker NAME] [--accent NAME] [--second-half]

For `preceding`, the recordings must follow each other as they were spoken. Without `--accent`, each
recording gets that of its manifest.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

from rapidfuzz.distance import LCSseq, Levenshtein
from tables import print_table

from tingzhun import Guidance, Recognizer
from tingzhun.evaluation.metrics import normalise
from tingzhun.evaluation.scoring import Hearing, hear
from tingzhun.formats.tables.manifests import read_manifest
from tingzhun.language.tokens import spoken_tokens
from tingzhun.search.preceding import MAX_PRECEDING, Preceding, continued


def texts(
    recognizer: Recognizer, hearings: Sequence[Hearing], context: str, accent: str | None = ""
) -> Iterator[str]:
    """Yield each one's text. The context is "none", "recognised" or "corrected"."""
    preceding: Preceding = ()
    for hearing in hearings:
        guidance, own = (
            Guidance(accent=hearing.entry.accent if accent is None else accent),
            preceding,
        )
        text = ""
        for heard in hearing.utterances:
            columns = recognizer.searcher.search(heard, guidance, own).columns
            text += "".join(column.best for column in columns)
            own = () if context == "none" else continued(own, columns)
        corrected = (*preceding, *spoken_tokens(hearing.entry.text), "。")[-MAX_PRECEDING:]
        preceding = corrected if context == "corrected" else own
        yield normalise(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=("preceding", "accent"))
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--speaker")
    parser.add_argument("--accent")
    parser.add_argument("--second-half", action="store_true")
    parser.add_argument("--threads", type=int, default=0)
    arguments = parser.parse_args()
    recognizer = Recognizer(threads=arguments.threads)
    entries = [
        e for e in read_manifest(arguments.manifest) if arguments.speaker in (None, e.speaker)
    ]
    hearings = [hear(recognizer, e) for e in entries[len(entries) // 2 * arguments.second_half :]]
    references = [normalise(each.entry.text) for each in hearings]
    if arguments.what == "preceding":
        runs = {n: texts(recognizer, hearings, n) for n in ("none", "recognised", "corrected")}
    else:
        runs = {
            title: texts(recognizer, hearings, "none", accent)
            for title, accent in (("no accent", ""), ("named", arguments.accent))
        }
    rows, total = [], sum(map(len, references))
    for title, run in runs.items():
        found = list(run)
        errors = sum(map(Levenshtein.distance, references, found))
        missed = total - sum(map(LCSseq.similarity, references, found))
        rows.append([title, *map(str, (total, errors, missed, sum(map(len, found))))])
    print_table(["", "Characters", "Errors", "Missed", "Written"], rows)


if __name__ == "__main__":
    main()
