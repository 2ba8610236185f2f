"""Fit the search's weights on dev data, and write them to src/tingzhun/search/weights.json.

python tools/fit_weights.py MANIFEST... [--degraded-every N] [--kinds accurate fast plain]
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import numpy as np
from tqdm import tqdm

from tingzhun import Guidance, Recognizer
from tingzhun.core.evidence import Evidence
from tingzhun.core.metrics import Counts, count
from tingzhun.evaluation.hearing import hear
from tingzhun.evaluation.normalising import normalise
from tingzhun.evaluation.simulated import simulate
from tingzhun.formats.manifest import read_manifest
from tingzhun.learning.lessons import Lesson, place_text
from tingzhun.learning.weight_fitting import fit_stages, fitted_part
from tingzhun.search.searcher import Searcher
from tingzhun.search.weight_files import WEIGHTS_FILE
from tingzhun.training.augmentation import augment

KINDS = ("accurate", "fast", "plain")
PLAIN_ERROR_RATE = 0.004  # simulated errors are easy to see, so a real rate would trust too little


@dataclass(frozen=True)
class Sample(Lesson):
    group: str = ""


def label(searcher: Searcher, group: str, text: str, heard: list[Evidence]) -> Iterator[Sample]:
    for lesson in place_text(text, heard, searcher):
        yield Sample(lesson.evidence, lesson.anchors, group=group)


def listen(recognizer: Recognizer, manifest: Path, degraded_every: int) -> Iterator[Sample]:
    for index, entry in enumerate(tqdm(read_manifest(manifest), manifest.stem, disable=None)):
        copies = {manifest.stem: None}
        if index % degraded_every == 0:
            copies["degraded"] = lambda sound, seed=index: augment(
                sound.mean(axis=1), np.random.default_rng(seed)
            )
        for group, spoil in copies.items():
            heard = [each.evidence for each in hear(recognizer, entry, spoil).utterances]
            yield from label(recognizer.searcher, group, entry.text, heard)


def of_kind(kind: str, samples: Sequence[Sample], searcher: Searcher) -> list[Sample]:
    random = Random(0)

    def evidence(sample: Sample) -> Evidence:
        if kind == "plain":
            return simulate(sample, PLAIN_ERROR_RATE, searcher.lexicon, random)
        return sample.evidence if kind == "accurate" else replace(sample.evidence, proposal=None)

    return [replace(each, evidence=evidence(each)) for each in samples]


def best_text(searcher: Searcher, evidence: Evidence) -> str:
    [finish] = searcher.prepare(evidence, 0, [Guidance()])
    return "".join(column.best for column in finish(()).columns)


def print_error_rates(stage: str, samples: Sequence[Sample], texts: Sequence[str]) -> None:
    totals: dict[str, Counts] = {}
    for sample, text in zip(samples, texts, strict=True):
        counts = count(normalise("".join(sample.tokens)), normalise(text))
        totals[sample.group] = totals.get(sample.group, Counts()) + counts
    rates = (f"{group} {total.measures()['cer']:.2%}" for group, total in totals.items())
    print(f"{stage}: {', '.join(rates)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifests", nargs="+", type=Path)
    parser.add_argument(
        "--degraded-every", type=int, default=6, help="recordings, for a noisy copy"
    )
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    arguments = parser.parse_args()
    recognizer = Recognizer()
    searcher, every = recognizer.searcher, arguments.degraded_every
    samples = [each for path in arguments.manifests for each in listen(recognizer, path, every)]
    for kind in arguments.kinds:
        own = of_kind(kind, samples, searcher)
        searcher.weights[kind] = fit_stages(searcher, own, searcher.weights[kind])
        print_error_rates(kind, own, [best_text(searcher, each.evidence) for each in own])
        saved = json.loads(WEIGHTS_FILE.read_bytes())
        saved[kind] = list(map(fitted_part, searcher.weights[kind]))
        WEIGHTS_FILE.write_text(json.dumps(saved, indent=2) + "\n", "ascii")


if __name__ == "__main__":
    main()
