"""HTK's Standard Lattice Format: reading any recogniser's lattices, and writing our own."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tingzhun.core.errors import FormatError
from tingzhun.core.lattice import Lattice
from tingzhun.core.messages import Message
from tingzhun.core.units import Seconds
from tingzhun.formats.files import decode_text, read_text

_NOT_A_WORD = re.compile(r"|!.*|<.*>|\[.*\]|sil|sp|silence|sent-(start|end)", re.IGNORECASE)
_TOKEN = re.compile(r"[\u2e80-\U0003ffff]|[^\u2e80-\U0003ffff]+")
_DIVISION = re.compile(r"([^:,]+),(\d+\.?\d*)[^:]*:")
_TICK: Seconds = 1e-4  # the least that a word lasts, so that it has a place in time

_FIELD = re.compile(r"""\s*(\w+)=("(?:\\.|[^"\\])*"(?!\S)|(?:\\.|[^\s\\])*)""")
_SHORT_NAMES = {
    "NODES": "N", "LINKS": "L", "time": "t", "WORD": "W", "START": "S", "END": "E",
    "acoustic": "a", "language": "l", "div": "d", "SUBLAT": "S",
}  # fmt: skip


@dataclass
class Record:
    place: str  # the file and line, for messages
    fields: dict[str, str] = field(default_factory=dict)

    def number(self, name: str, default: float | None = None) -> float:
        if name not in self.fields and default is not None:
            return default
        try:
            if math.isfinite(value := float(self.fields[name])):
                return value
        except (KeyError, ValueError):
            pass
        raise FormatError(Message("slf_needs_number", place=self.place, name=name))


@dataclass
class SlfFile:
    header: Record
    nodes: dict[float, Record]
    arcs: list[Record]


class _Link(NamedTuple):
    source: float
    target: float
    tokens: list[str]
    record: Record


def read_slf(path: Path) -> Lattice:
    """Read a lattice.

    Words may be on arcs or on nodes. With no times, each character counts as one second.
    """
    slf = read_records(path)
    arcs = _on_whole_paths([_arc(record, slf) for record in slf.arcs], slf)
    order = _order(arcs, slf)
    number = {node: index for index, node in enumerate(order)}
    arcs.sort(key=lambda arc: number[arc.source])
    timed = all("t" in slf.nodes[node].fields for node in order)
    times = {
        node: slf.nodes[node].number("t") * slf.header.number("tscale", 1) if timed else 0
        for node in order
    }
    for arc in arcs:
        minimum = len(arc.tokens) * (_TICK if timed else 1)
        times[arc.target] = max(times[arc.target], times[arc.source] + minimum)

    arc_tokens = np.full((len(arcs), max(1, *(len(arc.tokens) for arc in arcs))), -1, np.int32)
    texts: list[str] = []
    spans: list[tuple[Seconds, Seconds]] = []
    for index, arc in enumerate(arcs):
        arc_tokens[index, : len(arc.tokens)] = range(len(texts), len(texts) + len(arc.tokens))
        texts += arc.tokens
        spans += _token_spans(arc, times[arc.source], times[arc.target])
    acoustic, language = np.array([_scores(arc, slf.header) for arc in arcs]).T
    return Lattice(
        np.array([times[node] for node in order], float),
        np.array([number[arc.source] for arc in arcs], np.int32),
        np.array([number[arc.target] for arc in arcs], np.int32),
        acoustic,
        language,
        arc_tokens,
        np.array(texts, str),
        np.array(spans, float).reshape(-1, 2),
    )


def _arc(record: Record, slf: SlfFile) -> _Link:
    source, target = record.number("S"), record.number("E")
    if source not in slf.nodes or target not in slf.nodes:
        raise FormatError(Message("slf_unknown_node", place=record.place))
    word = record.fields.get("W") or slf.nodes[target].fields.get("W", "")
    return _Link(
        source, target, [] if _NOT_A_WORD.fullmatch(word) else _TOKEN.findall(word), record
    )


def _order(arcs: list[_Link], slf: SlfFile) -> list[float]:
    sorter: TopologicalSorter[float] = TopologicalSorter()
    for arc in arcs:
        sorter.add(arc.target, arc.source)
    try:
        return list(sorter.static_order())
    except CycleError as error:
        raise FormatError(Message("slf_has_loop", place=slf.header.place)) from error


def _on_whole_paths(arcs: list[_Link], slf: SlfFile) -> list[_Link]:
    order = _order(arcs, slf)
    sources, targets = {arc.source for arc in arcs}, {arc.target for arc in arcs}
    ends = []
    for name, loose in (("start", sources - targets), ("end", targets - sources)):
        if name not in slf.header.fields and len(loose) > 1:
            raise FormatError(
                Message("slf_loose_ends", place=slf.header.place, count=len(loose), name=name)
            )
        ends.append(slf.header.number(name, loose.pop()))
    leaving = defaultdict(list)
    for arc in arcs:
        leaving[arc.source].append(arc.target)
    reached, finishing = {ends[0]}, {ends[1]}
    for node, late_node in zip(order, reversed(order), strict=True):
        reached.update(leaving[node] if node in reached else ())
        if not finishing.isdisjoint(leaving[late_node]):
            finishing.add(late_node)
    whole = [arc for arc in arcs if arc.source in reached and arc.target in finishing]
    if not whole:
        raise FormatError(Message("slf_no_path", place=slf.header.place))
    return whole


