"""Cache files in NumPy's .npz format: JSON inside an array, and acoustic evidence."""

import io
import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tingzhun.core.evidence import Evidence, ProposedToken, TimedEvidence


def json_array(value: object) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(value, ensure_ascii=False).encode(), np.uint8)


def json_value(array: NDArray[np.uint8]) -> Any:
    return json.loads(array.tobytes())


def dump_evidence(utterances: Sequence[TimedEvidence]) -> bytes:
    records = [
        (
            each.start,
            each.speaker,
            each.evidence.fingerprint,
            each.evidence.proposal
            and [
                (p.text, dict(p.probabilities), p.mark, p.spelling) for p in each.evidence.proposal
            ],
            each.evidence.is_text_only,
            each.evidence.overlaps,
            each.evidence.first_text,
        )
        for each in utterances
    ]
    file = io.BytesIO()
    arrays = (
        one for each in utterances for one in (each.evidence.hidden, each.evidence.embeddings)
    )
    np.savez(file, *arrays, header=json_array(records))
    return file.getvalue()


def load_evidence(data: bytes) -> list[TimedEvidence]:
    arrays = np.load(io.BytesIO(data))
    utterances = []
    for index, record in enumerate(json_value(arrays["header"])):
        start, speaker, fingerprint, tokens, is_text_only, overlaps, *first_text = record
        proposal = None if tokens is None else tuple(ProposedToken(*token) for token in tokens)
        hidden, embeddings = arrays[f"arr_{2 * index}"], arrays[f"arr_{2 * index + 1}"]
        overlaps = tuple(map(tuple, overlaps))
        evidence = Evidence(
            hidden, proposal, fingerprint, embeddings, is_text_only, overlaps, *first_text
        )
        utterances.append(TimedEvidence(start, speaker, evidence))
    return utterances
