"""Simplified and traditional characters."""

import re
from functools import cache

from opencc import OpenCC

from tingzhun.core.options import Script

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003134f"
_HAN_RUN = re.compile(f"[{HAN}]+")


def is_han(text: str) -> bool:
    return _HAN_RUN.fullmatch(text) is not None


def to_script(text: str, script: Script) -> str:
    """Convert character for character, so that positions and times stay valid."""
    converter = _converter("t2s" if script == "simplified" else "s2tw")

    def convert(run: re.Match[str]) -> str:
        converted: str = converter.convert(run[0])
        if len(converted) == len(run[0]):
            return converted
        return "".join(converter.convert(character)[0] for character in run[0])

    return _HAN_RUN.sub(convert, text)


@cache
def _converter(configuration: str) -> OpenCC:
    return OpenCC(configuration)
