"""Whether a name that is corrected once is learned whole, and is right the next time.

    python benchmarks/names.py boundaries MANIFEST... [--split dev]
    python benchmarks/names.py corrections MANIFEST... [--split dev]
    python benchmarks/names.py spellings MANIFEST... [--split dev]

Names come from a manifest's `terms`, or else from `name_labels.tsv`, which is model-labelled. Dev
data is the first half of each speaker in adapt.tsv. `boundaries` needs no audio: it supposes that
one character of a name was picked. In `corrections`, a simulated operator picks, or types one
character at a time, so she never shows where a name ends. `spellings` corrects nothing.
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path

from learning import changes, share
from rapidfuzz.distance import Levenshtein
from tables import print_table

from tingzhun import Recognizer
from tingzhun.domain.names import MAX_NAME_FREQUENCY
from tingzhun.evaluation.learning_experiments import as_one_recording, end_to_end
from tingzhun.evaluation.metrics import normalise
from tingzhun.evaluation.operator import Operator
from tingzhun.evaluation.scoring import hear
from tingzhun.formats.tables.manifests import Entry, read_manifest
from tingzhun.language.new_words import word_around
from tingzhun.language.sound_matching import Sounds
from tingzhun.language.tokens import is_han
from tingzhun.learning.boundaries import MIN_RIVAL, Boundaries, CorrectedText, Echoes


def recordings(path: Path, split: str) -> Iterator[list[Entry]]:
    """Yield a manifest's entries with their names, by speaker where it is adapt.tsv."""
    lines = Path(__file__).with_name("name_labels.tsv").read_text("utf-8").splitlines()
    labels = dict(line.split("\t") for line in lines)
    entries = []
    for entry in read_manifest(path):
        spans = re.findall(r"(\d+)-(\d+)", labels.get(entry.path.stem, ""))
        names = tuple(entry.text[int(start) : int(stop)] for start, stop in spans)
        entries.append(replace(entry, terms=entry.terms or names))
    if path.stem != "adapt":
        yield entries
        return
    for _, group in groupby(sorted(entries, key=lambda e: e.speaker), lambda e: e.speaker):
        own = list(group)
        yield own[: len(own) // 2] if split == "dev" else own[len(own) // 2 :]


def boundaries(recognizer: Recognizer, groups: Sequence[list[Entry]], shows: bool) -> None:
    lexicon, tagger, outcomes = recognizer.searcher.lexicon, recognizer.searcher.name_model, []
    sounds = Sounds(lexicon)
    for entries, entry in ((own, each) for own in groups for each in own if each.terms):
        text, others = entry.text, [each.text for each in entries if each is not entry]
        for name in entry.terms:
            if not is_han(name) or lexicon.log_frequencies([name])[0] > MAX_NAME_FREQUENCY:
                continue
            whole = range(start := text.index(name), start + len(name))
            for place in whole if len(whole) > 1 else ():
                corrected = CorrectedText(text, (), {place}, ())
                alone, found = (
                    Boundaries(corrected, lexicon, tagger, Echoes(own, sounds), ()).around(place)
                    for own in ([], others)
                )
                kept = [each.span for each in found if each.probability >= MIN_RIVAL]
                firsts = word_around(text, place, lexicon), alone[0].span, found[0].span
                outcomes.append([*(span == whole for span in firsts), whole in kept])
                if shows and not outcomes[-1][2]:
                    print(text, name, text[place], [text[s.start : s.stop] for s in kept])
    titles = (
        "By the lexicon's pieces",
        "By the name head",
        "With the rest of the recording",
        "Among the boundaries that are kept",
    )
    columns = zip(titles, zip(*outcomes, strict=True), strict=True)
    print_table(["Whole", "", "Count"], [share(t, sum(own), len(own)) for t, own in columns])


def corrections(recognizer: Recognizer, groups: Sequence[list[Entry]], shows: bool) -> None:
    learned, before, after, spread = [], [], [], []
    for entries in filter(None, ([each for each in own if each.terms] for own in groups)):
        names, state = {each.text: each.terms for each in entries}, dict[str, str]()
        hearings = [hear(recognizer, each) for each in entries]
        with as_one_recording(recognizer, hearings, None) as (workspace, drafts):
            workspace.background.looks_ahead = False
            for first, reference in {text: (draft, text) for draft, text in drafts}.values():
                draft = workspace.utterance(first.id)
                spread += changes(draft, reference, (each.text for each in workspace.words.all()))
                workspace.edit.confirm(Operator().correct(workspace.edit, draft, reference))
                workspace.background.wait()
                words = workspace.words.taught_by(draft.id)
                for name in dict.fromkeys(names[reference]):
                    if state.get(name) == "corrected":
                        before.append(name in first.text)
                        after.append(name in draft.text)
                        state[name] = "counted"
                        if shows and not after[-1]:
                            print("Wrong again:", name, draft.text)
                    elif name not in state and len(name) > 1 and name not in draft.text:
                        state[name] = "corrected"
                        learned.append(name in {word.text for word in words})
                        if shows and not learned[-1]:
                            print("Not whole:", name, draft.text, [w.text for w in words])
    rows = [
        share("Learned whole", sum(learned), len(learned), 0.95),
        share("Right the next time, with no learning", sum(before), len(before)),
        share("Right the next time", sum(after), len(after), 0.95),
        share("Spread characters that are right", sum(spread), len(spread), 0.98),
    ]
    print_table(["", "", "Count"], rows)


def spellings(recognizer: Recognizer, groups: Sequence[list[Entry]], shows: bool) -> None:
    written = {title: defaultdict(list) for title in ("Each alone", "As one recording")}
    for number, group in enumerate(groups):
        counts = Counter(name for entry in group for name in set(entry.terms))
        entries = [entry for entry in group if any(counts[name] > 1 for name in entry.terms)]
        starts, heard = end_to_end([hear(recognizer, each) for each in entries])
        runs = filter(None, map(recognizer.search, heard)), recognizer.search_all(heard)
        for found, utterances in zip(written.values(), map(list, runs), strict=True):
            for entry, (start, end) in zip(entries, pairwise(starts), strict=True):
                text = "".join(each.spoken for each in utterances if start <= each.start < end)
                for name in (each for each in set(entry.terms) if counts[each] > 1):
                    found[number, name].append(written_for(name, entry.text, text))
    rows = []
    for title, found in written.items():
        right = [each == name for (_, name), own in found.items() for each in own]
        alike = sum(len(set(own)) == 1 for own in found.values())
        rows.append(share(f"{title}: names with one spelling", alike, len(found)))
        rows.append(share(f"{title}: occurrences that are right", sum(right), len(right)))
        if shows:
            print(title, [own for own in found.values() if len(set(own)) > 1])
    print_table(["", "", "Count"], rows)


def written_for(name: str, reference: str, text: str) -> str:
    """Return what a text has in the place of a name."""
    reference, name = normalise(reference), normalise(name)
    start, steps = reference.index(name), Levenshtein.opcodes(reference, text := normalise(text))
    return "".join(
        text[step.dest_start + place - step.src_start]
        for step in steps
        for place in range(max(step.src_start, start), min(step.src_end, start + len(name)))
        if step.tag != "delete"
    )


def main() -> None:
    runs = {run.__name__: run for run in (boundaries, corrections, spellings)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=runs)
    parser.add_argument("manifests", nargs="+", type=Path)
    parser.add_argument("--split", choices=("test", "dev"), default="test")
    parser.add_argument("--show", action="store_true")
    parser.add_argument("--threads", type=int, default=0)
    arguments = parser.parse_args()
    groups = [own for path in arguments.manifests for own in recordings(path, arguments.split)]
    runs[arguments.what](Recognizer(threads=arguments.threads), groups, arguments.show)


if __name__ == "__main__":
    main()
