"""The fitted weights: three stages of them for each kind of proposal."""

import json
import logging
import math
from dataclasses import replace
from pathlib import Path
from typing import Any

from tingzhun.core.errors import FormatError
from tingzhun.core.evidence import Evidence
from tingzhun.core.messages import Message
from tingzhun.core.weights import Weights
from tingzhun.formats.files import read_text

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
TERM_WEIGHTS_FILE = WEIGHTS_FILE.with_name("term_weights.json")
VERSION_KEY, SCORES_VERSION = "scores", 2  # in a tuned file, which fits only the scores of its time

logger = logging.getLogger(__name__)


def kind_of(evidence: Evidence) -> str:
    """Return the name of the set of weights that suits its proposal."""
    if evidence.proposal is None:
        return "fast"
    return "text_only" if evidence.is_text_only else "accurate"


def load_weights(tuned: Path | None = None) -> dict[str, list[Weights]]:
    """Load the shipped weights, with those of a file from `tingzhun tune` in their place."""
    terms = json.loads(TERM_WEIGHTS_FILE.read_bytes())
    weights = {
        kind: [Weights(**stage, **terms.get(kind, terms["accurate"])) for stage in stages]
        for kind, stages in json.loads(WEIGHTS_FILE.read_bytes()).items()
    }
    try:
        for kind, stages in _read_tuned(tuned).items() if tuned else ():
            if not all(math.isfinite(value) for stage in stages for value in stage.values()):
                raise ValueError(Message("weight_not_a_number"))
            weights[kind] = [
                replace(old, **new) for old, new in zip(weights[kind], stages, strict=True)
            ]
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise FormatError(Message("not_weights", place=tuned, cause=error)) from error
    return weights


def _read_tuned(path: Path) -> dict[str, list[dict[str, float]]]:
    saved: dict[str, Any] = json.loads(read_text(path))
    if saved.pop(VERSION_KEY, 1) == SCORES_VERSION:
        return saved
    if not all(stage["fit"] for stages in saved.values() for stage in stages):
        raise ValueError(Message("empty_stages"))
    logger.warning(Message("stale_weights", path=path))
    return {}
