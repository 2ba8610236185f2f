"""Help and wrong arguments in Chinese, for a console whose locale is."""

import locale
import os
import tomllib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cyclopts import (
    CycloptsError,
    MissingArgumentError,
    UnknownCommandError,
    UnknownOptionError,
    UnusedCliTokensError,
)

from tingzhun.core.messages import Language, Message, message_of

if TYPE_CHECKING:
    from cyclopts.help import HelpEntry, HelpPanel
    from rich.console import Console, ConsoleOptions

_EXAMPLE = "Example: "


def console_language() -> Language:
    """Windows has no such variables, and calls the locale Chinese."""
    names = map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, names), None) or locale.getlocale()[0] or ""
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"


def wrong_arguments(error: CycloptsError) -> Message:
    """Give cyclopts' own complaint a code, with what its Chinese text needs."""
    english, name = str(error), error.argument.name if error.argument else ""
    if isinstance(error, UnknownOptionError):
        name = error.token.keyword or error.token.value
        return Message("unknown_option", english=english, name=name)
    if isinstance(error, UnknownCommandError | UnusedCliTokensError):
        return Message("unknown_word", english=english, name=(error.unused_tokens or [""])[0])
    if isinstance(error, MissingArgumentError):
        return Message("missing_argument", english=english, name=name)
    cause = message_of(error.__cause__ or error.__context__ or error)
    return Message("bad_argument", english=english, name=name.strip("*"), cause=cause)


class ChineseHelp:
    """A help formatter for cyclopts."""

    def __call__(self, console: "Console", options: "ConsoleOptions", panel: "HelpPanel") -> None:
        if panel.entries:
            lines = (f"  {_entry(each, console)}" for each in panel.entries)
            _print(console, "\n".join([f"{_chinese(str(panel.title))}：", *lines]))

    def render_usage(self, console: "Console", _: "ConsoleOptions", usage: Any) -> None:
        _print(console, f"用法：{_plain(usage, console).removeprefix('Usage: ')}")

    def render_description(self, console: "Console", _: "ConsoleOptions", text: Any) -> None:
        for paragraph in _plain(text, console).split("\n\n"):
            _print(console, _chinese(paragraph).replace(_EXAMPLE, "示例："))


def _entry(entry: "HelpEntry", console: "Console") -> str:
    parts = [
        _chinese(_plain(entry.description, console)),
        entry.choices and f"[可选：{', '.join(entry.choices)}]",
        entry.default is not None and f"[默认：{entry.default}]",
        entry.required and "[必填]",
    ]
    said = " ".join(str(part) for part in parts if part)
    return "：".join(filter(None, [", ".join(entry.display_labels_with_metavar), said]))


def _plain(renderable: Any, console: "Console") -> str:
    pieces = console.render(renderable or "", console.options.update_width(10_000))
    lines = "".join(piece.text for piece in pieces).splitlines()
    return "\n".join(map(str.rstrip, lines)).strip()


def _print(console: "Console", text: str) -> None:
    console.print(f"{text}\n", highlight=False, markup=False, soft_wrap=True)


def _chinese(english: str) -> str:
    return _translations().get(english, english)


@cache
def _translations() -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_name("chinese_help.toml").read_text("utf-8"))
