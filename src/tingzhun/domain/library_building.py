"""Compiling names into a library."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import Literal

import numpy as np

from tingzhun.core.units import Floats
from tingzhun.domain.forms import Symbol, sayings, variants
from tingzhun.domain.library import Form, Library
from tingzhun.domain.names import Name
from tingzhun.formats.json_arrays import json_array
from tingzhun.language.trie import trie_arrays
from tingzhun.phonetics.units import SOUND_COUNT

Role = Literal["names", "phrases", "wording"]

_WEIGHT_RANGE = 20  # either way from the median
LEAST_LIST = 400  # a list of three names does not mean that every third name spoken is one of them
_MOST_EDGE_CHARACTERS = 400


def build_library(
    names: Collection[Name], problems: list[str], role: Role = "names", least: int = LEAST_LIST
) -> Library:
    latin: dict[str, int] = {}
    phrases = role != "names"

    def numbered(symbols: Iterable[Symbol]) -> tuple[int, ...]:
        return tuple(
            latin.setdefault(s, SOUND_COUNT + len(latin)) if isinstance(s, str) else s.sound
            for s in symbols
        )

    forms: list[bytes] = []
    words: list[tuple[int, tuple[int, ...], int, float]] = []
    for name, prior in zip(names, _priors(names, least).tolist(), strict=True):
        try:
            ways = sayings(name)
        except ValueError as error:
            problems += [] if name.is_short else [f"{name.terms[0].origin}: {error}"]
            continue
        about = name.text, [] if phrases else list(name.entities), name.kinds, name.is_short
        unless = [word for term in name.terms for word in term.unless]
        for way in ways:
            symbols = numbered(way.symbols)
            for each in (symbols, *map(numbered, () if phrases else variants(way))):
                words.append((len(each), each, len(forms), prior))
            tones = [0 if isinstance(symbol, str) else symbol.tone for symbol in way.symbols]
            form = Form(
                *about, unless, [*way.tokens], [*way.ends], [*symbols], tones, way.characters
            )
            forms.append(json.dumps(form, ensure_ascii=False, separators=(",", ":")).encode())
    words.sort()
    trie = trie_arrays([symbols for _, symbols, _, _ in words])
    summary = {"latin": latin, "edges": _edges(names), "role": role}
    return Library(
        dict(
            zip(("symbols", "children", "words"), trie, strict=True),
            word_priors=np.array([prior for *_, prior in words], np.float32),
            word_forms=np.array([form for _, _, form, _ in words], np.int32),
            forms=np.frombuffer(b"".join(forms), np.uint8),
            form_offsets=np.cumsum([0, *map(len, forms)]),
            summary=json_array(summary),
        )
    )


def _priors(names: Collection[Name], least: int) -> Floats:
    """Lists mean anything by a weight, from a boost of 2 to a count of millions. So only the
    ratios matter, and those are tempered.
    """
    weights = np.sqrt([max(term.weight for term in name.terms) for name in names])
    usual = np.median(weights[weights > 0]) if weights.any() else 1
    weights = (weights / usual).clip(1 / _WEIGHT_RANGE, _WEIGHT_RANGE)
    return np.asarray(np.log(weights / max(weights.sum(), least)), np.float32)


def _edges(names: Iterable[Name]) -> dict[str, list[dict[str, float]]]:
    texts = defaultdict(list)
    for name in names:
        for kind in name.kinds:
            texts[kind].append(name.text)
    return {
        kind: [
            {
                character: count / len(own)
                for character, count in Counter(text[end] for text in own).most_common(
                    _MOST_EDGE_CHARACTERS
                )
            }
            for end in (0, -1)
        ]
        for kind, own in texts.items()
    }
