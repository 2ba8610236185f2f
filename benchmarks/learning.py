"""Learning from corrections, with a simulated operator.

python benchmarks/learning.py speakers ADAPT.tsv [--others MANIFEST...] [--plot FILE]
python benchmarks/learning.py speed ADAPT.tsv
"""

import argparse
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from harm import print_harm
from rapidfuzz.distance import LCSseq, Levenshtein
from tables import judged, print_table

from tingzhun import Draft, Guidance, Recognizer, Term
from tingzhun.domain.compiling import word_library
from tingzhun.evaluation.domain_experiments import recognise
from tingzhun.evaluation.learning_experiments import (
    SpeakerTrial,
    adaptation_table,
    as_one_recording,
    learning_curves,
    run_trials,
)
from tingzhun.evaluation.metrics import normalise
from tingzhun.evaluation.operator import Operator, keys_to_retype
from tingzhun.evaluation.reporting import markdown, plot_curves
from tingzhun.evaluation.scoring import Hearing, hear
from tingzhun.formats.tables.manifests import read_manifest
from tingzhun.language.pinyin import read

NAME_FREQUENCY = -13.0  # a learned word that is rarer than this in the lexicon counts as a name
HOUR = 3600


def share(title: str, part: int, whole: int, minimum: float = 0, maximum: float = 1) -> list[str]:
    value = part / max(whole, 1)
    return [title, judged(f"{value:.1%}", minimum <= value <= maximum), f"{part} of {whole}"]


def changes(draft: Draft, reference: str, words: Iterable[str]) -> list[bool]:
    """For each character that a learned word changed, whether the reference has it there."""
    cells = [cell for cell in draft.cells if cell.column.best]
    tokens = [normalise(cell.column.best) for cell in cells]
    blocks = Levenshtein.opcodes(tokens, list(normalise(reference))).as_matching_blocks()
    right = {block.a + n for block in blocks for n in range(block.size)}
    taught = {
        place
        for word in map(normalise, words)
        for first in range(len(tokens))
        for stop in (first + 1, first + len(word))
        if "".join(tokens[first:stop]) == word
        for place in range(first, stop)
    }
    return [n in right for n, cell in enumerate(cells) if cell.state == "changed" and n in taught]


def errors_in(drafts: Sequence[Draft], references: Sequence[str]) -> int:
    texts = (normalise(draft.text) for draft in drafts)
    return sum(map(Levenshtein.distance, texts, map(normalise, references)))


def homophone_errors(trial: SpeakerTrial) -> Iterator[bool]:
    """For each error, whether no acoustic model could have mended it."""
    for hearing, transcript in zip(trial.scored, trial.results["all"], strict=True):
        texts = normalise(hearing.entry.text), normalise(transcript.text)
        said, written = map(read, texts)
        for step in Levenshtein.editops(*texts):
            yield step.tag == "replace" and said[step.src_pos] == written[step.dest_pos]


def missed(trial: SpeakerTrial, result: int | str) -> int:
    """Count the characters missed, which is the measure for loosely labelled talk."""
    pairs = zip(trial.scored, trial.results[result], strict=True)
    texts = [(normalise(hearing.entry.text), normalise(found.text)) for hearing, found in pairs]
    return sum(len(said) - LCSseq.similarity(said, written) for said, written in texts)


def next_times(trial: SpeakerTrial, recognizer: Recognizer) -> list[bool]:
    """For each corrected name, whether it was right in the next sentence that held it."""
    later = [transcript.text for transcript in trial.results["all"]]
    texts = [*(draft.text for draft in trial.reached), *later]
    references = [*trial.references, *(hearing.entry.text for hearing in trial.scored)]
    outcomes = {}
    for number, (reference, text) in enumerate(zip(references, texts, strict=True)):
        known = trial.words[min(number, len(trial.words) - 1)]
        words = [word for word in known if word in normalise(reference)]
        frequencies = recognizer.searcher.lexicon.log_frequencies(words)
        for word, frequency in zip(words, frequencies, strict=True):
            if frequency < NAME_FREQUENCY and reference not in references[:number]:
                outcomes.setdefault(word, word in normalise(text))
    return list(outcomes.values())


