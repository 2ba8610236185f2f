"""The characters that each span could be, with the evidence for each."""

from dataclasses import dataclass

import numpy as np

from tingzhun.core.units import Floats, Ints
from tingzhun.language.lexicon import Lexicon
from tingzhun.search.syllables import Syllables

_MOST_SOUNDS = 10
_MOST_READINGS = 72
_LEAST_SOUND = 2e-5


@dataclass(frozen=True)
class Hypotheses:
    """One row for each reading in each span, sorted by span. All probabilities."""

    spans: Ints
    readings: Ints
    sound: Floats  # by the phone model
    tone: Floats  # by the phone model
    proposed: Floats  # of the character, by the proposer
    proposed_sound: Floats  # of all characters that sound like it, by the proposer
    chosen: Floats  # 1 for the character in the proposer's text


def list_hypotheses(syllables: Syllables, lexicon: Lexicon) -> Hypotheses:
    spans, rows = syllables.spans, []
    for span, anchors in enumerate(syllables.covered):
        proposed = np.zeros(len(lexicon.sounds), np.float32)
        for readings, probabilities in (syllables.opinions[anchor.start] for anchor in anchors):
            proposed[readings] += probabilities / len(anchors)
        proposed_sounds = syllables.proposed_sounds[span]
        likely = spans.sounds[span] + 0.01 * proposed_sounds
        best = np.argpartition(-likely, _MOST_SOUNDS)[:_MOST_SOUNDS]
        wanted = proposed > 0
        for sound in best[likely[best] > _LEAST_SOUND]:
            wanted[lexicon.first_readings[sound] : lexicon.first_readings[sound + 1]] = True
        readings = np.flatnonzero(wanted).astype(np.int32)
        sounds = lexicon.sounds[readings]
        row = (
            np.full(len(readings), span, np.int32),
            readings,
            spans.sounds[span, sounds],
            spans.tones[span, lexicon.tones[readings] - 1],
            proposed[readings],
            proposed_sounds[sounds].clip(max=1),
            np.isin(lexicon.characters[readings], [anchor.text for anchor in anchors]).astype(
                np.float32
            ),
        )
        kept = np.sort(np.argsort(-_promise(Hypotheses(*row), lexicon))[:_MOST_READINGS])
        rows.append([column[kept] for column in row])
    return Hypotheses(*map(np.concatenate, zip(*rows, strict=True)))


def _promise(rows: Hypotheses, lexicon: Lexicon) -> Floats:
    """A rough score, only to shorten the list before words are looked for."""
    promise: Floats = (
        0.7 * np.log(rows.sound + 1e-6)
        + 0.5 * np.log(rows.tone + 0.03)
        + 0.6 * np.log(rows.proposed + 0.002 * rows.proposed_sound + 5e-5)
        + 0.45 * lexicon.log_characters[rows.readings]
        + 0.7 * lexicon.log_shares[rows.readings]
        + 100 * rows.chosen
    )
    return promise
