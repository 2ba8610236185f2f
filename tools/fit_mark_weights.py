"""Fit the shipped weights that join the punctuation head with pauses and the proposer's marks.

python tools/fit_mark_weights.py MANIFEST...
"""

import json
import sys
from pathlib import Path

from tingzhun import Recognizer
from tingzhun.evaluation.scoring import hear
from tingzhun.formats.tables.manifests import read_manifest
from tingzhun.search.final_marks import WEIGHTS
from tingzhun.training.mark_weights import fit_mark_weights

if __name__ == "__main__":
    recognizer = Recognizer()
    entries = [entry for path in sys.argv[1:] for entry in read_manifest(Path(path))]
    weights = fit_mark_weights((hear(recognizer, each) for each in entries), recognizer.searcher)
    WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n")
