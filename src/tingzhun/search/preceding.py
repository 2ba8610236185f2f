"""What the masked LM reads before an utterance: a passage like it, and the text so far."""

from collections.abc import Iterable, Sequence

from tingzhun.core.transcript import Column
from tingzhun.domain.guidance import Guidance
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.masked_lm import MASK
from tingzhun.language.sound_matching import blurred_syllables
from tingzhun.search.terms.spotting import Spot

MAX_PRECEDING = 24  # tokens; half as many gain little on talk
_MIN_LIKENESS = 3.0  # of a passage; one pair of syllables that few others have is enough

Preceding = tuple[str, ...]


def continued(preceding: Preceding, columns: Iterable[Column]) -> Preceding:
    """Add an utterance. Its own marks are left out, since the next utterance may change them."""
    tokens = [column.best for column in columns if column.best]
    return (*preceding, *tokens, "。")[-MAX_PRECEDING:] if tokens else preceding


def related(tokens: Sequence[str], guidance: Guidance) -> Preceding:
    """Return the topic's or the speaker's passage that sounds most like a rough text, if any."""
    found = (each.passages.nearest(tokens) for each in guidance.wording)
    likeness, passage = max(found, default=(0, ""))
    return (*passage, "。") if likeness > _MIN_LIKENESS and guidance.term_weight else ()


def without_rivals(preceding: Preceding, spots: Iterable[Spot], lexicon: Lexicon) -> Preceding:
    """Mask what sounds like a spotted name but is spelled otherwise, or that error would spread."""
    blurred, tokens = blurred_syllables(), list(preceding)
    sounds = [{*blurred[lexicon.syllables[lexicon.readings_of(each)]].tolist()} for each in tokens]
    names = {(*spot.form.tokens,): spot.symbols for spot in spots if spot.form.entities and tokens}
    for symbols in names.values():
        said = [int(blurred[each]) if each < len(blurred) else -1 for each in symbols]
        for start in range(len(tokens) - len(said) + 1):
            stop = start + len(said)
            slips = sum(
                own not in heard for own, heard in zip(said, sounds[start:stop], strict=True)
            )
            if slips <= (len(said) > 2) and preceding[start:stop] not in names:
                tokens[start:stop] = [*MASK] * len(said)
    return tuple(tokens)
