"""How much each kind of evidence counts, in general and for one speaker's voice."""

from dataclasses import dataclass, replace
from typing import ClassVar

from tingzhun.core.units import Floats

_PHONE = "ctc ctc_floored ctc_by_rate syllable tone".split()
_PROPOSER = "proposed proposed_syllable chosen chosen_in_talk chosen_unusual".split()
_COUNTS = "added dropped dropped_sure foreign overruled".split()


@dataclass(frozen=True, eq=False)
class Voice:
    layer: Floats  # [unit, hidden + 1]: added to the phone model's last layer and its bias
    # [written, said]: what this speaker turns out to have said, for what the proposer wrote.
    initials: Floats
    finals: Floats
    tones: Floats  # [heard, said]: likewise, for what the phone model heard
    phone_trust: float = 1  # factors on the weights of those two sources
    proposer_trust: float = 1

    def with_trust(self, phone: float, proposer: float) -> "Voice":
        return replace(self, phone_trust=phone, proposer_trust=proposer)


@dataclass(frozen=True)
class Weights:
    """Scores are logarithms of probabilities, or counts."""

    # The phone model
    ctc: float = 0  # CTC log likelihood of one syllable over the span, or of none for a pause
    ctc_floored: float = 0  # the same with a high floor, so that small differences count apart
    ctc_by_rate: float = 0  # times how much faster than usual the speech is
    syllable: float = 0  # that the syllable has this initial and final
    tone: float = 0
    # The proposer
    proposed: float = 0
    proposed_syllable: float = 0  # of all its candidates that sound alike
    chosen: float = 0  # characters that are in its text
    chosen_in_talk: float = 0  # times the probability that this is talk, which the rest know badly
    # Times their rarity, if it gives only text: mistakes are mostly common characters. Set above
    # the 0.67 that fitting gives, so that a rare character which it chose for a name stays.
    chosen_unusual: float = 0.85
    added: float = 0  # characters where it has none
    dropped: float = 0  # its tokens that are left out
    dropped_sure: float = 0  # the log odds that it gave them
    # Its Latin words, and those that are left out or turned into characters, by how sure it was.
    # Set, because dev data has almost no English and would teach that it is always a mistake.
    foreign: float = -3.8
    overruled: float = -15
    # The lexicon
    word: float = 0  # word frequency
    word_count: float = 0
    rare: float = 0  # how rare a character is that neither a word nor the proposer vouches for
    character: float = 0  # character frequency
    character_count: float = 0
    reading: float = 0  # how usual this reading of the character is
    particle: float = 0  # particles and fillers, which are rare in writing
    # The masked LM
    word_context: float = 0  # with the character's whole word blanked
    context: float = 0  # with the character alone blanked
    masked_count: float = 0
    masked_character: float = 0  # character frequency again, which it already knows
    # The arc of a name or a phrase, on top of the phone model's and the proposer's scores
    # How much better than chance it sounds, which λ scales. The rest are fitted with this at 1. It
    # is set a little higher, since whoever lists a term minds its loss more than other errors.
    term_match: float = 1.12
    term_denied_far: float = 0  # syllables clearly heard as others, by how far those are from them
    # Only the surest and farthest of those. Set, as the rest of a long name would outweigh one:
    # 第一人民医院 must not become a listed 第二人民医院.
    term_contradicted: float = -5
    term_length: float = 0
    term_is_pair: float = 0  # two syllables at most
    term_is_single: float = -10  # set: a syllable alone can be told from nothing by its sound
    term_over_latin: float = 2  # set: its sound again, where the proposer has Latin words
    term_is_varied: float = 0  # said with an unusual reading
    term_miscount: float = 0  # syllables more or fewer than that has
    term_offered: float = 0  # its characters, among the baseline candidates
    term_tone: float = 0  # these three weigh the baseline scores anew
    term_proposed: float = 0
    term_acoustic: float = 0
    name: float = 0
    name_prior: float = 0  # its share of its list
    name_in_dictionary: float = -0.8  # set: takes that favour back as a list grows past 5,000
    name_in_slot: float = 0  # neighbours that its kind has in the example questions
    name_on_topic: float = 0  # how much the utterance is worded like those questions
    phrase_prior: float = 0  # of a run of words from the example questions or the grammar
    phrase_on_topic: float = 0
    # Set: syllables clearly heard as others, however near, or 这几天天气 would become 这今天天气.
    phrase_denied: float = -4
    respelled: float = 8  # set: a Latin word of the proposer's, as a list spells it
    # The baseline text in the place of a term's arc
    rival_acoustic: float = 0
    rival_masked: float = 0
    rival_masked_count: float = 0
    rival_character: float = 0
    rival_sureness: float = 0
    # A name that the masked LM was asked about, blanked whole
    asked_odds: float = 0  # of the names in its place, before asking
    asked_prior: float = 0
    name_context: float = 0  # how well its first and last characters fit
    kind_context: float = 0  # likewise, for any name of its kind
    rival_chain: float = 0  # log probability of the baseline text, character by character
    rival_fluent: float = 0  # how far that is above a fluent phrase's
    # Characters beside a name that changed the text, asked about again
    neighbour_context: float = 0
    neighbour_character: float = 0
    # Facts. Set, so that together they outweigh a tone or a spelling, but not a clear syllable
    true_claim: float = 4
    false_claim: float = -2.5
    broken_pin: float = -80  # set: against what the operator has fixed

    # The others count as language scores.
    ACOUSTIC: ClassVar[frozenset[str]] = frozenset(_PHONE + _PROPOSER + _COUNTS)

    def trusting(self, voice: Voice | None) -> "Weights":
        if voice is None:
            return self
        factors = dict.fromkeys(_PHONE, voice.phone_trust)
        factors |= dict.fromkeys(_PROPOSER, voice.proposer_trust)
        return replace(self, **{name: getattr(self, name) * x for name, x in factors.items()})
