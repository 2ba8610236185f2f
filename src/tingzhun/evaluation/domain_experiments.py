"""The domain paper's experiments: figure 8, figure 9 and table 2."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
from tqdm import tqdm

from tingzhun.core.lattice import Lattice
from tingzhun.core.transcript import Transcript
from tingzhun.domain.guidance import Guidance
from tingzhun.evaluation.metrics import Counts, TermCounter, count_errors, normalise
from tingzhun.evaluation.reporting import Table
from tingzhun.evaluation.scoring import Hearing
from tingzhun.formats.tables.term_files import read_terms
from tingzhun.recognizer import Recognizer

WEIGHTS = (0, 0.25, 0.5, 0.75, 1, 1.2, 1.4, 1.7, 2)
SIZES = (10, 100, 500, 2000, 5000, 20_000, 100_000, 200_000)
SWEEP_SIZE = 2000


def recognise(
    recognizer: Recognizer, hearings: Sequence[Hearing], guidances: Sequence[Guidance | None]
) -> list[list[Transcript]]:
    """Search every recording with every guidance. The result is [guidance][recording]."""
    return [
        [
            Transcript(tuple(recognizer.search_all(hearing.utterances, guidance)))
            for hearing in tqdm(hearings, "Searching", leave=False, disable=None)
        ]
        for guidance in guidances
    ]


def error_counts(references: Iterable[str], texts: Iterable[str]) -> Counts:
    pairs = zip(map(normalise, references), map(normalise, texts), strict=True)
    return sum((count_errors(*pair) for pair in pairs), Counts())


class Vocabularies:
    """Vocabularies of any size, half of which are terms that the search is given.

    The other half is common words, which show what that costs. Both halves take what the
    references hold first.
    """

    def __init__(
        self,
        recognizer: Recognizer,
        hearings: Sequence[Hearing],
        terms: Sequence[str],
        others: Sequence[str],
    ) -> None:
        self._recognizer, self._hearings = recognizer, hearings
        self._references = [hearing.entry.text for hearing in hearings]
        self._terms = Random(0).sample(terms, len(terms))
        self._others = distractors(others, self._references)
        segment = recognizer.searcher.lexicon.segment
        texts = map(normalise, self._references)
        words = {
            text[w.start : w.stop] for text in texts for w in segment(list(text)) if len(w) > 1
        }
        listed = "\n".join(map(normalise, terms))
        self._words = sorted(word for word in words if word not in listed)
        Random(0).shuffle(self._words)

    def sweep_weight(self) -> Table:
        guidance = Guidance.load(terms=self._list(SWEEP_SIZE))
        trials = [(SWEEP_SIZE, replace(guidance, term_weight=weight)) for weight in WEIGHTS]
        return [{"λ": w, **row} for w, row in zip(WEIGHTS, self._measure(trials), strict=True)]

    def sweep_size(self) -> Table:
        available = 2 * (len(self._terms) + len(self._others))
        sizes = sorted({min(size, available) for size in SIZES})
        rows = self._measure([(size, Guidance.load(terms=self._list(size))) for size in sizes])
        return [{"vocabulary": size, **row} for size, row in zip(sizes, rows, strict=True)]

    def _list(self, size: int) -> list[str]:
        return padded(self._terms[: size // 2], self._others, size // 2)

    def _measure(self, trials: Sequence[tuple[int, Guidance]]) -> list[dict[str, float]]:
        guidances = [None, *(guidance for _, guidance in trials)]
        found = recognise(self._recognizer, self._hearings, guidances)
        plain, *guided = ([transcript.text for transcript in own] for own in found)
        rows = []
        for (size, _), texts in zip(trials, guided, strict=True):
            terms, words = TermCounter(self._list(size)), TermCounter(self._words[: size // 2])
            own, unguided, baseline = (
                counter.count(self._references, each, plain).measures()
                for counter, each in ((terms, texts), (terms, plain), (words, texts))
            )
            rows.append(
                {
                    "accuracy": (own["term_recall"] + baseline["term_recall"]) / 2,
                    "terms": own["term_recall"],
                    "terms with no list": unguided["term_recall"],
                    "ordinary words": baseline["term_recall"],
                    "precision": own["term_precision"],
                    "CER": error_counts(self._references, texts).measures()["cer"],
                }
            )
        return rows


def compare_parts(recognizer: Recognizer, hearings: Sequence[Hearing], whole: Guidance) -> Table:
    """Measure a pack with each part on and off.

    The recogniser must keep lattices. Listening is timed once, as it is the same for all.
    """
    terms = Guidance(whole.libraries, term_weight=whole.term_weight)
    parts = {
        "general": None,
        "terms": terms,
        "terms, facts": replace(terms, knowledge=whole.knowledge),
        "terms, questions": replace(whole, knowledge=None),
        "all": whole,
    }
    recognise(recognizer, hearings[:1], [whole])  # Numba loads its code on first use
    started = time.perf_counter()
    for hearing in tqdm(hearings, "Listening", leave=False, disable=None):
        list(recognizer.listen(hearing.entry.path))
    listening = time.perf_counter() - started
    table: Table = []
    for name, guidance in parts.items():
        started = time.perf_counter()
        [found] = recognise(recognizer, hearings, [guidance])
        elapsed = listening + time.perf_counter() - started
        counts = error_counts((h.entry.text for h in hearings), (each.text for each in found))
        arcs = [_arc_count(u.lattice) for each in found for u in each.utterances if u.lattice]
        table.append(
            {
                "parts": name,
                "sentences": counts.measures()["sentence_accuracy"],
                "CER": counts.measures()["cer"],
                "RTF": f"{elapsed / sum(hearing.duration for hearing in hearings):.3f}",
                "arcs": f"{sum(arcs) / len(hearings):.0f}",
            }
        )
    return table


def _arc_count(lattice: Lattice) -> int:
    """Count arcs by their times and tokens, so that those which facts have split count once."""
    ends = lattice.times[lattice.sources], lattice.times[lattice.targets]
    return len(np.unique(np.column_stack([*ends, lattice.arc_tokens]), axis=0))


def read_texts(paths: Iterable[Path]) -> list[str]:
    return list(dict.fromkeys(term.text for path in paths for term in read_terms(path, [])))


def distractors(texts: Iterable[str], references: Iterable[str]) -> list[str]:
    """Return the texts that no reference holds, in a seeded random order."""
    said = "\n".join(map(normalise, references))
    pairs = {said[start : start + 2] for start in range(len(said))}
    plain = ((text, normalise(text)) for text in texts)
    absent = [t for t, key in plain if len(key) > 1 and (key[:2] not in pairs or key not in said)]
    return Random(0).sample(absent, len(absent))


def padded(terms: Sequence[str], others: Sequence[str], size: int) -> list[str]:
    return [*terms, *others[: max(size - len(terms), 0)]]
