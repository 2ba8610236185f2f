"""Fit the search's weights on dev data, and write them to src/tingzhun/search/weights.json.

    pip install -e . scipy
    python tools/fit_weights.py MANIFEST... [--degraded-every N]

Each stage of the search is a conditional random field over its lattices. Fitting moves probability
onto the paths with the fewest errors, so it works even where the reference is not in the lattice.
"""

import argparse
import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from tqdm import tqdm

from tingzhun import Guidance, Recognizer
from tingzhun.audio.decoding import decode_whole
from tingzhun.audio.segments import find_segments
from tingzhun.core.evidence import Evidence
from tingzhun.core.metrics import Counts, count
from tingzhun.core.weights import Weights
from tingzhun.evaluation.normalising import normalise
from tingzhun.formats.manifest import Entry, read_manifest
from tingzhun.learning.lessons import ERROR_COST, Lesson, place_text
from tingzhun.search.forward_backward import forward_backward
from tingzhun.search.scored import ScoredLattice
from tingzhun.search.searcher import WEIGHTS_FILE, Search, Searcher
from tingzhun.training.augmentation import augment

RIDGE = 0.3
NOT_FITTED = {
    "overruled",
    "term_match",
    "term_contradicted",
    "name_in_dictionary",
    "term_is_single",
    "term_over_latin",
    "respelled",
    "true_claim",
    "false_claim",
    "broken_pin",
}
TERM_WEIGHTS = {
    name
    for name in asdict(Weights())
    if name.startswith(("term", "name", "kind", "phrase", "rival", "asked", "neighbour"))
} - NOT_FITTED


@dataclass(frozen=True)
class Sample(Lesson):
    group: str = ""


def listen(recognizer: Recognizer, entry: Entry, seed: int | None) -> list[Evidence]:
    samples = decode_whole(entry.path).mean(axis=1)
    if seed is not None:
        samples = augment(samples, np.random.default_rng(seed))
    segments = [segment.samples for segment in find_segments([samples[:, None]])]
    return list(recognizer.listener.listen(segments).values())


def label(searcher: Searcher, group: str, text: str, heard: list[Evidence]) -> Iterator[Sample]:
    for lesson in place_text(text, heard, searcher):
        yield Sample(lesson.evidence, lesson.anchors, group=group)


