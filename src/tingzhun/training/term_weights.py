"""Fitting the shipped weights of term arcs. The other weights stay as they are.

Speech is searched with lists of several sizes that hold its names (as jieba tags them), with lists
that do not, with names that differ from them in one character, and with made-up names that sound
like its ordinary words.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from jieba import posseg
from pypinyin import lazy_pinyin
from tqdm import tqdm

from tingzhun.core.terms import Term
from tingzhun.core.weights import Weights
from tingzhun.domain.guidance import Guidance
from tingzhun.domain.pack import find_pack, read_pack
from tingzhun.evaluation.domain_experiments import distractors, padded
from tingzhun.evaluation.metrics import Counts, count_errors, normalise
from tingzhun.language.lexicon import Lexicon
from tingzhun.learning.lessons import ERROR_COST, Lesson
from tingzhun.learning.weight_fitting import TERM_WEIGHTS, fit
from tingzhun.search.lm_rescoring import rescore_characters, rescore_neighbours, rescore_words
from tingzhun.search.pipeline import Searcher
from tingzhun.search.scored_lattice import ScoredLattice, arc_posteriors, break_even_scores
from tingzhun.search.state import SearchState
from tingzhun.search.terms.arcs import add_terms, label_spelled_names
from tingzhun.search.terms.context import CONTEXT_SCORES, rescore_names
from tingzhun.search.terms.facts import apply_facts
from tingzhun.search.terms.spotting import spot_terms
from tingzhun.search.terms.understanding import read_guided_result

_NEIGHBOUR_SCORES = ("neighbour_context", "neighbour_character")
_NAME_TAGS = ("nr", "nrfg", "nrt", "ns", "nt", "nz")
_LISTS_PER_UTTERANCE = 4
_RIDGE = 3.0


class TermTrial(NamedTuple):
    lesson: Lesson
    lists: dict[str, Guidance]  # to search it with, by the name under which each is reported


def speech_trials(
    lessons: Sequence[Lesson], other_terms: Sequence[str], lexicon: Lexicon
) -> list[TermTrial]:
    """Give each utterance a few of the kinds of list."""
    random = Random(0)
    lists = [*_lists_for(["".join(each.tokens) for each in lessons], other_terms, lexicon).items()]
    return [TermTrial(each, dict(random.sample(lists, _LISTS_PER_UTTERANCE))) for each in lessons]


def pack_trials(lessons: Sequence[Lesson], pack: str, lexicon: Lexicon) -> list[TermTrial]:
    """Give each question its pack, and every other one also a pack of slightly changed names."""
    random, whole = Random(0), Guidance.load(domain=pack)
    terms = read_pack(find_pack(pack), lexicon, []).terms
    names = [term.text for term in terms]
    near = Guidance.load(terms=[Term(_changed(t.text, names, random), t.kind) for t in terms])
    lists = [(Path(pack).name, whole), ("near pack", replace(whole, libraries=near.libraries))]
    return [TermTrial(each, dict(lists[: 1 + number % 2])) for number, each in enumerate(lessons)]


def fit_term_weights(
    searcher: Searcher, trials: Sequence[TermTrial], kind: str
) -> tuple[dict[str, float], dict[str, float]]:
    """Return the fitted weights, and the character error rate that they give with each list.

    Each step's weights are fitted, and then kept, before they decide what the next step rescores.
    """
    lessons = [trial.lesson for trial in trials for _ in trial.lists]
    models = searcher.masked_lm, searcher.lexicon

    def refitted(states: list[SearchState], names: Collection[str]) -> list[SearchState]:
        start = states[0].weights
        scored = [_thinned(s.scored, own, start) for s, own in zip(states, lessons, strict=True)]
        weights = fit(scored, lessons, start, set(asdict(start)) - set(names), _RIDGE)
        return [replace(state, weights=weights) for state in states]

    last = replace(
        searcher.weights[kind][-1], term_match=1, name_in_dictionary=0, term_contradicted=0
    )
    states = [
        replace(state, weights=last)
        for trial in tqdm(trials, kind, disable=None)
        for state in _with_term_arcs(searcher, trial, kind)
    ]
    states = refitted(states, TERM_WEIGHTS - {*CONTEXT_SCORES, *_NEIGHBOUR_SCORES})
    states = refitted([rescore_names(each, *models) for each in states], CONTEXT_SCORES)
    states = [apply_facts(label_spelled_names(each)) for each in states]
    states = refitted([rescore_neighbours(e, (), *models) for e in states], _NEIGHBOUR_SCORES)

    totals: dict[str, Counts] = defaultdict(Counts)
    names = (name for trial in trials for name in trial.lists)
    for name, lesson, state in zip(names, lessons, states, strict=True):
        text = "".join(each.best for each in read_guided_result(state, searcher.lexicon).columns)
        totals[name] += count_errors(normalise("".join(lesson.tokens)), normalise(text))
    fitted = {name: w for name, w in asdict(states[0].weights).items() if name in TERM_WEIGHTS}
    return fitted, {name: total.measures()["cer"] for name, total in totals.items()}


def _with_term_arcs(searcher: Searcher, trial: TermTrial, kind: str) -> Iterator[SearchState]:
    """Yield a state for each list. They share the masked LM's two rounds, which cost the most."""
    first, second, last = searcher.weights[kind]
    heard, models = trial.lesson.heard, (searcher.masked_lm, searcher.lexicon)
    if kind == "fast":
        heard = replace(heard, evidence=replace(heard.evidence, proposal=None))
    words = searcher.build(heard, Guidance())
    spots = [spot_terms(words.spans, guidance) for guidance in trial.lists.values()]
    words, by_word = rescore_words(words, first, [spot for own in spots for spot in own], *models)
    words = rescore_characters(words, second, by_word, *models)
    for guidance, own in zip(trial.lists.values(), spots, strict=True):
        yield add_terms(SearchState.of(words, guidance, last, searcher.lexicon), own, words.spans)


