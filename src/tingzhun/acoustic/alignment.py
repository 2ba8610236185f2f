"""Viterbi alignment of text to the phone model's frames."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tingzhun.acoustic.phone_model import Posteriors
from tingzhun.core.units import Floats, Ints
from tingzhun.language.syllables import FINALS, INITIALS, Syllable
from tingzhun.runtime.compiled import compiled

# The ways to say one token: each a list of base syllables, or None for a foreign word.
Pronunciations = Sequence[Sequence[int] | None]

_NO_FRAME = -1
_BLANK, _ANY_INITIAL, _ANY_FINAL, _WILDCARD, _FIRST_INITIAL = range(5)
_FIRST_FINAL = _FIRST_INITIAL + len(INITIALS)

_MISHEARD = 0.03  # a unit may be heard as another of its kind
_UNHEARD = 0.002  # or not at all
_WILDCARD_SHARE = 0.7
_EXTRA_SYLLABLE = -3.0
_ONE_FRAME = -8.0  # in a burst of speed, for a syllable of the text that leaves only its final
_SKIPPED_TOKEN = -14.0  # a little worse than both its units going unheard

_SYLLABLE_BONUS = 2.0


@dataclass(frozen=True, slots=True)
class Placed:
    """Where a syllable, or a whole wildcard word, lies."""

    token: int  # its place in the text; -1 for a syllable that the text lacks
    pronunciation: int
    syllable: int  # its place in that pronunciation
    start: int  # first frame
    nucleus: int  # first frame of the final
    end: int  # one past the last frame that is not blank


def align(
    phones: Posteriors, tokens: Sequence[Pronunciations], extra: float = _EXTRA_SYLLABLE
) -> list[Placed]:
    """Place the tokens in order, leaving out any for which there is no room.

    Between them come syllables that the text lacks, each for a log probability of `extra`. So an
    empty text gives the syllables that the phone model hears by itself.
    """
    graph = _StateGraph(extra)
    for index, pronunciations in enumerate(tokens):
        graph.add_token(index, pronunciations)
    edges = np.array(sorted(graph.edges), np.float64)
    states, entered = _viterbi(
        _emissions(phones), np.array(graph.emits, np.int32),
        edges[:, 0].astype(np.int32), edges[:, 1].astype(np.int32), edges[:, 2].copy(), graph.last,
    )  # fmt: skip
    return graph.placements(states.tolist(), entered.tolist())


class _StateGraph:
    """A graph of CTC states, in which the junctions between tokens take no frame."""

    def __init__(self, extra: float) -> None:
        self.emits: list[int] = []
        self.edges: list[tuple[int, int, float]] = []  # target, source, log probability
        self._opens: dict[int, tuple[int, int, int]] = {}
        self._extra = extra
        self.last = self._gap(self._state(_NO_FRAME))

    def add_token(self, token: int, pronunciations: Pronunciations) -> None:
        ends = []
        for choice, syllables in enumerate(pronunciations):
            before = [self.last]
            if syllables is None:
                for count in range(3):  # a word takes at least three frames
                    before = [self._state(_WILDCARD, before)]
                    if count == 0:
                        self._opens[before[0]] = token, choice, 0
            for place, syllable in enumerate(syllables or ()):
                initial, final = divmod(syllable, len(FINALS))
                units = _FIRST_INITIAL + initial, _FIRST_FINAL + final
                last = self._syllable(before, units, (token, choice, place))
                cost = 0 if FINALS[final] == "er" else _ONE_FRAME  # 儿 is mostly a mere suffix
                brief = self._state(units[1], before, cost, lasts=False)
                self._opens[brief] = token, choice, place
                before = [last, brief, self._state(_BLANK, [last, brief])]
            ends += before
        junction = self._state(_NO_FRAME, ends)
        self.edges.append((junction, self.last, _SKIPPED_TOKEN))
        self.last = self._gap(junction)

    def placements(self, states: list[int], entered: list[bool]) -> list[Placed]:
        starts = [
            frame for frame, state in enumerate(states) if entered[frame] and state in self._opens
        ]
        placed = []
        for start, stop in zip(starts, [*starts[1:], len(states)], strict=False):
            sounding = [f for f in range(start, stop) if self.emits[states[f]] != _BLANK]
            if self.emits[states[start]] == _WILDCARD:
                nucleus = sounding[len(sounding) // 2]
            else:
                nucleus = next((f for f in sounding if states[f] != states[start]), start)
            placed.append(Placed(*self._opens[states[start]], start, nucleus, sounding[-1] + 1))
        return placed

    def _gap(self, junction: int) -> int:
        pause = self._state(_BLANK, [junction])
        stray = self._syllable([junction], (_ANY_INITIAL, _ANY_FINAL), (-1, 0, 0), self._extra)
        self.edges += [(junction, pause, 0.0), (junction, stray, 0.0)]
        return junction

    def _syllable(
        self,
        before: list[int],
        units: tuple[int, int],
        label: tuple[int, int, int],
        cost: float = 0,
    ) -> int:
        initial = self._state(units[0], before, cost)
        self._opens[initial] = label
        return self._state(units[1], [initial, self._state(_BLANK, [initial])])

    def _state(
        self, emits: int, before: Sequence[int] = (), cost: float = 0, *, lasts: bool = True
    ) -> int:
        state = len(self.emits)
        self.emits.append(emits)
        self.edges += [(state, source, cost) for source in before]
        if lasts and emits != _NO_FRAME:
            self.edges.append((state, state, 0.0))
        return state


def _emissions(phones: Posteriors) -> Floats:
    """Return log emission probabilities as [frame, kind of state]."""
    any_initial, any_final = phones.initials.sum(axis=1), phones.finals.sum(axis=1)
    kinds = [
        phones.blank, any_initial, any_final, np.full(len(phones), _WILDCARD_SHARE),
        phones.initials + _MISHEARD * any_initial[:, None],
        phones.finals + _MISHEARD * any_final[:, None],
    ]  # fmt: skip
    unheard = np.full(_FIRST_FINAL + len(FINALS), _UNHEARD)
    unheard[[_ANY_INITIAL, _ANY_FINAL]] = 1e-9  # nothing vouches for a stray syllable
    return np.asarray(np.log(np.column_stack(kinds) + unheard), np.float32)


@compiled
def _viterbi(
    emissions: Floats,
    emits: Ints,
    targets: Ints,
    sources: Ints,
    costs: NDArray[np.float64],
    last: int,
) -> tuple[Ints, NDArray[np.bool_]]:
    """Return each frame's state on the best path, and whether the path entered it there."""
    frames = len(emissions)
    came_from = np.zeros((frames + 1, len(emits)), np.int32)
    scores = np.full(len(emits), -np.inf)
    for time in range(frames + 1):
        earlier, scores = scores, np.full(len(emits), -np.inf)
        if time == 0:
            scores[0] = 0
        for junctions in (False, True):  # junctions follow the states of the same frame
            for edge in range(len(targets)):
                target, source = targets[edge], sources[edge]
                if (emits[target] == _NO_FRAME) != junctions:
                    continue
                if junctions:
                    score = scores[source] + costs[edge]
                else:
                    score = (
                        earlier[source] + costs[edge] + emissions[max(time - 1, 0), emits[target]]
                    )
                if score > scores[target]:
                    scores[target], came_from[time, target] = score, source
    states, entered = np.zeros(frames, np.int32), np.zeros(frames, np.bool_)
    state, time = last, frames
    while time > 0:
        source = came_from[time, state]
        if emits[state] != _NO_FRAME:
            time -= 1
            states[time], entered[time] = state, source != state
        state = source
    return states, entered


def decode_syllables(phones: Posteriors, real_syllables: Ints) -> list[Syllable]:
    """Decode by the phone model alone, which knows no words to be misled by."""
    initials, finals = np.divmod(real_syllables, len(FINALS))
    syllables = []
    for placed in align(phones, [], _SYLLABLE_BONUS):
        opening, rest = slice(placed.start, placed.nucleus), slice(placed.nucleus, placed.end)
        likelihoods = (
            phones.initials[opening].max(axis=0)[initials] * phones.finals[rest].max(axis=0)[finals]
        )
        best, tone = likelihoods.argmax(), phones.tones[rest].sum(axis=0).argmax() + 1
        syllables.append(Syllable(int(initials[best]), int(finals[best]), int(tone)))
    return syllables
