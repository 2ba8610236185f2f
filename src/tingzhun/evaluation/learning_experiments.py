"""The interactive paper's experiments: group models (table 2) and adaptation (table 3)."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path

import numpy as np

from tingzhun.acoustic.phone_model import group_name
from tingzhun.audio.decoding import decode
from tingzhun.audio.excerpts import flac
from tingzhun.audio.segmentation import mono
from tingzhun.core.evidence import TimedEvidence
from tingzhun.core.transcript import Transcript
from tingzhun.core.units import to_samples
from tingzhun.domain.guidance import Guidance
from tingzhun.evaluation.domain_experiments import recognise
from tingzhun.evaluation.metrics import Counts
from tingzhun.evaluation.operator import Operator
from tingzhun.evaluation.reporting import Table
from tingzhun.evaluation.scoring import Hearing, score
from tingzhun.recognizer import Recognizer
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.workspace import Workspace

CHECKPOINTS = (0.25, 0.5, 1)  # shares of the first half


def totals(hearings: Sequence[Hearing], transcripts: Sequence[Transcript]) -> Counts:
    pairs = zip(hearings, transcripts, strict=True)
    return sum((score(hearing.entry.text, each) for hearing, each in pairs), Counts())


def compare_groups(recognizer: Recognizer, hearings: Sequence[Hearing]) -> Table:
    """Return the CER of each model on each group. A model that lacks a layer is left out."""
    layers = recognizer.searcher.phone_model.groups
    accents = [None, *(name.partition("/")[2] for name in layers if name.startswith("accent"))]
    genders = [None, *(name.partition("/")[2] for name in layers if name.startswith("gender"))]
    models = [Guidance(accent=a, gender=g) for a, g in product(accents, genders)]
    labels = [
        (group_name("accent", h.entry.accent), group_name("gender", h.entry.gender))
        for h in hearings
    ]
    groups = list(product(*(sorted(set(own)) for own in zip(*labels, strict=True))))
    table: Table = []
    for model, found in zip(models, recognise(recognizer, hearings, models), strict=True):
        table.append({"model": " ".join(filter(None, (model.accent, model.gender))) or "general"})
        for group in groups:
            own = [index for index, label in enumerate(labels) if label == group]
            counts = totals([hearings[n] for n in own], [found[n] for n in own])
            name = " ".join(each.partition("/")[2] or "?" for each in group)
            table[-1][name] = counts.measures()["cer"] if own else "no data"
    return table


@dataclass
class SpeakerTrial:
    """One speaker's first half corrected, and the second half searched with what that taught."""

    speaker: str
    learning: Sequence[Hearing]
    scored: Sequence[Hearing]
    operator: Operator = field(default_factory=Operator)
    first: list[Draft] = field(default_factory=list)  # as they were recognised
    reached: list[Draft] = field(default_factory=list)  # as the operator came to them
    references: list[str] = field(default_factory=list)  # of those
    words: list[set[str]] = field(default_factory=list)  # that had been learned by then
    guidances: dict[int, Guidance] = field(default_factory=dict)  # by utterances corrected
    adapting_seconds: float = 0
    results: dict[int | str, list[Transcript]] = field(default_factory=dict)

    def counts(self, result: int | str) -> Counts:
        return totals(self.scored, self.results[result])


def end_to_end(hearings: Sequence[Hearing]) -> tuple[list[float], list[TimedEvidence]]:
    """Return where each would start in one recording of them all, and that one's evidence."""
    starts = np.cumsum([0, *(hearing.duration for hearing in hearings)]).tolist()
    return starts, [
        replace(each, start=start + each.start)
        for hearing, start in zip(hearings, starts, strict=False)
        for each in hearing.utterances
    ]


