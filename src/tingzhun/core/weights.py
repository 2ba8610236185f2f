"""How much each kind of evidence counts. An arc's score is the weighted sum of these scores."""

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Weights:
    """Scores are logarithms of probabilities, or counts. A `_near` score has a higher floor than
    its twin, so the pair can trust small differences more, or less, than large ones. An `_in_doubt`
    score is its twin times how unsure the phone model is of the whole utterance.
    """

    # The phone model
    fit: float = 0  # CTC log likelihood of one syllable over the span, or of none for a pause
    fit_near: float = 0
    sound: float = 0  # that the syllable has this initial and final
    sound_near: float = 0
    sound_in_doubt: float = 0
    tone: float = 0
    tone_in_doubt: float = 0
    # The proposer
    proposed: float = 0
    proposed_near: float = 0
    proposed_sound: float = 0  # of all its candidates that sound alike
    chosen: float = 0  # characters that are in its text
    chosen_colloquial: float = 0  # its particles, fillers and repeats, which the rest know badly
    added: float = 0  # characters where it has none
    added_in_doubt: float = 0
    dropped: float = 0  # its tokens that are left out
    dropped_in_doubt: float = 0
    foreign: float = 0  # its Latin words
    # Those words left out or turned into characters, by how sure it was of them. Set and not
    # fitted, because dev data has almost no English and would teach that it is always a mistake.
    overruled: float = -15
    # The lexicon
    word: float = 0  # word frequency
    word_count: float = 0
    long_word: float = 0  # characters beyond the second
    character: float = 0  # character frequency
    character_count: float = 0
    reading: float = 0  # how usual this reading of the character is
    particle: float = 0  # particles and fillers, which are rare in writing
    # The masked LM
    word_context: float = 0  # with the character's whole word blanked
    context: float = 0  # with the character alone blanked
    context_near: float = 0
    masked_count: float = 0
    masked_character: float = 0  # character frequency again, which it already knows

    LANGUAGE: ClassVar[frozenset[str]] = frozenset(
        "word word_count long_word character character_count reading context context_near "
        "particle word_context masked_count masked_character".split()
    )
