"""Types and answers, for typed and spoken questions.

    python benchmarks/asking.py FOLDER [--split dev] [--typed] [--off-topic MANIFEST...] [--show]

FOLDER is as benchmarks/questions.py and benchmarks/asking_sets.py wrote it. guangxi-SPLIT.tsv and
turns-SPLIT.tsv have been spoken into folders of their names, and copied by benchmarks/spoil.py into
NAME-telephone. A wording counts only if no example, common intent or (for test) dev turn has it.
"""

import argparse
import statistics
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from questions import Row, read
from tables import judged, print_table

from tingzhun import Guidance, QuestionService, Recognizer, Reply
from tingzhun.domain.asking.asker import Asker
from tingzhun.domain.asking.intents import common_wordings
from tingzhun.domain.asking.question_types import wording_of
from tingzhun.domain.questions import numbered_sign
from tingzhun.evaluation.scoring import hear
from tingzhun.formats.tables.manifests import Entry, read_manifest
from tingzhun.question_service import asker_for

PACKS = {"guangxi": ("guangxi", "guangxi"), "beijing": ("beijing-answers", "turns")}

Outcome = tuple[Row, Reply]


def wanted(row: Row) -> list[tuple[str, str]]:
    pairs = zip(row["type"].split("|"), row["terms"].split("|"), strict=True)
    return sorted({pair for pair in pairs if pair[0]})


def given(reply: Reply, *, answered: bool = False) -> list[tuple[str, str]]:
    """Return each question's type, with its one entity or else ""."""
    pairs = set()
    for each in reply.questions:
        subjects = [slot.entities for slot in each.slots if slot.role in ("name", "to")]
        if each.type and (each.answer or not answered):
            is_clear = subjects and len(subjects[0]) == 1
            pairs.add((each.type, subjects[0][0] if is_clear else ""))
    return sorted(pairs)


def has_types(row: Row, reply: Reply) -> bool:
    return {kind for kind, _ in wanted(row)} == {kind for kind, _ in given(reply)}


def is_right(row: Row, reply: Reply) -> bool:
    """With the right types and entities, the answer is the pack's fact, or that it has none."""
    return wanted(row) == given(reply)


def has_wrong_fact(row: Row, reply: Reply) -> bool:
    return not {*given(reply, answered=True)} <= {*wanted(row)}


def names_the_unknown(row: Row, reply: Reply) -> bool:
    return has_types(row, reply) and {each.reason for each in reply.questions} == {"unknown_name"}


def wording(text: str, asker: Asker) -> str:
    for found in reversed(asker.gazetteer.find(text)):
        text = text[: found.span.start] + numbered_sign(0) + text[found.span.stop :]
    return wording_of(text)


class Bench:
    def __init__(self, recognizer: Recognizer, pack: Path, shows: bool) -> None:
        self._recognizer, self._shows = recognizer, shows
        self._service, self._guidance = (
            QuestionService(pack, recognizer),
            Guidance.load(domain=pack),
        )
        searcher = recognizer.searcher
        self._asker = asker_for(self._guidance, searcher.masked_lm, searcher.lexicon)

    def unseen(self, rows: Iterable[Row], dev: Iterable[Row]) -> list[Row]:
        examples = (wording_of(each.text) for each in self._guidance.pack.content.patterns)
        seen = {
            *common_wordings(with_residual=True),
            *examples,
            *(wording(r["text"], self._asker) for r in dev),
        }
        return [row for row in rows if wording(row["text"], self._asker) not in seen]

    def typed(self, row: Row) -> Outcome:
        return row, self._service.ask(text=row["text"], context=self._context(row))

    def spoken(self, row: Row, entry: Entry) -> Outcome:
        heard = hear(self._recognizer, entry).utterances
        found = self._recognizer.search_all(heard, self._guidance)
        return row, self._asker.ask_all(found, self._context(row))

    def share(
        self, outcomes: Sequence[Outcome], check: Callable, minimum: float = 0, maximum: float = 1
    ) -> str:
        results = [check(*each) for each in outcomes]
        for (row, reply), result in zip(outcomes, results, strict=True):
            if self._shows and check is not has_types and result == (maximum < 1):
                asked = [(each.type, each.reason) for each in reply.questions]
                print(
                    row["before"],
                    row["text"],
                    reply.text * (reply.text != row["text"]),
                    wanted(row),
                    given(reply),
                    asked,
                )
        if not results:
            return ""
        share = statistics.fmean(results)
        return judged(f"{share:.1%} of {len(results)}", minimum <= share <= maximum)

    def row(self, title: str, outcomes: Sequence[Outcome], minimum: float) -> list[str]:
        asking = [each for each in outcomes if each[0]["type"]]
        others = [each for each in outcomes if not each[0]["type"]]
        return [
            title,
            self.share(asking, has_types, 0.93 * title.endswith("typed")),
            self.share(asking, is_right, minimum),
            self.share(asking, has_wrong_fact, maximum=0.01),
            self.share(others, has_wrong_fact, maximum=0.02),
        ]

    def _context(self, row: Row):
        return self._service.ask(text=row["before"]).context


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--split", choices=("test", "dev"), default="test")
    parser.add_argument("--typed", action="store_true", help="leave out speech")
    parser.add_argument("--off-topic", nargs="+", type=Path, default=[])
    parser.add_argument("--show", action="store_true")
    parser.add_argument("--threads", type=int, default=0)
    arguments = parser.parse_args()
    folder, split = arguments.folder, arguments.split
    recognizer, table = Recognizer(threads=arguments.threads), []
    for name, (pack, speech) in PACKS.items():
        bench = Bench(recognizer, folder / "packs" / pack, arguments.show)
        dev = read(folder / f"{name}-dev.tsv") * (split == "test")
        rows = bench.unseen(read(folder / f"{name}-{split}.tsv"), dev)
        table.append(bench.row(f"{name}, typed", list(map(bench.typed, rows)), 0))
        by_text = {row["text"]: row for row in rows}
        for suffix, minimum in () if arguments.typed else (("", 0.9), ("-telephone", 0.87)):
            entries = read_manifest(folder / f"{speech}-{split}{suffix}" / "manifest.tsv")
            outcomes = [bench.spoken(by_text[e.text], e) for e in entries if e.text in by_text]
            table.append(bench.row(f"{name}, spoken{suffix}", outcomes, minimum))
        if name != "guangxi":
            continue
        unknown = list(map(bench.typed, read(folder / f"guangxi-unknown-{split}.tsv")))
        named = bench.share(unknown, names_the_unknown)
        wrong = bench.share(unknown, has_wrong_fact, maximum=0.01)
        table.append(["- unknown names, after a known one", "", named, wrong, ""])
        aside = {"text": "", "type": "", "terms": "", "before": "象鼻山的门票多少钱？"}
        for path in arguments.off_topic:
            outcomes = [bench.spoken(aside, entry) for entry in read_manifest(path)]
            table.append(bench.row(f"- {path.stem}, after a question", outcomes, 0))
    print_table(("", "Type right", "Answer right", "A wrong fact", "Off-topic, answered"), table)


if __name__ == "__main__":
    main()
