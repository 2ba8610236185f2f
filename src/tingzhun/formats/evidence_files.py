"""Evidence as bytes, for caches."""

import io
from collections.abc import Sequence

import numpy as np

from tingzhun.core.evidence import Evidence, Heard, Proposed
from tingzhun.formats.json_arrays import json_array, json_value


def dump_heard(utterances: Sequence[Heard]) -> bytes:
    records = [
        (
            each.start,
            each.speaker,
            each.evidence.fingerprint,
            each.evidence.proposal
            and [
                (p.text, dict(p.probabilities), p.mark, p.spelling) for p in each.evidence.proposal
            ],
            each.evidence.is_plain,
            each.evidence.overlaps,
        )
        for each in utterances
    ]
    file = io.BytesIO()
    arrays = (one for each in utterances for one in (each.evidence.hidden, each.evidence.prints))
    np.savez(file, *arrays, header=json_array(records))
    return file.getvalue()


def load_heard(data: bytes) -> list[Heard]:
    arrays = np.load(io.BytesIO(data))
    utterances = []
    for index, record in enumerate(json_value(arrays["header"])):
        start, speaker, fingerprint, tokens, is_plain, overlaps = record
        proposal = None if tokens is None else tuple(Proposed(*token) for token in tokens)
        hidden, prints = arrays[f"arr_{2 * index}"], arrays[f"arr_{2 * index + 1}"]
        evidence = Evidence(
            hidden, proposal, fingerprint, prints, is_plain, tuple(map(tuple, overlaps))
        )
        utterances.append(Heard(start, speaker, evidence))
    return utterances
