"""What the phone model and the proposer together say of each span, and the scores that follow."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tingzhun.acoustic.posteriors import Posteriors
from tingzhun.core.units import FRAME_SECONDS, Floats, Ints
from tingzhun.core.voice import Voice
from tingzhun.language.lexicon import Lexicon
from tingzhun.phonetics.units import SOUND_COUNT
from tingzhun.search.anchors import Anchor
from tingzhun.search.scored import Scores
from tingzhun.search.spans import find_spans

_USUAL_RATE, _RATES = 5, (3, 9)  # syllables a second
_RING_FRAMES = 3  # a syllable goes on for about this long from the phone model's last mark
_LEAST_PAUSE_FRAMES = 3  # a shorter gap belongs to the syllable before it


class Said(NamedTuple):
    """Characters, each said in some way in some span."""

    spans: Ints
    characters: NDArray[np.str_]
    sounds: Ints
    tone: Floats  # probability, by the phone model
    proposed: Floats  # probability of the character, by the proposer


class Syllables:
    def __init__(
        self, phones: Posteriors, anchors: Sequence[Anchor], lexicon: Lexicon, voice: Voice | None
    ) -> None:
        self.anchors = anchors
        self.spans = spans = find_spans(phones, anchors, lexicon.real_sounds)
        starts, stops = spans.boundaries[spans.sources], spans.boundaries[spans.targets]
        self.covered = _covered(anchors, starts, stops)  # each span's anchors
        self.frames = _sounding(phones, starts, stops)
        self.opinions = {anchor.start: _opinion(anchor, lexicon) for anchor in anchors}
        # [span, sound]: the proposer's probability for all characters that are said so.
        self.proposed_sounds = np.zeros((len(starts), SOUND_COUNT), np.float32)
        for row, own in zip(self.proposed_sounds, self.covered, strict=True):
            for readings, probabilities in (self.opinions[anchor.start] for anchor in own):
                usual = probabilities * np.exp(lexicon.log_shares[readings]) / len(own)
                np.add.at(row, lexicon.sounds[readings], usual)
        if voice:
            written = self.proposed_sounds.reshape(-1, len(voice.initials), len(voice.finals))
            said = np.einsum(
                "sif,ij->sjf", np.einsum("sif,fg->sig", written, voice.finals), voice.initials
            )
            self.proposed_sounds = np.maximum(written, said).reshape(-1, SOUND_COUNT)
        self._talk = lexicon.talk_probability(anchor.text for anchor in anchors)
        self._haste = _haste(anchors)

    def pause_scores(self) -> Scores:
        """For no sound from each node to the next."""
        boundaries = self.spans.boundaries
        covered = _covered(self.anchors, boundaries[:-1], boundaries[1:])
        return self._fit_scores(self.spans.pause_fits) | _loss_scores(covered, kept=0)

    def scores(self, said: Said) -> Scores:
        """`Weights` says what each score is."""
        covered, spans = self.covered, said.spans
        anchored = np.array([bool(anchors) for anchors in covered], np.float32)[spans]
        texts = [{anchor.text for anchor in anchors} for anchors in covered]
        pairs = zip(spans.tolist(), said.characters.tolist(), strict=True)
        chosen = np.array([character in texts[span] for span, character in pairs], np.float32)
        sound = self.spans.sounds[spans, said.sounds]
        alike = self.proposed_sounds[spans, said.sounds].clip(max=1)
        # As a suffix, 儿 only colours the syllable before it, so the phone model cannot deny it.
        deniable = 1 - chosen * (said.characters == "儿")
        by_phones = {
            **{name: values[spans] for name, values in self._fit_scores(self.spans.fits).items()},
            "sound": np.log(sound + 1e-6),
            "tone": np.log(said.tone + 0.01),
        }
        return {
            **{name: values * deniable for name, values in by_phones.items()},
            **{name: values[spans] for name, values in _loss_scores(covered, kept=1).items()},
            "proposed": np.log(said.proposed + 2e-5) * anchored,
            "proposed_sound": np.log(alike + 1e-3) * anchored,
            "chosen": chosen,
            "chosen_in_talk": chosen * self._talk,
            "added": 1 - anchored,
        }

    def _fit_scores(self, fits: NDArray[np.float64]) -> dict[str, NDArray[np.floating]]:
        fit = np.logaddexp(fits, -20)
        return {"fit": fit, "fit_near": np.logaddexp(fits, -4), "fit_in_haste": fit * self._haste}


def _haste(anchors: Sequence[Anchor]) -> float:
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
    """[span, 2]: the spans without the silence at either end."""
    marks = np.concatenate([[-len(phones)], np.flatnonzero(phones.is_sounding), [len(phones)]])
    first, last = marks[np.searchsorted(marks, starts)], marks[np.searchsorted(marks, stops) - 1]
    first, last = np.where(first < stops, first, starts), np.maximum(last, starts)
    ends = last + _RING_FRAMES
    paused = (stops - ends >= _LEAST_PAUSE_FRAMES) | ((stops == len(phones)) & (ends < stops))
    return np.stack([first, np.where(paused, ends, stops)], axis=1).astype(np.int32)
