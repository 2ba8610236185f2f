"""A lattice in HTK's Standard Lattice Format."""

import re
from collections.abc import Iterator

import numpy as np

from tingzhun.core.lattice import Lattice


def write_slf(lattice: Lattice, name: str) -> Iterator[str]:
    """Words are on the arcs, and `d=` gives each character's length within its word."""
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
