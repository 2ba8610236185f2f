"""A proposer with a chosen error rate, made by spoiling the right text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

import numpy as np

from tingzhun.core.evidence import Evidence, Proposed
from tingzhun.language.lexicon import Lexicon
from tingzhun.learning.lessons import Lesson

_KINDS = {"homophone": 0.7, "dropped": 0.15, "extra": 0.15}
_EXTRAS = "的了是一在这个就有啊"


def simulate(
    lesson: Lesson, rate: float, lexicon: Lexicon, random: Random, misspelt: str = ""
) -> Evidence:
    """One character of `misspelt` gets a homophone, whatever the rate."""
    right = [anchor.text for anchor in lesson.anchors]
    for start in range(len(right)) if misspelt else ():
        place = start + random.randrange(len(misspelt))
        if right[start : start + len(misspelt)] == [*misspelt] and lexicon.readings_of(
            right[place]
        ):
            right[place] = _homophone(right[place], lexicon, random)
    tokens = _spoiled(right, rate, lexicon, random)
    return replace(lesson.evidence, proposal=tuple(map(Proposed, tokens)), is_plain=True)


def _spoiled(tokens: Sequence[str], rate: float, lexicon: Lexicon, random: Random) -> Iterator[str]:
    for token in tokens:
        is_spoiled = random.random() < rate and lexicon.readings_of(token)
        match random.choices([*_KINDS], [*_KINDS.values()])[0] if is_spoiled else None:
            case None:
                yield token
            case "homophone":
                yield _homophone(token, lexicon, random)
            case "extra":
                yield from (token, random.choice([token, random.choice(_EXTRAS)]))


def _homophone(token: str, lexicon: Lexicon, random: Random) -> str:
    """In any tone, and a common one more often than a rare one."""
    sound = lexicon.sounds[lexicon.readings_of(token)[0]]
    readings = np.arange(*lexicon.first_readings[sound : sound + 2])
    others = readings[lexicon.characters[readings] != token]
    odds = np.exp(lexicon.log_characters[others] + lexicon.log_shares[others]).tolist()
    return str(random.choices(lexicon.characters[others].tolist(), odds)[0]) if odds else token
