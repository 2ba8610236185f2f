"""How much each kind of evidence counts. An arc's score is the weighted sum of these scores."""

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Weights:
    """Scores are logarithms of probabilities, or counts. A `_near` score has a higher floor than
    its twin, so the pair can trust small differences more, or less, than large ones.
    """

    # The phone model
    fit: float = 0  # CTC log likelihood of one syllable over the span, or of none for a pause
    fit_near: float = 0
    sound: float = 0  # that the syllable has this initial and final
    sound_near: float = 0
    sound_in_doubt: float = 0  # the same, times how unsure the phone model is of the utterance
    tone: float = 0
    # The proposer
    proposed: float = 0
    proposed_near: float = 0
    proposed_sound: float = 0  # of all its candidates that sound alike
    chosen: float = 0  # characters that are in its text
    added: float = 0  # characters where it has none
    dropped: float = 0  # its tokens that are left out
    foreign: float = 0  # its Latin words
    # The lexicon
    word: float = 0  # word frequency
    word_count: float = 0
    long_word: float = 0  # characters beyond the second
    character: float = 0  # character frequency
    character_count: float = 0
    reading: float = 0  # how usual this reading of the character is
    # The masked LM
    context: float = 0
    context_near: float = 0
    context_in_doubt: float = 0  # the same, times how badly it predicts the utterance
    early_context: float = 0
    masked_count: float = 0
    masked_character: float = 0  # character frequency again, which it already knows

    LANGUAGE: ClassVar[frozenset[str]] = frozenset(
        "word word_count long_word character character_count reading context context_near "
        "context_in_doubt early_context masked_count masked_character".split()
    )