@contextmanager
def as_one_recording(
    recognizer: Recognizer, hearings: Sequence[Hearing], speaker: str | None
) -> Iterator[tuple[Workspace, list[tuple[Draft, str]]]]:
    """Yield a new workspace with the recordings joined into one, and a draft for each."""
    starts, heard = end_to_end(hearings)
    with tempfile.TemporaryDirectory() as folder, Workspace(folder, recognizer) as workspace:
        chunks = [chunk.mean(axis=1) for each in hearings for chunk in decode(each.entry.path)]
        (path := Path(folder, "joined.flac")).write_bytes(flac(np.concatenate(chunks)))
        workspace.configure(adapt_every=0)
        recording = workspace.add(path, speaker=speaker, heard=heard).id
        drafts: dict[int, Draft] = {}
        for draft in workspace.utterances(recording):
            index = int(np.searchsorted(starts, (draft.start + draft.end) / 2)) - 1
            drafts[index] = workspace.edit.merge(drafts[index]) if index in drafts else draft
        yield workspace, [(draft, hearings[index].entry.text) for index, draft in drafts.items()]


def run_trial(
    recognizer: Recognizer, hearings: Sequence[Hearing], checkpoints: Sequence[float]
) -> SpeakerTrial:
    half = len(hearings) // 2
    trial = SpeakerTrial(hearings[0].entry.speaker or "speaker", hearings[:half], hearings[half:])
    with as_one_recording(recognizer, trial.learning, trial.speaker) as (workspace, drafts):
        stops = {round(share * len(drafts)) for share in checkpoints}
        for count, (first, reference) in enumerate(drafts, 1):
            draft = workspace.utterance(first.id)
            trial.first.append(first)
            trial.reached.append(draft)
            trial.references.append(reference)
            trial.words.append({word.text for word in workspace.words.all()})
            workspace.edit.confirm(trial.operator.correct(workspace.edit, draft, reference))
            workspace.background.wait()
            if count in stops:
                started = time.perf_counter()
                workspace.speakers.learn(trial.speaker)
                trial.adapting_seconds = time.perf_counter() - started
                trial.guidances[count] = workspace.guidance(trial.speaker)
        trial.words.append({word.text for word in workspace.words.all()})
    last = trial.guidances[len(drafts)] if drafts else Guidance()
    trials: dict[int | str, Guidance | None] = {
        0: None,
        "language": replace(last, voice=None, examples=None),
        **{count: guidance for count, guidance in trial.guidances.items() if guidance is not last},
        "acoustic": Guidance(voice=last.voice),
        "both": replace(last, examples=None),
        "all": last,
    }
    found = recognise(recognizer, list(map(_with_audio, trial.scored)), list(trials.values()))
    trial.results = dict(zip(trials, found, strict=True))
    return trial


def _with_audio(hearing: Hearing) -> Hearing:
    samples = np.concatenate(list(mono(decode(hearing.entry.path))))
    heard = [
        replace(each, samples=samples[to_samples(each.start) : to_samples(each.end)])
        for each in hearing.utterances
    ]
    return replace(hearing, utterances=heard)


def run_trials(
    recognizer: Recognizer, hearings: Sequence[Hearing], *, has_curves: bool = True
) -> Iterator[SpeakerTrial]:
    for speaker in dict.fromkeys(hearing.entry.speaker for hearing in hearings):
        own = [hearing for hearing in hearings if hearing.entry.speaker == speaker]
        if len(own) > 1:
            yield run_trial(recognizer, own, CHECKPOINTS if has_curves else [1])


def adaptation_table(trials: Sequence[SpeakerTrial]) -> Table:
    table: Table = []
    for trial in trials:
        before, after = (trial.counts(name).measures() for name in (0, "all"))
        table.append({"speaker": trial.speaker})
        for title, key in (
            ("CER", "cer"),
            ("1-best", "one_best_accuracy"),
            ("10-best", "ten_best_coverage"),
        ):
            table[-1][title] = f"{before[key]:.2%} → {after[key]:.2%}"
        table[-1]["rank"] = f"{before['average_rank']:.3f} → {after['average_rank']:.3f}"
        errors = max(trial.counts(0).errors, 1)
        for name in ("acoustic", "language", "both", "all"):
            title = "removed: with examples" if name == "all" else f"removed: {name}"
            table[-1][title] = 1 - trial.counts(name).errors / errors
    return table


def learning_curves(trials: Sequence[SpeakerTrial]) -> dict[str, dict[int, float]]:
    """Return each speaker's CER on the second half, by the number of utterances corrected."""
    return {
        trial.speaker: {
            len(trial.first) if name == "all" else int(name): trial.counts(name).measures()["cer"]
            for name in trial.results
            if name not in ("language", "acoustic", "both")
        }
        for trial in trials
    }
