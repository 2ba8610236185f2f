"""The type of a question: kernel ridge regression over a pack's examples and the common intents."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from tingzhun.core.units import Floats
from tingzhun.domain.asking.grouping import central_members
from tingzhun.domain.asking.intents import NAME, common_intents
from tingzhun.domain.asking.similarity import Encoder
from tingzhun.domain.questions import SLOT, Pattern, kinds_in, readable

MAX_EXAMPLES = 3000

_RIDGE = 0.15
_MIN_SCORE = 0.25
# The scores of an example's intent, from which that is no longer held against the example's type,
# and from which the type takes over its wordings.
_MIN_CLAIM, _MIN_TAKEOVER = 0.3, 0.55
_RESIDUAL_WEIGHT = 0.8  # that intent is so large that it would outvote rare wordings
_OTHER_KIND = 0.6  # of a type's score, if none of its examples is about such a name
_QUALIFIER = re.compile(f"{SLOT.pattern}的?(?={SLOT.pattern})")
_APPOSITION = re.compile(f"(?<={SLOT.pattern})[这那][家个](?:餐[馆厅]|[酒饭]?店|景[点区]|地方)")
_CORRECTING = re.compile(f"^(?:不是{SLOT.pattern}(?:我[问说]的)?是|我[问说]的是)(?={SLOT.pattern})")


class Verdict(NamedTuple):
    type: str | None
    score: float
    is_route: bool = False
    example: str | None = None
    likeness: float = 0
    is_chatter: bool = False  # it has no type, and asks nothing that a pack might answer


def wording_of(text: str) -> str:
    """Return a text's letters, with one sign for each slot that does not just qualify another."""
    bare = "".join(each for each in text.lower() if each.isalnum() or SLOT.match(each))
    for extra in (_QUALIFIER, _APPOSITION, _CORRECTING):
        bare = extra.sub("", bare)
    return SLOT.sub(NAME, bare)


def grouped(patterns: Sequence[Pattern], kinds: Sequence[str], encoder: Encoder) -> list[Pattern]:
    """Return the examples that have no type, each with the most central of its group for one."""
    if not (texts := [pattern.text for pattern in patterns if not pattern.type]):
        return []
    centres = central_members(encoder.encode_examples(list(map(wording_of, texts))))
    return [Pattern(own, readable(texts[n], kinds)) for own, n in zip(texts, centres, strict=True)]


class QuestionTypes:
    def __init__(self, patterns: Sequence[Pattern], kinds: Sequence[str], encoder: Encoder) -> None:
        typed = [pattern for pattern in patterns if pattern.type]
        self._patterns = _at_most([*typed, *grouped(patterns, kinds, encoder)])
        self._kinds, self._encoder, self._intents = kinds, encoder, [*common_intents().values()]
        self.names = [*dict.fromkeys(pattern.type for pattern in self._patterns)]
        self._types = np.array([self.names.index(pattern.type) for pattern in self._patterns])
        self._subjects = ["".join(kinds_in(each.text, kinds)[-1:]) for each in self._patterns]
        own = encoder.encode_examples([wording_of(pattern.text) for pattern in self._patterns])
        self._vectors = encoder.common.joined(own)
        kernel = _kernel(self._vectors.similarity(self._vectors))
        intents = [n for n, intent in enumerate(self._intents) for _ in intent.wordings]
        self._first = first = len(intents)
        self._coefficients = _fit(kernel, [*intents, *(len(self._intents) + self._types)])
        self._claims = self._claims_of(
            kernel[first:, :first] @ _fit(kernel[:first, :first], intents)
        )
        is_narrow = [not intent.mixed for intent in self._intents]
        self._is_taken = (self._claims.max(axis=1) > _MIN_TAKEOVER) & is_narrow
        of_routes = self._claims[[intent.is_route for intent in self._intents]].any(axis=0)
        are_routes = np.bincount(self._types, of_routes) > np.bincount(self._types) / 2
        self.routes = {*compress(self.names, are_routes)}  # the types that have a from and a to

    def judge(self, wordings: Sequence[str], kinds: Collection[str]) -> Verdict:
        """Judge a question by one or more wordings of it. Its name is of one of those kinds."""
        cosines = self._encoder.encode(wordings).similarity(self._vectors)
        scores = _kernel(cosines).mean(axis=0) @ self._coefficients
        common, own = np.split(scores, [len(self._intents)])
        common *= [_RESIDUAL_WEIGHT if each.residual else 1 for each in self._intents]
        fits = np.array([not (kinds and each) or each in kinds for each in self._subjects])
        has_kind = np.bincount(self._types, fits) > 0
        votes = self._claims * np.where(fits, 1, 0.1 * has_kind[self._types] + 0.01)
        shares = votes / (votes.sum(axis=1, keepdims=True) + 1e-9) * self._is_taken[:, None]
        own = (own + np.bincount(self._types, common @ shares)) * np.where(has_kind, 1, _OTHER_KIND)
        best, intent = int(own.argmax()), self._intents[int(common.argmax())]
        if own[best] < max(_MIN_SCORE, *common[~votes.any(axis=1)]):
            return Verdict(None, float(common.max()), intent.is_route, is_chatter=intent.general)
        likeness, name = cosines[0, self._first :], self.names[best]
        nearest = int(np.where(self._types == best, likeness + fits, -2).argmax())
        example = readable(self._patterns[nearest].text, self._kinds)
        score, is_route = float(own[best]), name in self.routes
        return Verdict(name, score, is_route, example, float(likeness[nearest].clip(0, 1)))

    def _claims_of(self, scores: Floats) -> Floats:
        """Return how surely each example has each intent, as [intent, example]."""
        is_claim = (scores == scores.max(axis=1, keepdims=True)) & (scores > _MIN_CLAIM)
        claims = (scores * is_claim).T * [[not (e.general or e.residual)] for e in self._intents]
        numbers = {intent.name: number for number, intent in enumerate(self._intents)}
        for number, intent in enumerate(self._intents):
            if intent.within and claims[number].max() <= _MIN_TAKEOVER:
                claims[number] = claims[numbers[intent.within]]
        return np.asarray(claims)


def _kernel(cosines: Floats) -> Floats:
    return np.asarray(np.expm1(cosines) / np.expm1(1), np.float32)


def _fit(kernel: Floats, labels: Sequence[int]) -> Floats:
    targets = np.eye(max(labels) + 1, dtype=np.float32)[labels]
    return np.asarray(np.linalg.solve(kernel + _RIDGE * np.eye(len(kernel), dtype="f4"), targets))


def _at_most(patterns: Sequence[Pattern]) -> list[Pattern]:
    """Keep the first of each type, if there are too many."""
    seen: dict[str, int] = defaultdict(int)
    ranks = []
    for pattern in patterns:
        seen[pattern.type] += 1
        ranks.append(seen[pattern.type])
    return [patterns[n] for n in sorted(np.argsort(ranks, kind="stable")[:MAX_EXAMPLES])]
