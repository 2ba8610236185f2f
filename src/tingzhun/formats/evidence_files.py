"""Evidence as bytes, for caches."""

import io
import json
from collections.abc import Sequence

import numpy as np

from tingzhun.core.evidence import Evidence, Heard, Proposed


def dump_heard(utterances: Sequence[Heard]) -> bytes:
    records = [
        (
            each.start,
            each.speaker,
            each.evidence.fingerprint,
            each.evidence.proposal
            and [(p.text, dict(p.probabilities), p.mark) for p in each.evidence.proposal],
        )
        for each in utterances
    ]
    header = np.frombuffer(json.dumps(records, ensure_ascii=False).encode(), np.uint8)
    file = io.BytesIO()
    np.savez(file, *(each.evidence.hidden for each in utterances), header=header)
    return file.getvalue()


def load_heard(data: bytes) -> list[Heard]:
    arrays = np.load(io.BytesIO(data))
    utterances = []
    for index, record in enumerate(json.loads(arrays["header"].tobytes())):
        start, speaker, fingerprint, tokens = record
        proposal = None if tokens is None else tuple(Proposed(*token) for token in tokens)
        evidence = Evidence(arrays[f"arr_{index}"], proposal, fingerprint)
        utterances.append(Heard(start, speaker, evidence))
    return utterances
