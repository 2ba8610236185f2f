"""Fit the weights of term arcs on dev data, and write src/tingzhun/search/term_weights.json.

    python tools/fit_term_weights.py --speech MANIFEST... --distractors FILE... \
        --pack PACK MANIFEST...

Speech is searched with lists of several sizes that hold its names (as jieba tags them), with lists
that do not, with names that differ from them in one character, and with made-up names that sound
like its ordinary words. Each --pack adds
questions that belong to a pack. The ordinary weights stay as they are.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
from fit_weights import Sample, label
from jieba import posseg
from pypinyin import lazy_pinyin
from tqdm import tqdm

from tingzhun import Guidance, Recognizer, Term
from tingzhun.core.metrics import Counts, count
from tingzhun.core.weights import Weights
from tingzhun.domain.pack import find_pack, read_pack
from tingzhun.evaluation.normalising import normalise
from tingzhun.evaluation.vocabularies import distractors, padded, read_texts
from tingzhun.formats.manifest import read_manifest
from tingzhun.language.lexicon import Lexicon
from tingzhun.learning.lessons import ERROR_COST
from tingzhun.learning.weight_fitting import TERM_WEIGHTS, fit
from tingzhun.search.forward_backward import arc_posteriors, even_scores
from tingzhun.search.guided import GuidedSearch
from tingzhun.search.scored import ScoredLattice
from tingzhun.search.searcher import Search, Searcher
from tingzhun.search.term_context import CONTEXT_SCORES
from tingzhun.search.weight_files import TERM_WEIGHTS_FILE

NEIGHBOUR_SCORES = ("neighbour_context", "neighbour_character")
NAME_TAGS = ("nr", "nrfg", "nrt", "ns", "nt", "nz")
LISTS_PER_UTTERANCE = 4
RIDGE = 3.0

Trial = tuple[Sample, dict[str, Guidance]]


def changed(name: str, names: Sequence[str], random: Random) -> str:
    place = random.randrange(len(name))
    return name[:place] + random.choice(random.choice(names)) + name[place + 1 :]


def pack_trials(recognizer: Recognizer, pack: str, manifests: Sequence[Path]) -> Iterator[Trial]:
    """Every other question is also asked of a pack in which each name has one character changed."""
    random, whole = Random(0), Guidance.load(domain=pack)
    terms = read_pack(find_pack(pack), recognizer.searcher.lexicon, []).terms
    names = [term.text for term in terms]
    near = Guidance.load(terms=[Term(changed(t.text, names, random), t.kind) for t in terms])
    lists = [(Path(pack).name, whole), ("near pack", replace(whole, libraries=near.libraries))]
    for number, sample in enumerate(samples_of(recognizer, manifests)):
        yield sample, dict(lists[: 1 + number % 2])


def sound_alikes(texts: Sequence[str], names: Sequence[str], lexicon: Lexicon) -> Iterator[str]:
    """A run of ordinary words from each text, respelled with characters that names have."""
    random, by_sound = Random(0), defaultdict(list)
    for character in "".join(names):
        by_sound[lazy_pinyin(character)[0]].append(character)
    for text in texts:
        edges = [0, *(word.stop for word in lexicon.segment(list(text)))]
        runs = [text[a:b] for a in edges for b in edges if 2 <= b - a <= 4]
        if runs := [run for run in runs if not any(n in run or run in n for n in names)]:
            run = random.choice(runs)
            pairs = zip(run, lazy_pinyin(run, errors=list), strict=True)
            name = "".join(random.choice(by_sound[sound] or own) for own, sound in pairs)
            # Whoever lists a name that differs from a phrase in one character does want that name.
            if sum(map(str.__ne__, name, run)) > len(run) / 2:
                yield name


def lists_for(texts: Sequence[str], others: Sequence[str], lexicon: Lexicon) -> dict[str, Guidance]:
    random = Random(0)
    tagged = (pair for text in texts for pair in posseg.cut(text))
    names = list(dict.fromkeys(w for w, tag in tagged if tag in NAME_TAGS and len(w) > 1))
    others = distractors(others, texts)
    near = [changed(name, names, random) for name in names]
    lists = {
        "own": names,
        "alike": [*names, *distractors(sound_alikes(texts, names, lexicon), texts)],
        "5,000": padded(names, others, 5000),
        "100,000": padded(names, others, 100_000),
        "irrelevant": others[:50_000],
        "near": padded(distractors(near, texts), others, 5000),
    }
    guidances = {name: Guidance.load(terms=terms) for name, terms in lists.items()}
    return guidances | {"off topic": Guidance.load(domain="yunnan-tourism")}


def rotated(samples: Sequence[Sample], lists: dict[str, Guidance]) -> Iterator[Trial]:
    random = Random(0)
    for sample in samples:
        yield sample, dict(random.sample(list(lists.items()), LISTS_PER_UTTERANCE))


def prepare(
    searcher: Searcher, trials: Sequence[Trial], mode: str
) -> Iterator[tuple[Sample, GuidedSearch]]:
    first, second, last = searcher.weights[mode]
    for sample, lists in tqdm(trials, mode, disable=None):
        evidence = (
            sample.evidence if mode == "accurate" else replace(sample.evidence, proposal=None)
        )
        search = Search(searcher, evidence, 0, Guidance())
        spots = {name: search.spot(guidance) for name, guidance in lists.items()}
        search.ask_about_words(first)
        search.ask_about_characters(second)
        for name, guidance in lists.items():
            yield replace(sample, group=name), search.guided(guidance, spots[name], last)


def thinned(scored: ScoredLattice, sample: Sample, weights: Weights) -> ScoredLattice:
    """Only the arcs that are likely, or would be if errors cost more, or lead to a close term."""
    lattice = scored.weighed(weights).lattice
    is_term = scored.scores.get("term_length", 0 * lattice.sources) > 0
    gap = (
        even_scores(lattice, lattice.sources, lattice.targets) - lattice.acoustic - lattice.language
    )
    lifted = replace(lattice, language=lattice.language + is_term * gap.clip(0, 12))
    likely = np.maximum(arc_posteriors(lattice), arc_posteriors(lifted) / 10)
    some = scored.weighed(weights).only((likely > 1e-9) | is_term)
    costs = ERROR_COST * np.array(sample.arc_errors(some.lattice))
    wanted = arc_posteriors(replace(some.lattice, language=some.lattice.language - costs))
    return some.only((likely[(likely > 1e-9) | is_term] > 1e-4) | (wanted > 1e-4))


def fit_mode(
    searcher: Searcher, searches: Sequence[tuple[Sample, GuidedSearch]], weights: Weights
) -> Weights:
    """Each step's weights are fitted, and then kept, before they decide what the next asks."""
    samples = [sample for sample, _ in searches]
    weights = replace(weights, term_match=1, name_in_dictionary=0, term_contradicted=0)
    steps = [
        ((), TERM_WEIGHTS - {*CONTEXT_SCORES, *NEIGHBOUR_SCORES}),
        ((GuidedSearch.ask_about_names,), CONTEXT_SCORES),
        ((GuidedSearch.ask_about_neighbours,), NEIGHBOUR_SCORES),
    ]
    for asking, names in steps:
        for (_, search), ask in product(searches, asking):
            if names is NEIGHBOUR_SCORES:
                search.apply_facts(weights)
            ask(search, searcher.masked_lm, weights)
        scored = [thinned(search.scored, sample, weights) for sample, search in searches]
        weights = fit(scored, samples, weights, set(asdict(weights)) - set(names), RIDGE)
    texts = ["".join(c.best for c in each.finish(weights).columns) for _, each in searches]
    print_error_rates(samples, texts)
    return weights


