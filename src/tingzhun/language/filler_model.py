"""Telling a 就是, 那个 or 这个 that only fills time from one that means something."""

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

WEIGHTS = Path(__file__).with_name("filler_weights.json")
CANDIDATE = re.compile("(?<![成造迁将])就是(?:说(?![话明服法的了过]))?|[那这]个(?![子头别])")

_MIN_ODDS = 2.8  # log odds; a filler that stays does less harm than a word that goes
_STALLS = re.compile("[嗯呃]|就是|那个|这个")
_COMPLEMENT = re.compile(r"\w{1,3}(?:[。？！]|$)")  # 就是他。
_NEAR = 20  # characters


def fillers(text: str) -> Iterator[range]:
    """Yield the stretches of those words that are fillers."""
    weights = _weights()
    for found in CANDIDATE.finditer(text):
        is_plain_statement = _COMPLEMENT.match(text, found.end()) and found[0] == "就是"
        if (
            not is_plain_statement
            and sum(weights.get(each, 0) for each in features(found)) > _MIN_ODDS
        ):
            yield range(*found.span())


def features(found: re.Match[str]) -> list[str]:
    """Name what is true of a candidate's surroundings. A logistic regression weighs them."""
    start, stop = found.span()
    before = "^^^^" + found.string[max(start - _NEAR, 0) : start]
    after = found.string[stop : stop + _NEAR] + "$$$$"
    rest = next(n for n, each in enumerate(after) if not each.isalnum())
    nearest = [f"{before[-1]}_", f"_{after[0]}", f"{before[-2:]}_", f"_{after[:2]}"]
    shared = [
        f"{before[-1]}_{after[0]}",
        f"{before[-2]}._",
        f"_.{after[1]}",
        f"{before[-3:]}_",
        f"restart {before[-1] in after[:3] or after[0] in before[-3:]}",
        f"rest {min(rest, 6)}",
        f"stalls {min(len(_STALLS.findall(f'{before} {after}')), 3)}",
    ]
    family = "就" if found[0][0] == "就" else "个"
    return [
        found[0],
        *(found[0] + each for each in nearest),
        *(family + e for e in nearest + shared),
    ]


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS.read_bytes())
    return weights
