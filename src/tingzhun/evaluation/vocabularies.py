"""Term lists of a chosen size, for experiments."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random

from tingzhun.evaluation.normalising import normalise
from tingzhun.formats.term_files import read_terms


def read_texts(paths: Iterable[Path]) -> list[str]:
    return list(dict.fromkeys(term.text for path in paths for term in read_terms(path, [])))


def distractors(texts: Iterable[str], references: Iterable[str]) -> list[str]:
    """Those that no reference holds, in a seeded random order."""
    said = "\n".join(map(normalise, references))
    pairs = {said[start : start + 2] for start in range(len(said))}
    plain = ((text, normalise(text)) for text in texts)
    absent = [t for t, key in plain if len(key) > 1 and (key[:2] not in pairs or key not in said)]
    return Random(0).sample(absent, len(absent))


def padded(terms: Sequence[str], others: Sequence[str], size: int) -> list[str]:
    return [*terms, *others[: max(size - len(terms), 0)]]
