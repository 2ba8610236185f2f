"""What people commonly ask, which lets a pack with a few examples understand other wordings."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

NAME = "X"  # stands for any name in a wording, which is otherwise in lower case


@dataclass(frozen=True)
class Intent:
    name: str
    wordings: list[str]
    columns: list[str]
    answer: str = ""
    unit: str = ""
    priced: str = ""
    within: str = ""
    is_route: bool = False
    mixed: bool = False
    general: bool = False
    residual: bool = False


@cache
def common_intents() -> dict[str, Intent]:
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {
        name: Intent(name, own.pop("wordings").split(), own.pop("columns", "").split(), **own)
        for name, own in tables.items()
    }


def common_wordings(*, with_residual: bool = False) -> list[str]:
    intents = (each for each in common_intents().values() if with_residual or not each.residual)
    return [wording for intent in intents for wording in intent.wordings]
