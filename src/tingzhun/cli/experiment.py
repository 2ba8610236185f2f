"""`tingzhun experiment`"""

from argparse import Namespace

from tqdm import tqdm

from tingzhun.cli.console import report, show
from tingzhun.cli.recognition import load_guidance, load_recognizer
from tingzhun.core.errors import TingzhunError
from tingzhun.evaluation.domain_experiments import Vocabularies, compare_parts
from tingzhun.evaluation.hearing import hear
from tingzhun.evaluation.reporting import check_plot, markdown, plot
from tingzhun.evaluation.vocabularies import read_texts
from tingzhun.formats.manifest import read_manifest
from tingzhun.formats.output_folder import check_new


def run(arguments: Namespace) -> int:
    if arguments.plot:
        check_plot(arguments.plot)
        check_new(arguments.plot, overwrite=arguments.overwrite)
    entries = [entry for path in arguments.manifests for entry in read_manifest(path)]
    guidance = load_guidance(arguments) if arguments.action == "parts" else None
    if arguments.action == "parts" and guidance is None:
        raise TingzhunError("name the pack with --domain")
    recognizer = load_recognizer(arguments, keep_lattices=guidance is not None)
    hearings = [hear(recognizer, e) for e in tqdm(entries, "Listening", leave=False, disable=None)]
    if guidance:
        table, series = compare_parts(recognizer, hearings, guidance), ["sentences"]
    else:
        lists = read_texts(arguments.terms), read_texts(arguments.distractors)
        trials = Vocabularies(recognizer, hearings, *lists)
        table = trials.sweep_weight() if arguments.action == "weight" else trials.sweep_size()
        series = ["accuracy", "terms", "terms with no list", "ordinary words", "precision"]
    show(markdown(table))
    if arguments.plot:
        plot(table, series, arguments.plot)
        report(f"Wrote {arguments.plot}")
    return 0
