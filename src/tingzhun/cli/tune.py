"""`tingzhun tune`"""

import json
from argparse import Namespace

from tqdm import tqdm

from tingzhun.cli.console import report
from tingzhun.cli.recognition import load_guidance, load_recognizer
from tingzhun.core.errors import AudioError
from tingzhun.evaluation.scoring import hear
from tingzhun.evaluation.tuning import tune
from tingzhun.formats.files import check_new, write_whole
from tingzhun.formats.tables.manifests import read_manifest
from tingzhun.search.weight_files import SCORES_VERSION, VERSION_KEY


def run(arguments: Namespace) -> int:
    entries = read_manifest(arguments.manifest)
    check_new(arguments.output, overwrite=arguments.overwrite)
    recognizer, hearings = load_recognizer(arguments), []
    guidance = load_guidance(arguments, lambda: recognizer)
    for entry in tqdm(entries, "Listening", leave=False, disable=None):
        try:
            hearings.append(hear(recognizer, entry))
        except AudioError as error:
            report(f"Left out: {error}")
    result = tune(recognizer, hearings, guidance)
    saved = {VERSION_KEY: SCORES_VERSION, **result.weights}
    write_whole(arguments.output, f"{json.dumps(saved, indent=2)}\n".encode())
    outcome = "the new" if result.errors_after <= result.errors_before else "the old"
    report(
        f"Errors in the {result.characters:,} characters that were held back went from "
        f"{result.errors_before} to {result.errors_after}, so {arguments.output} has {outcome} "
        "weights. Use it with --weights"
    )
    return 0