def print_error_rates(samples: Sequence[Sample], texts: Sequence[str]) -> None:
    totals: dict[str, Counts] = defaultdict(Counts)
    for sample, text in zip(samples, texts, strict=True):
        totals[sample.group] += count(normalise("".join(sample.tokens)), normalise(text))
    print(", ".join(f"{group} {total.measures()['cer']:.2%}" for group, total in totals.items()))


def save(mode: str, weights: Weights) -> None:
    saved = json.loads(TERM_WEIGHTS_FILE.read_bytes())
    saved[mode] = {name: value for name, value in asdict(weights).items() if name in TERM_WEIGHTS}
    TERM_WEIGHTS_FILE.write_text(json.dumps(saved, indent=2) + "\n", "ascii")


def samples_of(recognizer: Recognizer, manifests: Sequence[Path]) -> Iterator[Sample]:
    for entry in (entry for manifest in manifests for entry in read_manifest(Path(manifest))):
        yield from label(recognizer, entry, "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--speech", nargs="+", type=Path, required=True)
    parser.add_argument("--distractors", nargs="+", type=Path, required=True)
    parser.add_argument("--pack", nargs="+", action="append", default=[])
    parser.add_argument("--modes", nargs="+", default=["accurate", "fast"])
    parser.add_argument("--threads", type=int, default=0)
    arguments = parser.parse_args()
    recognizer = Recognizer(threads=arguments.threads)
    searcher, speech = recognizer.searcher, list(samples_of(recognizer, arguments.speech))
    lists = lists_for(
        ["".join(each.tokens) for each in speech],
        read_texts(arguments.distractors),
        searcher.lexicon,
    )
    trials = list(rotated(speech, lists))
    for pack, *manifests in arguments.pack:
        trials += pack_trials(recognizer, pack, manifests)
    for mode in arguments.modes:
        searches = list(prepare(searcher, trials, mode))
        save(mode, fit_mode(searcher, searches, searcher.weights[mode][-1]))


if __name__ == "__main__":
    main()