def speakers(
    recognizer: Recognizer, hearings, others: Sequence[Hearing], plot: Path | None
) -> None:
    trials = list(run_trials(recognizer, hearings, has_curves=bool(plot)))
    table = adaptation_table(trials)
    print(markdown(table))
    removed = np.mean([row["removed: with examples"] for row in table])
    names = [right for trial in trials for right in next_times(trial, recognizer)]
    left = [same for trial in trials for same in homophone_errors(trial)]
    spread = [
        right
        for trial in trials
        for own in map(changes, trial.reached, trial.references, trial.words)
        for right in own
    ]
    first = sum(errors_in(trial.first, trial.references) for trial in trials)
    reached = sum(errors_in(trial.reached, trial.references) for trial in trials)
    retyping = sum(
        keys_to_retype(draft.columns, reference)
        for trial in trials
        for draft, reference in zip(trial.first, trial.references, strict=True)
    )
    rows = [
        ["Errors removed, mean of the speakers", judged(f"{removed:.1%}", removed >= 0.2), ""],
        share("Errors left that have the right syllable and tone", sum(left), len(left)),
        share("Errors still there when the operator reaches their line", reached, first),
        share("Corrected names right the next time", sum(names), len(names), 0.95),
        share("Spread characters that are right", sum(spread), len(spread), 0.98),
        share(
            "Keys, against retyping", sum(s.operator.keys for s in trials), retyping, maximum=0.4
        ),
    ]
    rows += [
        [f"Characters missed, {trial.speaker}", "", f"{missed(trial, 0)} → {missed(trial, 'all')}"]
        for trial in trials
    ]
    print_table(["", "", "Count"], rows)
    if plot:
        plot_curves(learning_curves(trials), "utterances corrected", plot)
    if others:
        afterwards(recognizer, trials, others)


def afterwards(recognizer: Recognizer, trials: Sequence[SpeakerTrial], others) -> None:
    """Other speakers get a workspace's words, but no voice. Here they get every session's."""
    words = [Term(word) for trial in trials for word in sorted(trial.words[-1])]
    learned = Guidance(learned=(word_library(words, recognizer.searcher.lexicon, is_near=False),))
    references = [hearing.entry.text for hearing in others]
    found = recognise(recognizer, others, [None, learned])
    print_harm(
        f"{len(words)} learned words", references, *([t.text for t in own] for own in found), 0
    )


def speed(recognizer: Recognizer, hearings: Sequence[Hearing]) -> None:
    """An hour of speech, of which the first 139 utterances are corrected and adapted on."""
    count = int(np.searchsorted(np.cumsum([hearing.duration for hearing in hearings]), HOUR)) + 1
    operator, spreading = Operator(), []
    with as_one_recording(recognizer, hearings[:count], "speaker") as (workspace, drafts):
        for first, reference in drafts[:139]:
            known = len(workspace.words.all())
            draft = operator.correct(workspace.edit, workspace.utterance(first.id), reference)
            started = time.perf_counter()
            workspace.edit.confirm(draft)
            workspace.background.wait()
            if added := len(workspace.words.all()) - known:
                spreading.append((time.perf_counter() - started) / added)
        started = time.perf_counter()
        workspace.speakers.learn("speaker")
        adapting = [time.perf_counter() - started]
    rows = [
        [
            title,
            str(len(own)),
            *(judged(f"{x:.3f} s", x < maximum) for x in np.percentile(own, [50, 95])),
        ]
        for title, own, maximum in (
            ("A pick, stored and searched again", operator.pick_seconds, 0.1),
            ("A new word, applied to an hour", spreading, 5),
            ("Adapting on 139 utterances", adapting, 60),
        )
    ]
    print_table(["", "Count", "Median", "95th percentile"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=("speakers", "speed"))
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--others", nargs="+", type=Path, default=[])
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--threads", type=int, default=0)
    arguments = parser.parse_args()
    recognizer = Recognizer(threads=arguments.threads)
    hearings, others = (
        [hear(recognizer, entry) for path in paths for entry in read_manifest(path)]
        for paths in ([arguments.manifest], arguments.others)
    )
    if arguments.what == "speakers":
        speakers(recognizer, hearings, others, arguments.plot)
    else:
        speed(recognizer, hearings)


if __name__ == "__main__":
    main()