def _token_spans(arc: _Link, start: Seconds, end: Seconds) -> list[tuple[Seconds, Seconds]]:
    """Time the tokens by `d=` where that names them, and otherwise in equal parts."""
    parts = [
        (label, float(length))
        for label, length in _DIVISION.findall(arc.record.fields.get("d", ""))
    ]
    spelled = [label for label, length in parts if label != "sil" and length > 0]
    if spelled != arc.tokens or not spelled:
        parts = [(token, 1.0) for token in arc.tokens]
    lengths = np.cumsum([0, *(length for _, length in parts)])
    edges = np.interp(lengths, [0, lengths[-1]], [start, end]).round(9).tolist()
    return [(edges[n], edges[n + 1]) for n, (label, _) in enumerate(parts) if label in arc.tokens]


def _scores(arc: _Link, header: Record) -> tuple[float, float]:
    """Return the acoustic and language scores over the language scale, which calibrates them."""
    base = header.number("base", math.e)
    if base < 0 or base == 1:
        raise FormatError(Message("slf_bad_base", place=header.place, base=base))

    def natural(record: Record, name: str) -> float:
        if base == 0:  # the scores are plain probabilities
            return math.log(max(record.number(name, 1), 1e-300))
        return record.number(name, 0) * math.log(base)

    scale = header.number("lmscale", 1)
    acoustic = header.number("acscale", 1) * natural(arc.record, "a")
    language = scale * natural(arc.record, "l") + bool(arc.tokens) * natural(header, "wdpenalty")
    return acoustic / (scale or 1), language / (scale or 1)


def read_records(path: Path) -> SlfFile:
    slf = SlfFile(Record(str(path)), {}, [])
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        record = Record(f"{path}, line {number}")
        position = 0
        while found := _FIELD.match(line, position):
            record.fields[_SHORT_NAMES.get(found[1], found[1])] = _unescaped(found[2], record.place)
            position = found.end()
        if line[position:].strip():
            raise FormatError(Message("not_slf", place=record.place))
        if "J" in record.fields:
            slf.arcs.append(record)
        elif "I" not in record.fields:
            slf.header.fields |= record.fields
        elif "L" in record.fields or slf.nodes.setdefault(record.number("I"), record) is not record:
            raise FormatError(Message("slf_several", place=record.place))
    if not slf.arcs:
        raise FormatError(Message("slf_no_arcs", place=path))
    stated = slf.header.number("N", len(slf.nodes)), slf.header.number("L", len(slf.arcs))
    if stated != (len(slf.nodes), len(slf.arcs)):
        raise FormatError(
            Message(
                "slf_miscounted",
                place=path,
                stated_nodes=stated[0],
                stated_arcs=stated[1],
                nodes=len(slf.nodes),
                arcs=len(slf.arcs),
            )
        )
    return slf


def _unescaped(value: str, place: str) -> str:
    """Undo HTK's quoting, which writes each byte of a Chinese word as three octal digits."""
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
        value = value[1:-1]
    if "\\" not in value:
        return value
    escape = re.compile(rb"\\(?:([0-3][0-7]{2})|(.))")
    return decode_text(escape.sub(lambda m: m[2] or bytes([int(m[1], 8)]), value.encode()), place)


def write_slf(lattice: Lattice, name: str) -> Iterator[str]:
    """Yield a lattice's lines.

    Words are on the arcs, and `d=` gives each character's length within its word.
    """
    nodes = np.union1d(lattice.sources, lattice.targets)
    yield f"VERSION=1.0\nUTTERANCE={_escaped(name)}\nlmscale=1.0\n"
    yield f"N={len(nodes)} L={len(lattice.sources)}\n"
    for number, node in enumerate(nodes):
        yield f"I={number} t={lattice.times[node]:.2f}\n"
    ends = zip(
        np.searchsorted(nodes, lattice.sources),
        np.searchsorted(nodes, lattice.targets),
        strict=True,
    )
    for arc, (source, target) in enumerate(ends):
        word = lattice.word(arc)
        yield (
            f"J={arc} S={source} E={target} W={_escaped(word) or '!NULL'}"
            f" a={lattice.acoustic[arc]:.4f} l={lattice.language[arc]:.4f}"
            + (f" d={_divisions(lattice, arc)}\n" if word else "\n")
        )


def _divisions(lattice: Lattice, arc: int) -> str:
    parts = []
    time = lattice.times[lattice.sources[arc]]
    for token in lattice.arc_tokens[arc][lattice.arc_tokens[arc] >= 0]:
        start, end = lattice.token_spans[token]
        parts += [("sil", start - time), (_escaped(lattice.token_texts[token]), end - start)]
        time = end
    parts.append(("sil", lattice.times[lattice.targets[arc]] - time))
    return ":" + "".join(f"{label},{length:.2f}:" for label, length in parts if length > 0.005)


def _escaped(text: str) -> str:
    return re.sub(r"[\x00-\x20\\\"']", lambda sign: f"\\{ord(sign[0]):03o}", text)
