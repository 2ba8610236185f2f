"""Evidence with its right text placed on it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein

from tingzhun.acoustic.phone_model import Posteriors
from tingzhun.core.evidence import Evidence, ProposedToken, TimedEvidence
from tingzhun.core.lattice import Lattice
from tingzhun.core.units import FRAME_SECONDS
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.pinyin import read
from tingzhun.language.syllables import Syllable, unit_similarity
from tingzhun.language.tokens import split_marked, to_script
from tingzhun.search.anchors import Anchor, place_proposal
from tingzhun.search.pipeline import Searcher

ERROR_COST = 7.0  # log probability that a path loses for each error, when it stands as the target

_LOOSE_EXTRA_COST = 0.4
_UNHEARD = 0.01
_MAX_LEFT_OUT = 1.5  # syllables that are heard between two of the text's


@dataclass(frozen=True)
class Lesson:
    evidence: Evidence
    anchors: Sequence[Anchor]  # of the right text, in its spoken form
    is_whole: bool = True  # every token of the text found room
    is_loose: bool = False  # the text leaves out words that were said, so extra ones cost little

    @property
    def heard(self) -> TimedEvidence:
        return TimedEvidence(0, None, self.evidence)

    @property
    def tokens(self) -> list[str]:
        return [anchor.text.lower() for anchor in self.anchors]

    @property
    def syllables(self) -> list[Syllable | None]:
        return read("".join("?" if anchor.foreign else anchor.text for anchor in self.anchors))

    def arc_errors(self, lattice: Lattice) -> list[float]:
        """Count each arc's errors, in a lattice whose times start with the evidence."""
        times = [(anchor.nucleus + 0.5) * FRAME_SECONDS for anchor in self.anchors]
        places, right = np.searchsorted(times, lattice.times), self.tokens
        texts = [text.lower() for text in lattice.token_texts.tolist()]
        ends = places[lattice.sources].tolist(), places[lattice.targets].tolist()
        words = ([texts[n] for n in tokens if n >= 0] for tokens in lattice.arc_tokens.tolist())
        pairs = zip(words, (right[a:b] for a, b in zip(*ends, strict=True)), strict=True)
        return [self._errors(word, said) for word, said in pairs]

    def _errors(self, word: list[str], said: list[str]) -> float:
        errors = Levenshtein.distance(word, said)
        missed = len(said) - LCSseq.similarity(word, said) if self.is_loose else errors
        return missed + _LOOSE_EXTRA_COST * (errors - missed)


def place_text(text: str, heard: Sequence[Evidence], searcher: Searcher) -> Iterator[Lesson]:
    """Share a text out among the utterances that it was said in."""
    if not heard:
        return
    tokens = [ProposedToken(token) for token, _ in split_marked(to_script(text, "simplified"))]
    _, anchors = searcher.align(np.concatenate([each.hidden for each in heard]), tokens)
    is_whole = len({anchor.token for anchor in anchors}) == len(tokens)
    start = 0
    for evidence in heard:
        own = [each for each in anchors if 0 <= each.nucleus - start < len(evidence.hidden)]
        yield Lesson(evidence, [each.moved(-start) for each in own], is_whole)
        start += len(evidence.hidden)


def proposed_syllables(lesson: Lesson, phones: Posteriors, lexicon: Lexicon) -> list[int | None]:
    """Return, for each token of the right text, the syllable that the proposer wrote there."""
    proposed = place_proposal(lesson.evidence.proposal or (), phones, lexicon)
    syllables: list[int | None] = []
    for anchor, right in zip(lesson.anchors, lesson.syllables, strict=True):
        near = [each for each in proposed if abs(each.nucleus - anchor.nucleus) <= 2]
        own = lexicon.syllables[lexicon.readings_of(near[0].text)].tolist() if near else []
        syllables.append(right.base if right and right.base in own else next(iter(own), None))
    return syllables


def is_verbatim(lesson: Lesson, phones: Posteriors, written: Sequence[int | None]) -> bool:
    """Return whether the text is what was said.

    An accent changes half of a syllable. A rewording has whole ones that nobody said, or leaves
    out some that were. `written` is from `proposed_syllables`.
    """
    near_initials, near_finals = (similarity > 0 for similarity in unit_similarity())
    for anchor, syllable, proposed in zip(lesson.anchors, lesson.syllables, written, strict=True):
        if syllable is None:
            return False
        frames = slice(max(anchor.start - 1, 0), anchor.end + 1)
        initial = phones.initials[frames, near_initials[syllable.initial]].sum(axis=1).max()
        final = phones.finals[frames, near_finals[syllable.final]].sum(axis=1).max()
        if max(initial, final) < _UNHEARD and proposed != syllable.base:
            return False
    left_out = phones.syllable_count - len(lesson.anchors)
    return lesson.is_whole and bool(lesson.anchors) and left_out <= _MAX_LEFT_OUT
