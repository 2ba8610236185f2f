"""What the phone model and the proposer together say of each span, and the scores that follow."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tingzhun.acoustic.posteriors import Posteriors
from tingzhun.core.units import Floats, Ints
from tingzhun.core.voice import Voice
from tingzhun.language.lexicon import PARTICLES, Lexicon
from tingzhun.phonetics.units import SOUND_COUNT
from tingzhun.search.anchors import Anchor
from tingzhun.search.scored import Scores
from tingzhun.search.spans import find_spans

_DOUBTED = ("sound", "tone", "added", "dropped")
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
        clarity = np.exp(spans.fits)
        self._doubt = (clarity * (1 - spans.sounds.max(axis=1))).sum() / (clarity.sum() + 1e-9)

    def pause_scores(self) -> Scores:
        """For no sound from each node to the next."""
        boundaries = self.spans.boundaries
        covered = _covered(self.anchors, boundaries[:-1], boundaries[1:])
        return self._doubted(_fit_scores(self.spans.pause_fits) | _loss_scores(covered, kept=0))

    def scores(self, said: Said) -> Scores:
        """`Weights` says what each score is."""
        covered, spans = self.covered, said.spans
        anchored = np.array([bool(anchors) for anchors in covered], np.float32)[spans]
        by_span = _fit_scores(self.spans.fits) | _loss_scores(covered, kept=1)
        repeated = np.array([any(a.repeated for a in anchors) for anchors in covered], bool)[spans]
        texts = [{anchor.text for anchor in anchors} for anchors in covered]
        pairs = zip(spans.tolist(), said.characters.tolist(), strict=True)
        chosen = np.array([character in texts[span] for span, character in pairs], np.float32)
        sound = self.spans.sounds[spans, said.sounds]
        alike = self.proposed_sounds[spans, said.sounds].clip(max=1)
        return self._doubted(
            {
                **{name: values[spans] for name, values in by_span.items()},
                "sound": np.log(sound + 1e-6),
                "sound_near": np.log(sound + 1e-2),
                "tone": np.log(said.tone + 0.01),
                "proposed": np.log(said.proposed + 2e-5) * anchored,
                "proposed_near": np.log(said.proposed + 1e-2) * anchored,
                "proposed_sound": np.log(alike + 1e-3) * anchored,
                "chosen": chosen,
                "chosen_colloquial": chosen * (np.isin(said.characters, [*PARTICLES]) | repeated),
                "added": 1 - anchored,
            }
        )

    def _doubted(self, scores: Scores) -> Scores:
        doubted = {f"{name}_in_doubt": scores[name] for name in _DOUBTED if name in scores}
        return {**scores, **{name: values * self._doubt for name, values in doubted.items()}}


def _opinion(anchor: Anchor, lexicon: Lexicon) -> tuple[Ints, Floats]:
    shares = {
        reading: probability
        for character, probability in anchor.probabilities.items()
        for reading in lexicon.readings_of(character)
    }
    return np.fromiter(shares, np.int32), np.fromiter(shares.values(), np.float32)


def _fit_scores(fits: NDArray[np.float64]) -> dict[str, NDArray[np.floating]]:
    return {"fit": np.logaddexp(fits, -20), "fit_near": np.logaddexp(fits, -4)}


def _loss_scores(covered: Sequence[Sequence[Anchor]], kept: int) -> dict[str, NDArray[np.floating]]:
    overruled = [
        sum(max(a.probabilities[a.text], 0.5) for a in anchors if a.foreign) for anchors in covered
    ]
    return {
        "dropped": np.array([max(len(anchors) - kept, 0) for anchors in covered], float),
        "overruled": np.array(overruled, float),
    }


def _covered(anchors: Sequence[Anchor], starts: Ints, stops: Ints) -> list[Sequence[Anchor]]:
    nuclei = [anchor.nucleus for anchor in anchors]
    ranges = zip(np.searchsorted(nuclei, starts), np.searchsorted(nuclei, stops), strict=True)
    return [anchors[first:stop] for first, stop in ranges]


def _sounding(phones: Posteriors, starts: Ints, stops: Ints) -> Ints:
    """[span, 2]: the spans without the silence at either end."""
    marks = np.concatenate([[-len(phones)], np.flatnonzero(phones.blank < 0.7), [len(phones)]])
    first, last = marks[np.searchsorted(marks, starts)], marks[np.searchsorted(marks, stops) - 1]
    first, last = np.where(first < stops, first, starts), np.maximum(last, starts)
    ends = last + _RING_FRAMES
    paused = (stops - ends >= _LEAST_PAUSE_FRAMES) | ((stops == len(phones)) & (ends < stops))
    return np.stack([first, np.where(paused, ends, stops)], axis=1).astype(np.int32)
