"""Messages for users. Each has a code, parameters, and a text in English and in Chinese."""

import re
import tomllib
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import cache
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal, Self

Language = Literal["en", "zh"]

# That of the request or the command which is being served.
language: ContextVar[Language] = ContextVar("language", default="en")

# Places are plain text, since a list of a million terms has one for each.
_PLACES = {
    r"(?:, |^)line (\d+)$": r" 第 \1 行",
    r", entry (\d+)$": r" 第 \1 条",
    ", sheet ": " 工作表 ",
}


class Message(str):
    """Reads as its English text, so that it can go wherever a string does.

    The parameter `place`, a file or a line of one, stands before the text.
    """

    code: str
    parameters: Mapping[str, Any]

    def __new__(cls, code: str, /, **parameters: object) -> Self:
        plain = {name: _plain(value) for name, value in parameters.items()}
        message = super().__new__(cls, _formatted(code, "en", plain))
        message.code, message.parameters = code, plain
        return message

    def __getnewargs_ex__(self) -> tuple[tuple[str], Mapping[str, Any]]:
        return (self.code,), self.parameters


@cache
def catalogue() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def message_of(error: BaseException) -> str:
    """Return an error's message, with its code if it has one."""
    return next((each for each in error.args if isinstance(each, Message)), str(error))


def code_of(text: str | None) -> str | None:
    return text.code if isinstance(text, Message) else None


def translated(text: str, into: Language | None = None) -> str:
    """Return a message in that language, or the present one. Any other text stays as it is."""
    if (into or language.get()) == "en" or not isinstance(text, Message):
        return str(text)
    parameters = {name: _in_chinese(name, value) for name, value in text.parameters.items()}
    return _formatted(text.code, "zh", parameters)


def reworded(text: str, change: Callable[[str], str]) -> str:
    """Change the text of a message's parameters, as when a stored file is to have its own name."""
    if not isinstance(text, Message):
        return change(text)
    own = text.parameters.items()
    return Message(
        text.code, **{n: reworded(v, change) if isinstance(v, str) else v for n, v in own}
    )


def renamed(fault: BaseException | str, old: object, new: object) -> str:
    """Return a message, or an error's, with one file's name in place of another's."""
    message = fault if isinstance(fault, str) else message_of(fault)
    return reworded(message, lambda text: text.replace(str(old), str(new)))


def without_place(text: str) -> str:
    if not isinstance(text, Message):
        return text
    return Message(text.code, **{n: v for n, v in text.parameters.items() if n != "place"})


def dump_message(text: Any) -> Any:
    """Return it as JSON's types. Anything but a message is left as it is."""
    if not isinstance(text, Message):
        return text
    return {
        "code": text.code,
        "parameters": {n: dump_message(v) for n, v in text.parameters.items()},
    }


def load_message(stored: Any) -> Any:
    if not isinstance(stored, dict):
        return stored
    return Message(stored["code"], **{n: load_message(v) for n, v in stored["parameters"].items()})


def _formatted(code: str, own: Language, parameters: Mapping[str, object]) -> str:
    text: str = catalogue()["messages"][code][own].format_map(parameters)
    place = parameters.get("place")
    return text if not place else f"{place}{': ' if own == 'en' else '：'}{text}"


def _plain(value: object) -> object:
    if isinstance(value, BaseException):
        return message_of(value)
    if isinstance(value, Real):  # NumPy's too, which JSON would refuse
        return int(value) if isinstance(value, Integral) else float(value)
    return value if isinstance(value, str) else str(value)


def _in_chinese(name: str, value: object) -> object:
    if isinstance(value, Message):
        return translated(value, "zh")
    if name == "place":
        for pattern, chinese in _PLACES.items():
            value = re.sub(pattern, chinese, str(value)).strip()
    return catalogue()["causes"].get(value, value) if name == "cause" else value
