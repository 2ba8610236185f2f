"""Word graphs as SVG, which leaves Chinese fonts to the viewer."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from html import escape

WordArc = tuple[int, int, str]  # source, target, word

_ROW, _LETTER, _MARGIN, _CURVE = 34, 15, 30, 28  # pixels


def draw_graphs(graphs: Mapping[str, Sequence[WordArc]]) -> str:
    """Draw graphs one under another, by title. Every arc leads to a node with a lower number."""
    parts: list[str] = []
    step = 2 * _CURVE + _LETTER * max((len(a[2]) for g in graphs.values() for a in g), default=1)
    width, top = 480, 0
    for title, arcs in graphs.items():
        depths: dict[int, int] = defaultdict(int)
        for source, target, _ in sorted(arcs, reverse=True):
            depths[target] = max(depths[target], depths[source] + 1)
        columns = _columns(arcs, depths)
        height = _ROW * max(map(len, columns), default=0)
        parts.append(
            f'<text x="{_MARGIN}" y="{top + _MARGIN}" font-weight="bold" text-anchor="start">'
            f"{escape(title)}</text>"
        )
        parts += _draw(arcs, columns, depths, step, middle=top + 2 * _MARGIN + height / 2)
        width, top = max(width, 2 * _MARGIN + step * len(columns)), top + 2 * _MARGIN + height
    # Attributes, since the page allows no inline styles.
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{top + _MARGIN}" '
        f'viewBox="0 0 {width} {top + _MARGIN}" font-family="sans-serif" font-size="{_LETTER}" '
        'text-anchor="middle">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )


def _columns(arcs: Sequence[WordArc], depths: Mapping[int, int]) -> list[list[WordArc]]:
    """Give an arc a row in every column that it crosses, so none runs through another's word."""
    columns: list[list[WordArc]] = [[]]
    for depth in range(max(depths.values(), default=0)):
        # Each stays level with what leads into it, so that few of them cross.
        levels = {arc[1]: row for row, arc in enumerate(columns[-1])}
        rows = {arc: row for row, arc in enumerate(columns[-1])}
        crossing = (arc for arc in arcs if depths[arc[0]] <= depth < depths[arc[1]])
        placed = sorted((rows.get(arc, levels.get(arc[0], 0)), arc) for arc in crossing)
        columns.append([arc for _, arc in placed])
    return columns[1:]


def _draw(
    arcs: Sequence[WordArc],
    columns: list[list[WordArc]],
    depths: Mapping[int, int],
    step: int,
    middle: float,
) -> Iterator[str]:
    rows = [
        {arc: middle + _ROW * (row - (len(column) - 1) / 2) for row, arc in enumerate(column)}
        for column in columns
    ]
    leaving = defaultdict(list)
    for arc in arcs:
        leaving[arc[0]].append(rows[depths[arc[0]]][arc])
    heights = {node: sum(own) / len(own) for node, own in leaving.items()}
    for arc in arcs:
        source, target, word = arc
        x, y = _MARGIN + step * depths[source], heights[source]
        path = f"M{x} {y}"
        for column in range(depths[source], depths[target]):
            path += _bend(_MARGIN + step * column, y, y := rows[column][arc])
            path += f"h{step - 2 * _CURVE}" + f"h{_CURVE}" * (column + 1 < depths[target])
        path += _bend(_MARGIN + step * depths[target] - _CURVE, y, heights.get(target, middle))
        yield f'<path d="{path}" fill="none" stroke="#789"/>'
        yield f'<text x="{x + step / 2}" y="{rows[depths[source]][arc] - 6}">{escape(word)}</text>'
    for node, depth in depths.items():
        x, y = _MARGIN + step * depth, heights.get(node, middle)
        yield f'<circle cx="{x}" cy="{y}" r="5" fill="#246"/>'


def _bend(x: float, from_y: float, to_y: float) -> str:
    return f"C{x + _CURVE / 2} {from_y} {x + _CURVE / 2} {to_y} {x + _CURVE} {to_y}"
