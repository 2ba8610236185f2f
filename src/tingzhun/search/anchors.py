"""A proposal in its spoken form, placed on the frames."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tingzhun.acoustic.alignment import Pronunciations, align
from tingzhun.acoustic.phone_model import Posteriors
from tingzhun.core.evidence import ProposedToken
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.numbers.readings import number_readings
from tingzhun.language.tokens import is_english, is_han

_ASSUMED_PROBABILITY = 0.9  # where the proposer gives none
_SAME_DIGIT = {"一": "幺", "幺": "一", "二": "两", "两": "二"}
_ONE_ON_THE_PHONE = "要摇腰妖邀"  # how a proposer may spell 幺
_MIN_UNLISTED_PROBABILITY = 0.5  # of a character that the lexicon lacks; else it is noise


@dataclass(frozen=True, slots=True)
class Anchor:
    """One proposed character or Latin word, and its frames."""

    text: str
    probabilities: Mapping[str, float]
    mark: str
    start: int
    nucleus: int
    end: int
    foreign: bool  # it has no Mandarin reading, so the phone model cannot judge it
    token: int  # its place in the proposal, which the syllables of a number share

    @property
    def probability(self) -> float:
        return self.probabilities[self.text]

    def moved(self, frames: int) -> "Anchor":
        start, nucleus, end = self.start + frames, self.nucleus + frames, self.end + frames
        return replace(self, start=start, nucleus=nucleus, end=end)


def place_proposal(
    proposal: Sequence[ProposedToken], phones: Posteriors, lexicon: Lexicon
) -> list[Anchor]:
    """Align it. Digits become the reading that fits the audio best, unless they are in English."""
    reads_digits = not is_english([each.text for each in proposal])
    forms = [
        number_readings(each.text) if reads_digits and _is_number(each.text) else []
        for each in proposal
    ]
    pronunciations = [
        _pronunciations(each.text, own, lexicon) for each, own in zip(proposal, forms, strict=True)
    ]
    anchors: list[Anchor] = []
    for placed in align(phones, pronunciations):
        if placed.token < 0:
            continue
        token = proposal[placed.token]
        places = (placed.token - 1, placed.token + 1)
        neighbours = [proposal[place].text for place in places if 0 <= place < len(proposal)]
        if forms[placed.token]:
            token = _syllable_of(token, forms[placed.token][placed.pronunciation], placed.syllable)
        probabilities = {token.text: _ASSUMED_PROBABILITY, **token.probabilities}
        if token.text in _ONE_ON_THE_PHONE and any(map(_is_number, neighbours)):
            probabilities["幺"] = _ASSUMED_PROBABILITY
        foreign = pronunciations[placed.token][placed.pronunciation] is None
        if foreign and is_han(token.text) and probabilities[token.text] < _MIN_UNLISTED_PROBABILITY:
            continue
        frames = placed.start, placed.nucleus, placed.end
        anchors.append(
            Anchor(token.text, probabilities, token.mark, *frames, foreign, placed.token)
        )
    return _widen_foreign(anchors, phones)


def digit_frames(
    anchors: Sequence[Anchor], proposal: Sequence[ProposedToken]
) -> list[tuple[int, int]]:
    """Return the frames of each syllable that the proposer wrote as a digit."""
    return [(each.start, each.end) for each in anchors if _is_number(proposal[each.token].text)]


def _widen_foreign(anchors: list[Anchor], phones: Posteriors) -> list[Anchor]:
    """Give Latin words all the audio beside them, in which the phone model hears Mandarin."""
    widened: list[Anchor] = []
    stops = [*(anchor.start for anchor in anchors[1:]), len(phones)]
    for anchor, stop in zip(anchors, stops, strict=False):
        if anchor.foreign:
            start = widened[-1].end if widened else 0
            sounding = start + np.flatnonzero(phones.is_sounding[start:stop])
            frames = [anchor.start, anchor.end - 1, *sounding.tolist()]
            anchor = replace(anchor, start=min(frames), end=max(frames) + 1)
        widened.append(anchor)
    return widened


def _is_number(token: str) -> bool:
    return not (token[0].isalpha() or is_han(token))


def _syllable_of(number: ProposedToken, form: str, place: int) -> ProposedToken:
    text = form[place]
    rivals = {_SAME_DIGIT[text]: 1 - _ASSUMED_PROBABILITY} if text in _SAME_DIGIT else {}
    return ProposedToken(text, rivals, number.mark if place == len(form) - 1 else "")


def _pronunciations(text: str, number_forms: list[str], lexicon: Lexicon) -> Pronunciations:
    if number_forms:
        return [
            [int(lexicon.syllables[lexicon.readings_of(c)[0]]) for c in form]
            for form in number_forms
        ]
    syllables = dict.fromkeys(lexicon.syllables[lexicon.readings_of(text)].tolist())
    return [[syllable] for syllable in syllables] if syllables else [None]
