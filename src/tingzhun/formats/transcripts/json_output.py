"""A transcript as one line of JSON, written while recognition goes on."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from typing import Any

from tingzhun.core.replies import Reply
from tingzhun.core.transcript import (
    Candidate,
    Column,
    Conflict,
    Mention,
    Understanding,
    Utterance,
    Word,
    join_text,
)


def write_json(
    utterances: Iterable[Utterance],
    file: str,
    more: Mapping[str, object],
    *,
    ascii_only: bool = False,
) -> Iterator[str]:
    def dump(value: object) -> str:
        return json.dumps(value, ensure_ascii=ascii_only)

    texts: list[str] = []
    yield f'{{"file": {dump(file)}, "utterances": ['
    for utterance in utterances:
        yield (", " if texts else "") + dump(utterance_to_json(utterance))
        texts.append(utterance.text)
    yield f"], {dump({'text': join_text(texts), **more})[1:]}\n"


def column_to_json(column: Column) -> dict[str, Any]:
    return times_to_json(column) | {"candidates": _candidates(column.candidates)}


def utterance_to_json(utterance: Utterance) -> dict[str, Any]:
    return times_to_json(utterance) | {
        "speaker": utterance.speaker,
        "text": utterance.text,
        "words": [
            {"text": w.text, **times_to_json(w), "columns": w.columns} for w in utterance.words
        ],
        "columns": [column_to_json(column) for column in utterance.columns],
        **_understanding(utterance.understanding),
        **({"translation": utterance.translation} if utterance.translation else {}),
    }


def reply_to_json(reply: Reply, *names: str) -> dict[str, Any]:
    """Return those of its fields, or else all."""
    whole = asdict(reply)
    for question in whole["questions"]:
        question["facts"] = [fact._asdict() for fact in question["facts"]]
        question["likeness"] = round(question["likeness"], 3)
    return {name: whole[name] for name in names or whole}


def _understanding(found: Understanding) -> dict[str, Any]:
    question, grammar = found.question, found.grammar
    return {
        **(reply_to_json(found.reply, "questions", "context") if found.reply else {}),
        "terms": list(map(mention_to_json, found.terms)),
        "conflicts": [
            {"term": each.term, "place": each.place, "homes": each.homes, **times_to_json(each)}
            for each in found.conflicts
        ],
        "question": question
        and {
            "type": question.type,
            "example": question.example,
            "likeness": round(question.likeness, 3),
            "slots": list(map(mention_to_json, question.slots)),
        },
        "grammar": grammar
        and {
            "matched": grammar.rule is not None,
            "rule": grammar.rule,
            "slots": list(map(mention_to_json, grammar.slots)),
            "tags": grammar.tags,
        },
    }


def mention_to_json(term: Mention) -> dict[str, Any]:
    return {
        "text": term.text,
        "entities": term.entities,
        "kind": term.kind,
        **times_to_json(term),
        "columns": term.columns,
        "confidence": round(term.confidence, 6),
        "alternatives": _candidates(term.alternatives),
    }


def _candidates(candidates: Iterable[Candidate]) -> list[dict[str, Any]]:
    return [{"text": c.text, "probability": round(c.probability, 6)} for c in candidates]


def times_to_json(timed: Utterance | Word | Column | Mention | Conflict) -> dict[str, Any]:
    return {"start": round(timed.start, 3), "end": round(timed.end, 3)}
