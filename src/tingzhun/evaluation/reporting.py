"""An experiment's table as Markdown, and as a plot."""

import io
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tingzhun.core.errors import TingzhunError
from tingzhun.core.messages import Message
from tingzhun.formats.files import write_whole

Table = list[dict[str, float | str]]


def markdown(rows: Table) -> str:
    """Return a Markdown table.

    The first column names each row. Numbers in the others are shares.
    """
    cells = [
        [f"{value:.2%}" if n and not isinstance(value, str) else str(value) for n, value in own]
        for own in (enumerate(row.values()) for row in rows)
    ]
    lines = [list(rows[0]), ["---"] * len(rows[0]), *cells]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def check_plot(path: Path) -> None:
    """Refuse a plot that could not be drawn, so that no experiment is run in vain."""
    if find_spec("matplotlib") is None:
        raise TingzhunError(Message("needs_matplotlib"))
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise TingzhunError(Message("bad_plot_suffix", place=path))


def plot(rows: Table, series: Sequence[str], path: Path) -> None:
    label = next(iter(rows[0]))
    plot_curves({name: {r[label]: float(r[name]) for r in rows} for name in series}, label, path)


def plot_curves(curves: Mapping[str, Mapping[Any, float]], label: str, path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.subplots()
    for name, points in curves.items():
        steps = list(points)
        axes.plot(
            steps, list(points.values()), "o" if isinstance(steps[0], str) else "o-", label=name
        )
        if not isinstance(steps[0], str) and steps[-1] > 100 * steps[0] > 0:
            axes.set_xscale("log")
    axes.set_xlabel(label)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    axes.legend()
    file = io.BytesIO()
    figure.savefig(file, format=path.suffix.lower()[1:], dpi=110)
    write_whole(path, file.getvalue())