def fit(
    scored: Sequence[ScoredLattice],
    samples: Sequence[Sample],
    start: Weights,
    fixed: Collection[str] = (),
    ridge: float = RIDGE,
) -> Weights:
    """The lattices are joined end to end, so that one forward-backward pass serves them all.

    Scores that are `fixed` count with the weights that they start with.
    """
    lattices = [each.lattice for each in scored]
    offsets = np.cumsum([0, *(len(each.times) - 1 for each in lattices)], dtype=np.int32)
    sources = np.concatenate([each.sources + n for each, n in zip(lattices, offsets, strict=False)])
    targets = np.concatenate([each.targets + n for each, n in zip(lattices, offsets, strict=False)])
    errors = np.concatenate(list(map(Sample.arc_errors, samples, lattices)))
    names = [name for name in asdict(start) if any(np.any(s.scores.get(name, 0)) for s in scored)]
    names = [name for name in names if name not in {*NOT_FITTED, *fixed}]
    base = np.concatenate(
        [
            sum((getattr(start, n) * s.scores.get(n, 0) for n in fixed), 0.0 * s.lattice.sources)
            for s in scored
        ]
    )
    table = np.array(
        [
            np.concatenate([s.scores.get(n, np.zeros(len(s.lattice.sources))) for s in scored])
            for n in names
        ],
        np.float64,
    )

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scores = base + weights @ table
        believed, total = forward_backward(sources, targets, scores, offsets[-1] + 1)
        wanted, good = forward_backward(
            sources, targets, scores - ERROR_COST * errors, offsets[-1] + 1
        )
        slope = table @ (believed - wanted) + ridge * weights
        return total - good + ridge * weights @ weights / 2, slope

    # The scores are strongly correlated, so search in coordinates where the curvature is even.
    origin = np.array([getattr(start, name) for name in names], np.float64)
    gradient = loss(origin)[1]
    hessian = (
        np.array([loss(origin + step)[1] - gradient for step in 1e-4 * np.eye(len(names))]) / 1e-4
    )
    curvatures, axes = np.linalg.eigh((hessian + hessian.T) / 2)
    basis = axes / np.sqrt(np.abs(curvatures).clip(min=3))

    def even_loss(point: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        value, slope = loss(origin + basis @ point)
        return value, slope @ basis

    best = minimize(
        even_loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", options={"ftol": 1e-6}
    )
    fitted = (origin + basis @ best.x).round(3).tolist()
    return replace(start, **dict(zip(names, fitted, strict=True)))


def fit_stages(searcher: Searcher, samples: Sequence[Sample], start: Weights) -> list[Weights]:
    searches = [Search(searcher, sample.evidence, 0, Guidance()) for sample in samples]
    stages = [fit([each.scored.weighed(start).pruned(1e-9) for each in searches], samples, start)]
    report("lattice", searches, samples, stages[-1])
    for step in (Search.ask_about_words, Search.ask_about_characters):
        for search in tqdm(searches, step.__name__, disable=None):
            step(search, stages[-1])
        stages.append(fit([each.scored for each in searches], samples, stages[-1]))
        report(step.__name__, searches, samples, stages[-1])
    return stages


def report(
    stage: str, searches: Sequence[Search], samples: Sequence[Sample], weights: Weights
) -> None:
    texts = ["".join(column.best for column in each.finish(weights).columns) for each in searches]
    print_error_rates(stage, samples, texts)


def print_error_rates(stage: str, samples: Sequence[Sample], texts: Sequence[str]) -> None:
    totals: dict[str, Counts] = {}
    for sample, text in zip(samples, texts, strict=True):
        counts = count(normalise("".join(sample.tokens)), normalise(text))
        totals[sample.group] = totals.get(sample.group, Counts()) + counts
    rates = (f"{group} {total.measures()['cer']:.2%}" for group, total in totals.items())
    print(f"{stage}: {', '.join(rates)}", flush=True)


def fit_modes(searcher: Searcher, samples: Sequence[Sample]) -> None:
    proposals = ["".join(each.text for each in sample.evidence.proposal) for sample in samples]
    print_error_rates("proposer alone", samples, proposals)
    unproposed = [replace(each, evidence=replace(each.evidence, proposal=None)) for each in samples]
    saved = {}
    for mode, data in (("accurate", samples), ("fast", unproposed)):
        print(f"Mode: {mode}")
        stages = fit_stages(searcher, data, searcher.weights[mode][0])
        saved[mode] = [
            {
                name: value
                for name, value in asdict(each).items()
                if value and name not in NOT_FITTED | TERM_WEIGHTS
            }
            for each in stages
        ]
    WEIGHTS_FILE.write_text(json.dumps(saved, indent=2) + "\n", "ascii")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifests", nargs="+", type=Path)
    parser.add_argument(
        "--degraded-every", type=int, default=6, help="add a noisy copy of every Nth recording"
    )
    arguments = parser.parse_args()
    recognizer = Recognizer()
    samples = []
    for manifest in arguments.manifests:
        for index, entry in enumerate(tqdm(read_manifest(manifest), manifest.stem, disable=None)):
            copies = {manifest.stem: None} | (
                {} if index % arguments.degraded_every else {"degraded": index}
            )
            for group, seed in copies.items():
                samples += label(
                    recognizer.searcher, group, entry.text, listen(recognizer, entry, seed)
                )
    fit_modes(recognizer.searcher, samples)


if __name__ == "__main__":
    main()
