"""Spans of frames that could each be one syllable, and the acoustic evidence for each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tingzhun.acoustic.alignment import align
from tingzhun.acoustic.phone_model import Posteriors
from tingzhun.core.units import FRAME_SECONDS, Floats, Ints
from tingzhun.core.weights import Voice
from tingzhun.language.accents import merged_syllables
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.syllables import BASE_SYLLABLE_COUNT
from tingzhun.runtime.compiled import compiled
from tingzhun.search.anchors import Anchor
from tingzhun.search.scored_lattice import Scores

_SYLLABLE_BONUS = 5.0  # lets even faint syllables offer a boundary
_MAX_PIECES = 3  # a syllable may run over two boundaries that turn out to be false
_MIN_LOG_LIKELIHOOD = -14.0
_SWALLOWED = 1e-5  # that a given initial or final takes no frame, as in quick talk
# As a suffix, 儿 only colours the syllable before it. The phone model has learned no hesitations.
_UNDENIABLE = ["儿", "嗯", "呃"]  # by the phone model, once the proposer has chosen them

_USUAL_RATE, _RATES = 5, (3, 9)  # syllables a second
_RING_FRAMES = 3  # a syllable goes on for about this long from the phone model's last mark
_MIN_PAUSE_FRAMES = 3  # a shorter gap belongs to the syllable before it


@dataclass(frozen=True)
class Spans:
    """Sorted by source. A span runs from a syllable's first frame to the next one's."""

    boundaries: Ints  # [node], frames
    pause_log_likelihoods: NDArray[np.float64]  # [node - 1]: of silence up to the next node
    sources: Ints  # [span], nodes
    targets: Ints  # [span], nodes
    log_likelihoods: NDArray[np.float64]  # [span]: CTC log likelihood of exactly one syllable
    syllables: Floats  # [span, syllable]: probability, given that it is one syllable
    tones: Floats  # [span, tone]: likewise


def find_spans(phones: Posteriors, anchors: Sequence[Anchor], real_syllables: Ints) -> Spans:
    """Find the spans. Every anchor gets one, so that the proposal is among the paths."""
    frames = {0, len(phones), *(anchor.start for anchor in anchors)}
    frames |= {anchor.end for anchor in anchors if anchor.foreign}
    for heard in align(phones, [], _SYLLABLE_BONUS):
        if heard.start == 1 or frames.isdisjoint((heard.start - 1, heard.start + 1)):
            frames.add(heard.start)
    boundaries = np.array(sorted(frames), np.int32)
    anchored = set(
        pairwise(np.searchsorted(boundaries, [*(a.start for a in anchors), len(phones)]).tolist())
    )
    nearby = {(a, b) for b in range(len(boundaries)) for a in range(max(b - _MAX_PIECES, 0), b)}
    pairs = sorted(anchored | nearby)
    sources, targets = np.array(pairs, np.int32).T
    starts, stops = boundaries[sources], boundaries[targets]
    likelihoods = _likelihoods(
        phones.blank, phones.initials, phones.finals, real_syllables, starts, stops
    )
    totals = likelihoods.sum(axis=1) + 1e-300
    kept = (np.log(totals) > _MIN_LOG_LIKELIHOOD) | np.array([pair in anchored for pair in pairs])
    tones = _sums(phones.tones, starts[kept], stops[kept]) + 1e-4
    return Spans(
        boundaries,
        _sums(np.log(phones.blank + 1e-12), boundaries[:-1], boundaries[1:]),
        sources[kept],
        targets[kept],
        np.log(totals[kept]),
        (likelihoods[kept] / totals[kept, None]).astype(np.float32),
        (tones / tones.sum(axis=1, keepdims=True)).astype(np.float32),
    )


def _sums(values: Floats, starts: Ints, stops: Ints) -> NDArray[np.float64]:
    running = np.insert(np.cumsum(values, axis=0, dtype=np.float64), 0, 0, axis=0)
    sums: NDArray[np.float64] = running[stops] - running[starts]
    return sums


@compiled
def _likelihoods(
    blank: Floats, initials: Floats, finals: Floats, syllables: Ints, starts: Ints, stops: Ints
) -> NDArray[np.float64]:
    """Return [span, syllable]: the CTC forward sum over blank, initial, blank, final, blank.

    Either unit may be swallowed, so that a syllable can have a single frame.
    """
    final_count = finals.shape[1]
    result = np.zeros((len(starts), initials.shape[1] * final_count))
    for span in range(len(starts)):
        for syllable in syllables:
            initial, final = divmod(syllable, final_count)
            before, in_initial, between, in_final, after = 1.0, 0.0, 0.0, 0.0, 0.0
            for frame in range(starts[span], stops[span]):
                after = (after + in_final) * blank[frame]
                ready = between + in_initial + before * _SWALLOWED
                in_final = (in_final + ready) * finals[frame, final]
                between = (between + in_initial) * blank[frame]
                in_initial = (in_initial + before) * initials[frame, initial]
                before *= blank[frame]
            result[span, syllable] = in_final + after + (in_initial + between) * _SWALLOWED
    return result


class SpanCharacters(NamedTuple):
    """Characters, each said in some way in some span."""

    spans: Ints
    characters: NDArray[np.str_]
    syllables: Ints
    tone: Floats  # probability, by the phone model
    proposed: Floats  # probability of the character, by the proposer


class SpanEvidence:
    """An utterance's spans, with what the phone model and the proposer say of each."""

    def __init__(
        self,
        phones: Posteriors,
        anchors: Sequence[Anchor],
        lexicon: Lexicon,
        voice: Voice | None = None,
        accent: str | None = None,
    ) -> None:
        self.anchors = anchors
        spans = find_spans(phones, anchors, lexicon.real_syllables)
        self.spans = spans = replace(
            spans,
            syllables=_with_mergers(spans.syllables, accent),
            tones=np.einsum("sh,ht->st", spans.tones, voice.tones) if voice else spans.tones,
        )
        starts, stops = spans.boundaries[spans.sources], spans.boundaries[spans.targets]
        self.covered = _covered(anchors, starts, stops)  # each span's anchors
        self.frames = _sounding(phones, starts, stops)
        self.opinions = {anchor.start: _opinion(anchor, lexicon) for anchor in anchors}
        # [span, syllable]: the proposer's probability for all characters that are said so.
        self.proposed_syllables = np.zeros((len(starts), BASE_SYLLABLE_COUNT), np.float32)
        for row, own in zip(self.proposed_syllables, self.covered, strict=True):
            for readings, probabilities in (self.opinions[anchor.start] for anchor in own):
                usual = probabilities * np.exp(lexicon.log_shares[readings]) / len(own)
                np.add.at(row, lexicon.syllables[readings], usual)
        if voice:
            written = self.proposed_syllables.reshape(-1, len(voice.initials), len(voice.finals))
            said = np.einsum(
                "sif,ij->sjf", np.einsum("sif,fg->sig", written, voice.finals), voice.initials
            )
            self.proposed_syllables = np.maximum(written, said).reshape(-1, BASE_SYLLABLE_COUNT)
        self.proposed_syllables = _with_mergers(self.proposed_syllables, accent)
        self._talk = lexicon.talk_probability(anchor.text for anchor in anchors)
        self._rate_excess = _rate_excess(anchors)

    def pause_scores(self) -> Scores:
        """Return the scores of silence from each node to the next."""
        boundaries = self.spans.boundaries
        covered = _covered(self.anchors, boundaries[:-1], boundaries[1:])
        return self._ctc_scores(self.spans.pause_log_likelihoods) | _loss_scores(covered, kept=0)

    def scores(self, said: SpanCharacters) -> Scores:
        """Return each character's acoustic scores, which `Weights` describes."""
        covered, spans = self.covered, said.spans
        anchored = np.array([bool(anchors) for anchors in covered], np.float32)[spans]
        texts = [{anchor.text for anchor in anchors} for anchors in covered]
        pairs = zip(spans.tolist(), said.characters.tolist(), strict=True)
        chosen = np.array([character in texts[span] for span, character in pairs], np.float32)
        syllable = self.spans.syllables[spans, said.syllables]
        alike = self.proposed_syllables[spans, said.syllables].clip(max=1)
        deniable = 1 - chosen * np.isin(said.characters, _UNDENIABLE)
        by_phones = {
            **{
                name: values[spans]
                for name, values in self._ctc_scores(self.spans.log_likelihoods).items()
            },
            "syllable": np.log(syllable + 1e-6),
            "tone": np.log(said.tone + 0.01),
        }
        return {
            **{name: values * deniable for name, values in by_phones.items()},
            **{name: values[spans] for name, values in _loss_scores(covered, kept=1).items()},
            "proposed": np.log(said.proposed + 2e-5) * anchored,
            "proposed_syllable": np.log(alike + 1e-3) * anchored,
            "chosen": chosen,
            "chosen_in_talk": chosen * self._talk,
            "added": 1 - anchored,
        }

    def _ctc_scores(self, log_likelihoods: NDArray[np.float64]) -> dict[str, NDArray[np.floating]]:
        ctc = np.logaddexp(log_likelihoods, -20)
        return {
            "ctc": ctc,
            "ctc_floored": np.logaddexp(log_likelihoods, -4),
            "ctc_by_rate": ctc * self._rate_excess,
        }


