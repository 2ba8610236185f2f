"""Results as Markdown, ready for docs/figures.md."""

from collections.abc import Sequence

import numpy as np


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def interval(parts: Sequence[float], wholes: Sequence[float]) -> np.ndarray:
    """95% for the ratio of their sums, by a paired bootstrap."""
    draws = np.random.default_rng(0).integers(len(parts), size=(5000, len(parts)))
    ratios = np.array(parts)[draws].sum(axis=1) / np.array(wholes)[draws].sum(axis=1).clip(min=1e-9)
    return np.percentile(ratios, [2.5, 97.5])


def judged(figure: str, met: bool) -> str:
    return figure if met else f"{figure} (missed)"
