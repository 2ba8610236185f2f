"""Transcripts and columns as text for people to read."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from tingzhun.core.transcript import Column, Utterance

_NOTHING = "-"
_LEAST_SHOWN = 0.001


def write_text(utterances: Iterable[Utterance]) -> Iterator[str]:
    for utterance in utterances:
        yield (
            f"{utterance.speaker}: {utterance.text}\n"
            if utterance.speaker
            else f"{utterance.text}\n"
        )


def draw_columns(columns: Sequence[Column], width: int, *, numbered: bool = False) -> str:
    """Candidates one under another with their percentages, in blocks that fit a terminal."""
    blocks: list[list[list[str]]] = []
    room = 0
    for number, column in enumerate(columns):
        cells = [f"[{number}]"] * numbered + [
            f"{candidate.text or _NOTHING} {candidate.probability * 100:.0f}"
            for candidate in column.candidates
            if candidate.probability >= _LEAST_SHOWN
        ]
        needed = max(map(_width, cells), default=0) + 2
        if needed > room:
            blocks.append([])
            room = width
        room -= needed
        blocks[-1].append([*(cell + " " * (needed - _width(cell)) for cell in cells), " " * needed])
    return "".join(
        "".join(cell or column[-1] for cell, column in zip(row, block, strict=True)).rstrip() + "\n"
        for block in blocks
        for row in zip_longest(*block)
    )


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
