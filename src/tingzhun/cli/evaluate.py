"""`tingzhun evaluate` and `tune`."""

import json
from pathlib import Path

from tingzhun.cli.console import needs_ascii_json, report, show
from tingzhun.cli.options import GuidanceOptions, Manifest, Overwrite, RecognizerOptions, TextOrJson
from tingzhun.core.errors import AudioError
from tingzhun.core.messages import Message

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


def evaluate(
    manifest: Manifest,
    /,
    *,
    format: TextOrJson = "txt",
    guidance: GuidanceOptions = GuidanceOptions(),
    models: RecognizerOptions = RecognizerOptions(),
) -> int:
    """Measure accuracy and speed on a manifest.

    Example: tingzhun evaluate test.tsv --terms names.txt

    Args:
        format: json also lists each recording's text and errors.
    """
    from tqdm import tqdm

    from tingzhun.evaluation.scoring import score_entry, summarise
    from tingzhun.formats.tables.manifests import read_manifest

    entries, recognizer, results = read_manifest(manifest), models.load(), []
    loaded = guidance.load(lambda: recognizer)
    for entry in tqdm(entries, "Evaluating", leave=False, disable=None):
        try:
            results.append(score_entry(recognizer, entry, loaded))
        except AudioError as error:
            report(Message("error", what=error))
    if not results:
        return 1
    summary = summarise(results, loaded)
    if format == "json":
        recordings = [
            {
                "path": str(each.entry.path),
                "reference": each.entry.text,
                "text": each.text,
                "errors": each.counts.errors,
            }
            for each in results
        ]
        whole = {**summary, "recordings": recordings}
        show(f"{json.dumps(whole, ensure_ascii=needs_ascii_json())}\n")
    else:
        rows = ((summary[key], *row) for key, row in _ROWS.items() if key in summary)
        show("".join(f"{label:<24}{value:{form}}\n" for value, label, form in rows))
    return int(len(results) < len(entries))


def tune(
    manifest: Manifest,
    /,
    *,
    output: Path = Path("weights.json"),
    overwrite: Overwrite = False,
    guidance: GuidanceOptions = GuidanceOptions(),
    models: RecognizerOptions = RecognizerOptions(),
) -> None:
    """Fit the search's weights to a proposer or a domain.

    Example: tingzhun tune dev.tsv --proposer sensevoice --output weights.json
    """
    from tqdm import tqdm

    from tingzhun.evaluation.scoring import hear
    from tingzhun.formats.files import check_new, write_whole
    from tingzhun.formats.tables.manifests import read_manifest
    from tingzhun.search.weight_files import SCORES_VERSION, VERSION_KEY
    from tingzhun.training.tuning import tune_weights

    entries = read_manifest(manifest)
    check_new(output, overwrite=overwrite)
    recognizer, hearings = models.load(), []
    loaded = guidance.load(lambda: recognizer)
    for entry in tqdm(entries, "Listening", leave=False, disable=None):
        try:
            hearings.append(hear(recognizer, entry))
        except AudioError as error:
            report(Message("left_out", cause=error))
    result = tune_weights(recognizer, hearings, loaded)
    saved = {VERSION_KEY: SCORES_VERSION, **result.weights}
    write_whole(output, f"{json.dumps(saved, indent=2)}\n".encode())
    outcome = (
        Message("new_weights")
        if result.errors_after <= result.errors_before
        else Message("old_weights")
    )
    report(
        Message(
            "tuned",
            characters=result.characters,
            errors_before=result.errors_before,
            errors_after=result.errors_after,
            output=output,
            outcome=outcome,
        )
    )
