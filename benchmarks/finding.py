"""Search by sound for names that the text has wrong, and the speed of search in a large workspace.

    python benchmarks/finding.py MANIFEST... --names LIST... [--hours 1000]

All recordings go into one workspace, with no terms. With --hours, it is then filled up with copies.
"""

import argparse
import random
import sqlite3
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

from tables import judged, print_table

from tingzhun import Recognizer, Workspace
from tingzhun.evaluation.metrics import normalise
from tingzhun.evaluation.scoring import hear
from tingzhun.formats.tables.manifests import Entry, read_manifest

MIN_RECALL, MIN_PRECISION, MAX_SECONDS = 0.95, 0.8, 0.3
COMMON = ["的", "我们", "问题", "公司 发展", "没有人说过的话"]


def store(workspace: Workspace, recognizer: Recognizer, entry: Entry) -> int:
    recording = workspace.add_timed(entry.path, [], []).id
    for heard in hear(recognizer, entry).utterances:
        workspace.ingest.keep(recording, heard, workspace.ingest.search(recording, heard))
    return recording


def score(workspace: Workspace, references: dict[int, str], names: list[str]) -> None:
    counts = Counter()
    for name in names:
        hits = workspace.search(name)
        said = {number for number, text in references.items() if normalise(name) in text}
        wrong = said - {hit.recording for hit in hits if not hit.is_by_sound}
        alike = {hit.recording for hit in hits if hit.is_by_sound}
        counts.update(said=len(said), wrong=len(wrong), found=len(wrong & alike))
        counts.update(alike=len(alike), right=len(alike & said))
    recall, precision = counts["found"] / counts["wrong"], counts["right"] / counts["alike"]
    print_table(
        ("Names said", "Written wrongly", "Of those, found", "Right, of all hits by sound"),
        [
            [
                str(counts["said"]),
                str(counts["wrong"]),
                judged(f"{recall:.0%}", recall >= MIN_RECALL),
                judged(f"{precision:.0%}", precision >= MIN_PRECISION),
            ]
        ],
    )


def fill_up(workspace: Workspace, hours: float) -> None:
    """Copy the rows of the utterances and of their index, as recognising them would take weeks."""
    database = sqlite3.connect(workspace.folder / "workspace.sqlite")
    [(last,)] = database.execute("SELECT max(id) FROM utterances")
    [(seconds,)] = database.execute("SELECT sum(length) FROM recordings")
    fields = [row[1] for row in database.execute("PRAGMA table_info(utterances)")]
    for copy in range(1, round(hours * 3600 / seconds)):
        moved = {"id": f"id + {copy * last}", "start": f"start + {copy * 100}"}
        with database:
            database.execute(
                f"INSERT INTO utterances SELECT {', '.join(moved.get(f, f) for f in fields)} "
                f"FROM utterances WHERE id <= {last}"
            )
            database.execute(
                f"INSERT INTO search_index (rowid, letters, sounds, following) "
                f"SELECT rowid + {copy * last}, * FROM search_index WHERE rowid <= {last}"
            )
            database.execute(
                "UPDATE settings SET value = (SELECT max(stamp) FROM changes) "
                "WHERE name = 'indexed'"
            )
    database.close()


def time_row(workspace: Workspace, kind: str, queries: list[str]) -> list[str]:
    seconds = []
    for query in queries:
        started = time.perf_counter()
        workspace.search(query)
        seconds.append(time.perf_counter() - started)
    figures = statistics.median(seconds), max(seconds)
    return [kind, *(judged(f"{each:.2f} s", each < MAX_SECONDS) for each in figures)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifests", nargs="+", type=Path)
    parser.add_argument("--names", nargs="+", type=Path, required=True)
    parser.add_argument("--hours", type=float)
    arguments = parser.parse_args()
    names = sorted({name for path in arguments.names for name in path.read_text("utf-8").split()})
    entries = [entry for path in arguments.manifests for entry in read_manifest(path)]
    recognizer = Recognizer()
    with tempfile.TemporaryDirectory() as folder, Workspace(folder, recognizer) as workspace:
        references = {store(workspace, recognizer, e): normalise(e.text) for e in entries}
        score(workspace, references, names)
        if arguments.hours:
            fill_up(workspace, arguments.hours)
            kinds = {"Names": random.Random(0).sample(names, 50), "Common words": COMMON}
            rows = [time_row(workspace, *each) for each in kinds.items()]
            print_table((f"{arguments.hours:.0f} hours", "Median", "Slowest"), rows)


if __name__ == "__main__":
    main()
