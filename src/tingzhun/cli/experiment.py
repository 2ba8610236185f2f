"""`tingzhun experiment`"""

from argparse import Namespace
from functools import partial

from tqdm import tqdm

from tingzhun.cli.console import report, show
from tingzhun.cli.recognition import load_guidance, load_recognizer
from tingzhun.core.errors import TingzhunError
from tingzhun.evaluation.domain_experiments import Vocabularies, compare_parts, read_texts
from tingzhun.evaluation.learning_experiments import (
    adaptation_table,
    compare_groups,
    learning_curves,
    run_trials,
)
from tingzhun.evaluation.reporting import check_plot, markdown, plot, plot_curves
from tingzhun.evaluation.scoring import hear
from tingzhun.formats.files import check_new
from tingzhun.formats.tables.manifests import read_manifest


def run(arguments: Namespace) -> int:
    if arguments.plot:
        check_plot(arguments.plot)
        check_new(arguments.plot, overwrite=arguments.overwrite)
    entries = [entry for path in arguments.manifests for entry in read_manifest(path)]
    recognizer = load_recognizer(arguments, keep_lattices=arguments.action == "parts")
    guidance = load_guidance(arguments, lambda: recognizer) if arguments.action == "parts" else None
    if guidance and not guidance.libraries:
        raise TingzhunError("name the pack with --domain")
    hearings = [hear(recognizer, e) for e in tqdm(entries, "Listening", leave=False, disable=None)]
    if arguments.action == "adaptation":
        sessions = list(run_trials(recognizer, hearings))
        if not sessions:
            raise TingzhunError("no speaker has two recordings or more")
        table = adaptation_table(sessions)
        draw = partial(plot_curves, learning_curves(sessions), "utterances corrected")
    elif arguments.action == "groups":
        table = compare_groups(recognizer, hearings)
        series = [name for name, cell in table[0].items() if not isinstance(cell, str)]
        draw = partial(plot, table, series)
    elif guidance:
        table = compare_parts(recognizer, hearings, guidance)
        draw = partial(plot, table, ["sentences"])
    else:
        lists = read_texts(arguments.terms), read_texts(arguments.distractors)
        trials = Vocabularies(recognizer, hearings, *lists)
        table = trials.sweep_weight() if arguments.action == "weight" else trials.sweep_size()
        series = ["accuracy", "terms", "terms with no list", "ordinary words", "precision"]
        draw = partial(plot, table, series)
    show(markdown(table))
    if arguments.plot:
        draw(arguments.plot)
        report(f"Wrote {arguments.plot}")
    return 0
