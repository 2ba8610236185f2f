"""How well each symbol of a library matches each stretch of an utterance."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from tingzhun.core.units import Floats, Ints
from tingzhun.domain.library import Library, latin_key
from tingzhun.phonetics.units import FINALS, INITIALS, SOUND_COUNT, unit_likeness
from tingzhun.search.anchors import Anchor
from tingzhun.search.syllables import Syllables

_PROPOSER_SHARE = 0.35
_TEMPER = 0.6  # the phone model is far too sure of itself
_NEAR, _FAR = 0.12, 0.004  # that a unit is heard as a near one, or as any other
_FIT_SHARE = 0.4
_MOST_LATIN_WORDS = 6
_LETTERS_PER_SLIP = 5
_SLIP = -2.0


class Latin(NamedTuple):
    """Proposed Latin words that spell one of a library's symbols."""

    source: int
    target: int
    symbol: int
    match: float
    frames: tuple[int, int]
    word_count: int


def match_sounds(syllables: Syllables) -> Floats:
    """[span, sound]: a log probability for the initial plus one for the final.

    They are judged apart, so that a syllable which is half right counts for half.
    """
    spans, shape = syllables.spans, (-1, len(INITIALS), len(FINALS))
    heard, proposed = spans.sounds.reshape(shape), syllables.proposed_sounds.reshape(shape)
    parts = []
    for axis, likeness in zip((2, 1), unit_likeness(), strict=True):
        own = heard.sum(axis=axis) ** _TEMPER
        own /= own.sum(axis=1, keepdims=True) + 1e-9
        mixed = (1 - _PROPOSER_SHARE) * own + _PROPOSER_SHARE * proposed.sum(axis=axis)
        mixed /= mixed.sum(axis=1, keepdims=True) + 1e-9
        near = np.einsum("su,uv->sv", mixed, (likeness == 0.5).astype(np.float32))
        parts.append(np.log(mixed + _NEAR * near + _FAR))
    is_anchored = np.array([len(anchors) == 1 for anchors in syllables.covered], bool)
    fits = _FIT_SHARE * np.where(is_anchored, np.logaddexp(spans.fits, -6), spans.fits)
    table = parts[0][:, :, None] + parts[1][:, None, :] + fits[:, None, None]
    return np.asarray(table.reshape(-1, SOUND_COUNT), np.float32)


def match_latin(anchors: Sequence[Anchor], boundaries: Ints, library: Library) -> Iterator[Latin]:
    for first in range(len(anchors) if library.latin else 0):
        for last, anchor in enumerate(anchors[first : first + _MOST_LATIN_WORDS], first):
            if not anchor.foreign:
                break
            key = latin_key(each.text for each in anchors[first : last + 1])
            frames = anchors[first].start, anchor.end
            source, target = np.searchsorted(boundaries, frames).tolist()
            for spelling, slips in _spellings(key, library):
                symbol = library.latin[spelling]
                yield Latin(source, target, symbol, _SLIP * slips, frames, last + 1 - first)


def _spellings(key: str, library: Library) -> list[tuple[str, int]]:
    """A slip is forgiven within a word. At either end it makes another word (locker, pythons)."""
    if key in library.latin:
        return [(key, 0)]
    near = process.extract(
        key,
        library.latin.keys(),
        scorer=Levenshtein.distance,
        score_cutoff=len(key) // _LETTERS_PER_SLIP,
    )
    return [
        (word, int(slips))
        for word, slips, _ in near
        if word[0] == key[0] and word[-1] == key[-1] and _digits(word) == _digits(key)
    ]


def _digits(word: str) -> list[str]:
    return list(filter(str.isdigit, word))
