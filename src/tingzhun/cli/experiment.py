"""`tingzhun experiment`"""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

from tingzhun.cli.console import report, show
from tingzhun.cli.options import GuidanceOptions, Overwrite, RecognizerOptions, SeveralFiles
from tingzhun.core.errors import TingzhunError
from tingzhun.core.messages import Message

if TYPE_CHECKING:
    from tingzhun.evaluation.domain_experiments import Vocabularies
    from tingzhun.evaluation.reporting import Table
    from tingzhun.evaluation.scoring import Hearing
    from tingzhun.recognizer import Recognizer

_VOCABULARY_SERIES = ["accuracy", "terms", "terms with no list", "ordinary words", "precision"]

_Manifests = Annotated[list[Path], Parameter(help="Tables of recordings, which are pooled.")]
_Terms = Annotated[SeveralFiles, Parameter(help="Files of the terms that are said.")]
_Distractors = Annotated[SeveralFiles, Parameter(help="Files of terms to fill the list with.")]

app = App(name="experiment", help="Repeat the papers' experiments.")


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class _ExperimentOptions:
    plot: Path | None = None
    "A .png, .svg or .pdf file to write."
    overwrite: Overwrite = False
    models: RecognizerOptions = RecognizerOptions()


@app.command
def weight(
    manifests: _Manifests,
    /,
    *,
    terms: _Terms,
    distractors: _Distractors,
    options: _ExperimentOptions = _ExperimentOptions(),
) -> None:
    """Measure accuracy against the term weight.

    Example: tingzhun experiment weight test.tsv --terms names.txt --distractors others.txt
    """
    table = _vocabularies(manifests, terms, distractors, options).sweep_weight()
    _show_table(table, _VOCABULARY_SERIES, options)


@app.command
def vocabulary(
    manifests: _Manifests,
    /,
    *,
    terms: _Terms,
    distractors: _Distractors,
    options: _ExperimentOptions = _ExperimentOptions(),
) -> None:
    """Measure accuracy against the size of the vocabulary.

    Example: tingzhun experiment vocabulary test.tsv --terms names.txt --distractors others.txt
    """
    table = _vocabularies(manifests, terms, distractors, options).sweep_size()
    _show_table(table, _VOCABULARY_SERIES, options)


@app.command
def parts(
    manifests: _Manifests,
    /,
    *,
    guidance: GuidanceOptions = GuidanceOptions(),
    options: _ExperimentOptions = _ExperimentOptions(),
) -> None:
    """Recognise questions with each part of a pack on and off.

    Example: tingzhun experiment parts questions.tsv --domain yunnan-tourism
    """
    from tingzhun.evaluation.domain_experiments import compare_parts

    if not (guidance.domain or guidance.terms):
        raise TingzhunError(Message("needs_pack"))
    recognizer, hearings = _listen(manifests, options, keep_lattices=True)
    table = compare_parts(recognizer, hearings, guidance.load(lambda: recognizer))
    _show_table(table, ["sentences"], options)


@app.command
def groups(manifests: _Manifests, /, *, options: _ExperimentOptions = _ExperimentOptions()) -> None:
    """Try each accent's and gender's model on each group of speakers.

    Example: tingzhun experiment groups held-out.tsv --phone-model all-groups
    """
    from tingzhun.evaluation.learning_experiments import compare_groups

    table = compare_groups(*_listen(manifests, options))
    _show_table(table, [n for n, cell in table[0].items() if not isinstance(cell, str)], options)


@app.command
def adaptation(
    manifests: _Manifests, /, *, options: _ExperimentOptions = _ExperimentOptions()
) -> None:
    """Score each speaker's second half, after the first has been corrected.

    Example: tingzhun experiment adaptation adapt.tsv --plot learning.png
    """
    from tingzhun.evaluation.learning_experiments import (
        adaptation_table,
        learning_curves,
        run_trials,
    )
    from tingzhun.evaluation.reporting import markdown, plot_curves

    trials = list(run_trials(*_listen(manifests, options), has_curves=bool(options.plot)))
    if not trials:
        raise TingzhunError(Message("too_few_recordings_each"))
    show(markdown(adaptation_table(trials)))
    if options.plot:
        plot_curves(learning_curves(trials), "utterances corrected", options.plot)
        report(Message("wrote", output=options.plot))


def _listen(
    manifests: list[Path], options: _ExperimentOptions, *, keep_lattices: bool = False
) -> tuple["Recognizer", list["Hearing"]]:
    """Check that the plot can be written, then load the models and listen to every recording."""
    from tqdm import tqdm

    from tingzhun.evaluation.reporting import check_plot
    from tingzhun.evaluation.scoring import hear
    from tingzhun.formats.files import check_new
    from tingzhun.formats.tables.manifests import read_manifest

    if options.plot:
        check_plot(options.plot)
        check_new(options.plot, overwrite=options.overwrite)
    entries = [entry for path in manifests for entry in read_manifest(path)]
    recognizer = options.models.load(keep_lattices=keep_lattices)
    listening = tqdm(entries, "Listening", leave=False, disable=None)
    return recognizer, [hear(recognizer, entry) for entry in listening]


def _vocabularies(
    manifests: list[Path], terms: list[Path], distractors: list[Path], options: _ExperimentOptions
) -> "Vocabularies":
    from tingzhun.evaluation.domain_experiments import Vocabularies, read_texts

    lists = read_texts(terms), read_texts(distractors)
    return Vocabularies(*_listen(manifests, options), *lists)


def _show_table(table: "Table", series: list[str], options: _ExperimentOptions) -> None:
    from tingzhun.evaluation.reporting import markdown, plot

    show(markdown(table))
    if options.plot:
        plot(table, series, options.plot)
        report(Message("wrote", output=options.plot))
