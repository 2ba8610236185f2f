"""Spoken questions with their packs: whole sentences, entities, homophones and false slots.

    python benchmarks/domains.py FOLDER --medicine TERM_FILE --off-topic MANIFEST...

FOLDER is as benchmarks/questions.py wrote it. Each of its tables has been spoken into a folder of
the same name, and the yunnan and turns sets copied by benchmarks/spoil.py into NAME-noise and
NAME-telephone.
"""

import argparse
import re
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from questions import MAX_QUESTION_LENGTH, read
from tables import judged, print_table

from tingzhun import Guidance, Recognizer, Transcript
from tingzhun.evaluation.domain_experiments import recognise
from tingzhun.evaluation.metrics import normalise
from tingzhun.evaluation.scoring import hear
from tingzhun.formats.tables.manifests import Entry, read_manifest

CONDITIONS = {"": "clean", "-noise": "noise", "-telephone": "telephone"}

Result = tuple[Entry, Transcript]
Check = Callable[[Entry, Transcript], list[bool]]


def is_whole(entry: Entry, transcript: Transcript) -> list[bool]:
    reference = normalise(entry.text)
    return [normalise(transcript.text) == reference] * (len(reference) <= MAX_QUESTION_LENGTH)


def has_names(entry: Entry, transcript: Transcript) -> list[bool]:
    return [normalise(name) in normalise(transcript.text) for name in entry.terms]


def has_type(entry: Entry, transcript: Transcript) -> list[bool]:
    questions = (each.understanding.question for each in transcript.utterances)
    return [[question and question.type for question in questions] == [entry.type]]


def has_slot(_: Entry, transcript: Transcript) -> list[bool]:
    found = (each.understanding for each in transcript.utterances)
    return [any(match and match.slots for each in found for match in (each.question, each.grammar))]


def is_parsed(entry: Entry, transcript: Transcript) -> list[bool]:
    matches = (each.understanding.grammar for each in transcript.utterances)
    is_inside = all(match and match.rule for match in matches)
    return [is_inside and whole for whole in is_whole(entry, transcript)]


def closed_service() -> Guidance:
    """The Yunnan pack, with a grammar of just the patterns that its test questions follow."""
    rows = read(Path(__file__).with_name("question_patterns.tsv"))
    sentences = (re.sub("{(.+?)}", r" <\1> ", row["pattern"]) for row in rows)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "questions.jsgf")
        path.write_text(f"public <question> = {' | '.join(sentences)};", "utf-8")
        return replace(Guidance.load(domain="yunnan-tourism", grammar=path), questions=None)


class Bench:
    def __init__(self, recognizer: Recognizer, folder: Path, split: str) -> None:
        self._recognizer, self._folder, self._split = recognizer, folder, split
        self.rows: list[list[str]] = []

    def run(self, name: str, *guidances: Guidance | None) -> list[list[Result]]:
        stem, _, condition = name.partition("-")
        folder = f"{stem}-{self._split}-{condition}".rstrip("-")
        return self.run_on([self._folder / folder / "manifest.tsv"], *guidances)

    def run_on(self, manifests: Sequence[Path], *guidances: Guidance | None) -> list[list[Result]]:
        entries = [entry for path in manifests for entry in read_manifest(path)]
        hearings = [hear(self._recognizer, entry) for entry in entries]
        found = recognise(self._recognizer, hearings, guidances)
        return [list(zip(entries, own, strict=True)) for own in found]

    def add(self, title, check: Check, before, after, minimum=0.0, maximum=1.0) -> None:
        outcomes = [[o for result in own for o in check(*result)] for own in (before, after)]
        without, share = (sum(own) / max(len(own), 1) for own in outcomes)
        figure = judged(f"{share:.1%}", minimum <= share <= maximum)
        self.rows.append([title, str(len(outcomes[1])), f"{without:.1%}" if before else "", figure])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--medicine", type=Path)
    parser.add_argument("--off-topic", nargs="+", type=Path, default=[])
    parser.add_argument("--split", choices=("test", "dev"), default="test")
    parser.add_argument("--threads", type=int, default=0)
    arguments = parser.parse_args()
    bench = Bench(Recognizer(threads=arguments.threads), arguments.folder, arguments.split)
    yunnan, closed = Guidance.load(domain="yunnan-tourism"), closed_service()
    beijing, places = (
        Guidance.load(domain=arguments.folder / "packs" / name) for name in ("beijing", "places")
    )
    for suffix, condition in CONDITIONS.items():
        plain, guided, parsed = bench.run(f"yunnan{suffix}", None, yunnan, closed)
        plain_turns, turns = bench.run(f"turns{suffix}", None, beijing)
        minimum = {"clean": 0.92, "telephone": 0.85}.get(condition, 0)
        both = plain + plain_turns, guided + turns
        bench.add(f"Short questions wholly right, {condition}", is_whole, *both, minimum)
        bench.add("- of them, Yunnan", is_whole, plain, guided)
        bench.add("- those, with a closed grammar", is_parsed, [], parsed)
        bench.add("- their question type right", has_type, [], guided)
        minimum = 0.92 * (condition == "clean")
        bench.add(
            f"Entities in people's questions, {condition}", has_names, plain_turns, turns, minimum
        )
    homophones = bench.run("homophones", replace(places, knowledge=None), places)
    bench.add("Homophones, without and with facts", has_names, *homophones, 0.95)
    sources = {"Unlisted names": bench.run("unlisted", yunnan, closed)}
    if arguments.off_topic:
        sources["Off-topic real speech"] = bench.run_on(arguments.off_topic, yunnan, closed)
    for title, (guided, parsed) in sources.items():
        bench.add(f"{title} taken for a slot", has_slot, [], guided, maximum=0.02)
        bench.add("- with a closed grammar", has_slot, [], parsed, maximum=0.02)
    if arguments.medicine:
        medicine = bench.run("medicine", None, Guidance.load(term_files=[arguments.medicine]))
        bench.add("Medical terms", has_names, *medicine)
    print_table(["", "Count", "Without", "With"], bench.rows)


if __name__ == "__main__":
    main()