def _with_mergers(syllables: Floats, accent: str | None) -> Floats:
    """Let each syllable of [span, syllable] also be those that sound the same in an accent."""
    if not (pairs := merged_syllables(accent)):
        return syllables
    heard, meant = np.array(pairs).T
    widened = syllables.copy()
    np.maximum.at(widened.T, meant, syllables.T[heard])
    return widened


def _rate_excess(anchors: Sequence[Anchor]) -> float:
    """Return by what share the speech is faster than usual."""
    steps = np.diff([anchor.start for anchor in anchors if not anchor.foreign]) * FRAME_SECONDS
    return float(np.clip(1 / np.median(steps), *_RATES)) / _USUAL_RATE - 1 if len(steps) > 1 else 0


def _opinion(anchor: Anchor, lexicon: Lexicon) -> tuple[Ints, Floats]:
    shares = {
        reading: probability
        for character, probability in anchor.probabilities.items()
        for reading in lexicon.readings_of(character)
    }
    return np.fromiter(shares, np.int32), np.fromiter(shares.values(), np.float32)


def _loss_scores(covered: Sequence[Sequence[Anchor]], kept: int) -> dict[str, NDArray[np.floating]]:
    """Score the anchors that are lost where a stretch keeps only `kept`: its least sure ones."""
    rows = []
    for anchors in covered:
        lost = sorted(anchor.probability for anchor in anchors)[: max(len(anchors) - kept, 0)]
        overruled = sum(max(anchor.probability, 0.5) for anchor in anchors if anchor.foreign)
        rows.append((len(lost), -sum(math.log(1.01 - each) for each in lost), overruled))
    columns = np.array(rows, float).reshape(-1, 3).T
    return dict(zip(("dropped", "dropped_sure", "overruled"), columns, strict=True))


def _covered(anchors: Sequence[Anchor], starts: Ints, stops: Ints) -> list[Sequence[Anchor]]:
    nuclei = [anchor.nucleus for anchor in anchors]
    ranges = zip(np.searchsorted(nuclei, starts), np.searchsorted(nuclei, stops), strict=True)
    return [anchors[first:stop] for first, stop in ranges]


def _sounding(phones: Posteriors, starts: Ints, stops: Ints) -> Ints:
    """Return the spans' frames as [span, 2], without the silence at either end."""
    marks = np.concatenate([[-len(phones)], np.flatnonzero(phones.is_sounding), [len(phones)]])
    first, last = marks[np.searchsorted(marks, starts)], marks[np.searchsorted(marks, stops) - 1]
    first, last = np.where(first < stops, first, starts), np.maximum(last, starts)
    ends = last + _RING_FRAMES
    paused = (stops - ends >= _MIN_PAUSE_FRAMES) | ((stops == len(phones)) & (ends < stops))
    return np.stack([first, np.where(paused, ends, stops)], axis=1).astype(np.int32)
