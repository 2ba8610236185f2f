"""Any recogniser that gives only a text."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from tingzhun.acoustic.proposer import Sound
from tingzhun.core.errors import ProposerError
from tingzhun.core.evidence import Proposed
from tingzhun.core.units import SAMPLE_RATE, Samples
from tingzhun.language.script import to_script
from tingzhun.language.tokens import split_marked

_MOST_TOKENS_A_SECOND = 15
_TAGS = re.compile(r"^language \w+<asr_text>|<\|[^|<>]*\|>")  # Qwen3-ASR's and SenseVoice's
# Some recognisers put a space between any two words, and that marks no pause.
_SPACE_IN_CHINESE = re.compile(r"(?<=[^\x00-\x7f]) +(?=[^\x00-\x7f])")


class PlainProposer:
    is_plain = True

    def __init__(self, name: str, transcribe: Callable[[Samples], str], at_once: int = 1) -> None:
        self.name, self._transcribe, self._at_once = name, transcribe, at_once

    def propose(self, sounds: Sequence[Sound]) -> list[tuple[Proposed, ...]]:
        if self._at_once == 1:
            return list(map(self._proposal, sounds))
        with ThreadPoolExecutor(self._at_once) as pool:
            return list(pool.map(self._proposal, sounds))

    def _proposal(self, sound: Sound) -> tuple[Proposed, ...]:
        text = self._transcribe(sound.samples)
        if not isinstance(text, str):
            raise ProposerError(f"a proposer must give text, not {type(text).__name__}")
        most = round(10 + _MOST_TOKENS_A_SECOND * len(sound.samples) / SAMPLE_RATE)
        return plain_proposal(_TAGS.sub("", text))[:most]  # one that loops is cut short


def plain_proposal(text: str) -> tuple[Proposed, ...]:
    tokens = split_marked(to_script(_SPACE_IN_CHINESE.sub("", text), "simplified"))
    return tuple(Proposed(token, mark=mark) for token, mark in tokens)