def _thinned(scored: ScoredLattice, lesson: Lesson, weights: Weights) -> ScoredLattice:
    """Keep the arcs that are likely, would be if errors cost more, or lead to a close term."""
    lattice = scored.weighted(weights).lattice
    is_term = scored.scores.get("term_length", 0 * lattice.sources) > 0
    gap = (
        break_even_scores(lattice, lattice.sources, lattice.targets)
        - lattice.acoustic
        - lattice.language
    )
    lifted = replace(lattice, language=lattice.language + is_term * gap.clip(0, 12))
    likely = np.maximum(arc_posteriors(lattice), arc_posteriors(lifted) / 10)
    some = scored.weighted(weights).select((likely > 1e-9) | is_term)
    costs = ERROR_COST * np.array(lesson.arc_errors(some.lattice))
    wanted = arc_posteriors(replace(some.lattice, language=some.lattice.language - costs))
    return some.select((likely[(likely > 1e-9) | is_term] > 1e-4) | (wanted > 1e-4))


def _lists_for(
    texts: Sequence[str], others: Sequence[str], lexicon: Lexicon
) -> dict[str, Guidance]:
    random = Random(0)
    tagged = (pair for text in texts for pair in posseg.cut(text))
    names = list(dict.fromkeys(w for w, tag in tagged if tag in _NAME_TAGS and len(w) > 1))
    others = distractors(others, texts)
    near = [_changed(name, names, random) for name in names]
    lists = {
        "own": names,
        "alike": [*names, *distractors(_homophone_names(texts, names, lexicon), texts)],
        "5,000": padded(names, others, 5000),
        "100,000": padded(names, others, 100_000),
        "irrelevant": others[:50_000],
        "near": padded(distractors(near, texts), others, 5000),
    }
    guidances = {name: Guidance.load(terms=terms) for name, terms in lists.items()}
    return guidances | {"off topic": Guidance.load(domain="yunnan-tourism")}


def _changed(name: str, names: Sequence[str], random: Random) -> str:
    place = random.randrange(len(name))
    return name[:place] + random.choice(random.choice(names)) + name[place + 1 :]


def _homophone_names(texts: Sequence[str], names: Sequence[str], lexicon: Lexicon) -> Iterator[str]:
    """Yield a run of ordinary words from each text, respelled with characters that names have."""
    random, by_syllable = Random(0), defaultdict(list)
    for character in "".join(names):
        by_syllable[lazy_pinyin(character)[0]].append(character)
    for text in texts:
        edges = [0, *(word.stop for word in lexicon.segment(list(text)))]
        runs = [text[a:b] for a in edges for b in edges if 2 <= b - a <= 4]
        if runs := [run for run in runs if not any(n in run or run in n for n in names)]:
            run = random.choice(runs)
            pairs = zip(run, lazy_pinyin(run, errors=list), strict=True)
            name = "".join(random.choice(by_syllable[syllable] or own) for own, syllable in pairs)
            # Whoever lists a name that differs from a phrase in one character does want that name.
            if sum(map(str.__ne__, name, run)) > len(run) / 2:
                yield name
