"""A transcript as one line of JSON, written while recognition goes on."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from tingzhun.core.transcript import Column, Utterance, Word, join_text


def write_json(
    utterances: Iterable[Utterance], file: str, *, ascii_only: bool = False
) -> Iterator[str]:
    def dump(value: object) -> str:
        return json.dumps(value, ensure_ascii=ascii_only)

    texts: list[str] = []
    yield f'{{"file": {dump(file)}, "utterances": ['
    for utterance in utterances:
        yield (", " if texts else "") + dump(_utterance(utterance))
        texts.append(utterance.text)
    yield f'], "text": {dump(join_text(texts))}}}\n'


def column_to_json(column: Column) -> dict[str, Any]:
    candidates = [
        {"text": c.text, "probability": round(c.probability, 6)} for c in column.candidates
    ]
    return _times(column) | {"candidates": candidates}


def _utterance(utterance: Utterance) -> dict[str, Any]:
    return _times(utterance) | {
        "speaker": utterance.speaker,
        "text": utterance.text,
        "words": [{"text": w.text, **_times(w), "columns": w.columns} for w in utterance.words],
        "columns": [column_to_json(column) for column in utterance.columns],
    }


def _times(timed: Utterance | Word | Column) -> dict[str, Any]:
    return {"start": round(timed.start, 3), "end": round(timed.end, 3)}
