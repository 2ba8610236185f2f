"""Fit the search's weights on dev data, and write them to src/tingzhun/search/weights.json.

    python tools/fit_weights.py MANIFEST... --talk MANIFEST... --sounds SOUNDS

One set of weights serves both shipped Whispers, so it is fitted on the evidence of both. Those for
a proposer of text alone are fitted on turbo's text, and on the right text.
"""

import argparse
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from tingzhun import Recognizer
from tingzhun.core.evidence import Proposed
from tingzhun.core.options import WHISPERS
from tingzhun.core.units import Samples
from tingzhun.evaluation.hearing import hear
from tingzhun.formats.manifest import Entry, read_manifest
from tingzhun.learning.lessons import Lesson, place_text
from tingzhun.learning.weight_fitting import fit_stages, fitted_part
from tingzhun.search.weight_files import WEIGHTS_FILE
from tingzhun.training.augmentation import augment
from tingzhun.training.surroundings import Surroundings

KINDS = ("accurate", "fast", "plain")
TURBO_TEXT_EVERY = 4  # the rest get the right text, as a proposer is chosen for its few errors
MAX_PACE = 1.5  # of a degraded copy


@dataclass(frozen=True)
class Sample(Lesson):
    group: str = ""


def label(
    recognizer: Recognizer,
    entry: Entry,
    group: str,
    spoil: Callable[[Samples], Samples] | None = None,
) -> Iterator[Sample]:
    heard = [each.evidence for each in hear(recognizer, entry, spoil).utterances]
    for lesson in place_text(entry.text, heard, recognizer.searcher):
        yield Sample(lesson.evidence, lesson.anchors, group=group)


def degrade(surroundings: Surroundings, seed: int, sound: Samples) -> Samples:
    return augment(sound.mean(axis=1), surroundings, np.random.default_rng(seed), MAX_PACE)


def listen(recognizer: Recognizer, arguments: argparse.Namespace) -> Iterator[Sample]:
    surroundings = Surroundings.load(arguments.sounds)
    for manifest in (*arguments.manifests, *arguments.talk):
        is_loose = manifest in arguments.talk
        for index, entry in enumerate(tqdm(read_manifest(manifest), manifest.stem, disable=None)):
            samples = list(label(recognizer, entry, manifest.stem))
            if index % arguments.degraded_every == 0:
                spoil = partial(degrade, surroundings, index)
                samples += label(recognizer, entry, "degraded", spoil)
            yield from (replace(each, is_loose=is_loose) for each in samples)


def of_kind(kind: str, sample: Sample, number: int) -> Sample:
    evidence = sample.evidence
    if kind == "fast":
        evidence = replace(evidence, proposal=None)
    elif kind == "plain":
        evidence = evidence.without_probabilities()
        if number % TURBO_TEXT_EVERY != 1 and not sample.is_loose:
            evidence = replace(evidence, proposal=tuple(Proposed(a.text) for a in sample.anchors))
    return replace(sample, evidence=evidence)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifests", nargs="+", type=Path)
    parser.add_argument("--talk", nargs="+", type=Path, default=[], help="with loose labels")
    parser.add_argument("--sounds", type=Path, required=True, help="recorded rooms and noise")
    parser.add_argument("--degraded-every", type=int, default=4, help="recordings, for a hard copy")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    arguments = parser.parse_args()
    samples = {}
    for size in WHISPERS:
        recognizer = Recognizer(whisper=size)
        samples[size] = recognizer.searcher, list(listen(recognizer, arguments))
    for kind in arguments.kinds:
        sizes = {"accurate": WHISPERS, "fast": ["small"], "plain": ["turbo"]}[kind]
        pairs = [
            (searcher, of_kind(kind, sample, number))
            for searcher, own in map(samples.get, sizes)
            for number, sample in enumerate(own)
        ]
        stages = fit_stages(pairs, recognizer.searcher.weights[kind])
        saved = json.loads(WEIGHTS_FILE.read_bytes()) | {kind: list(map(fitted_part, stages))}
        WEIGHTS_FILE.write_text(json.dumps(saved, indent=2) + "\n", "ascii")


if __name__ == "__main__":
    main()
