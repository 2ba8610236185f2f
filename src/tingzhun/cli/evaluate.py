"""`tingzhun evaluate`"""

import json
from argparse import Namespace

from tqdm import tqdm

from tingzhun.cli.console import needs_ascii_json, report, show
from tingzhun.cli.recognition import load_guidance, load_recognizer
from tingzhun.core.errors import AudioError
from tingzhun.evaluation.scoring import score_entry, summarise
from tingzhun.formats.tables.manifests import read_manifest

_ROWS = {
    "utterances": ("Utterances", "d"),
    "characters": ("Reference characters", "d"),
    "cer": ("CER", ".2%"),
    "sentence_accuracy": ("Sentence accuracy", ".2%"),
    "one_best_accuracy": ("1-best accuracy", ".2%"),
    "ten_best_coverage": ("10-best coverage", ".2%"),
    "average_rank": ("Average candidate rank", ".3f"),
    "redundancy": ("Candidate redundancy", ".2%"),
    "columns_per_character": ("Columns per character", ".3f"),
    "term_recall": ("Term recall", ".2%"),
    "term_precision": ("Term precision", ".2%"),
    "rtf": ("RTF", ".3f"),
}


def run(arguments: Namespace) -> int:
    entries = read_manifest(arguments.manifest)
    recognizer = load_recognizer(arguments)
    guidance = load_guidance(arguments, lambda: recognizer)
    results = []
    for entry in tqdm(entries, "Evaluating", leave=False, disable=None):
        try:
            results.append(score_entry(recognizer, entry, guidance))
        except AudioError as error:
            report(f"error: {error}")
    if not results:
        return 1
    summary = summarise(results, guidance)
    if arguments.format == "json":
        recordings = [
            {
                "path": str(r.entry.path),
                "reference": r.entry.text,
                "text": r.text,
                "errors": r.counts.errors,
            }
            for r in results
        ]
        show(
            json.dumps({**summary, "recordings": recordings}, ensure_ascii=needs_ascii_json())
            + "\n"
        )
    else:
        rows = ((summary[key], *row) for key, row in _ROWS.items() if key in summary)
        show("".join(f"{label:<24}{value:{form}}\n" for value, label, form in rows))
    return int(len(results) < len(entries))
