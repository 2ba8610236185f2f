"""Walking the lexicon's trie over the spans, to find every word that the hypotheses can spell."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from tingzhun.core.units import Floats, Ints
from tingzhun.language.lexicon import LONGEST_WORD, Lexicon, Trie
from tingzhun.phonetics.units import SOUND_COUNT
from tingzhun.search.forward_backward import first_leaving
from tingzhun.search.hypotheses import Hypotheses
from tingzhun.search.spans import Spans

_MOST_WORDS = 200_000  # bounds the work where the sound is so unclear that anything fits


def find_words(spans: Spans, hypotheses: Hypotheses, lexicon: Lexicon) -> tuple[Ints, Floats]:
    """Each word's hypotheses [word, LONGEST_WORD], padded with -1, and its log frequency."""
    count = len(hypotheses.spans)
    rows = np.full((len(spans.sources), len(lexicon.sounds)), -1, np.int32)
    rows[hypotheses.spans, hypotheses.readings] = np.arange(count)
    offered = np.zeros((len(spans.sources), SOUND_COUNT), np.bool_)
    offered[hypotheses.spans, lexicon.sounds[hypotheses.readings]] = True
    leaving = first_leaving(spans.sources, len(spans.boundaries))
    longer, words = _walk(lexicon.trie, leaving, spans.targets, offered, rows)
    single = np.full((count, LONGEST_WORD), -1, np.int32)
    single[:, 0] = np.arange(count)
    frequencies = lexicon.log_words[hypotheses.readings], lexicon.trie.word_scores[words]
    return np.concatenate([single, longer]), np.concatenate(frequencies)


@njit(cache=True, nogil=True)
def _walk(
    trie: Trie, leaving: NDArray[np.intp], targets: Ints, offered: NDArray[np.bool_], rows: Ints
) -> tuple[Ints, Ints]:
    found, words = np.empty((_MOST_WORDS, LONGEST_WORD), np.int32), np.empty(_MOST_WORDS, np.int32)
    count = 0
    path = np.zeros(LONGEST_WORD, np.int32)
    # Depth first, so `path` always holds the spans that led to the entry being looked at.
    stack = [(0, span, 0) for span in range(len(targets))]
    while stack:
        parent, span, depth = stack.pop()
        path[depth] = span
        for node in range(trie.children[parent], trie.children[parent + 1]):
            if not offered[span, trie.sounds[node]]:
                continue
            for word in range(trie.words[node], trie.words[node + 1]):
                found[count] = -1
                for place in range(depth + 1):
                    found[count, place] = rows[path[place], trie.word_readings[word, place]]
                    if found[count, place] < 0:
                        break
                else:
                    words[count] = word
                    count = min(count + 1, _MOST_WORDS - 1)
            if trie.children[node] < trie.children[node + 1]:
                for following in range(leaving[targets[span]], leaving[targets[span] + 1]):
                    stack.append((node, following, depth + 1))
    return found[:count], words[:count]
