"""Results as Markdown, ready for docs/figures.md."""

from collections.abc import Sequence


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def judged(figure: str, met: bool) -> str:
    return figure if met else f"{figure} (missed)"
