"""`tingzhun transcribe`"""

import itertools
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from tingzhun.audio.decoding import list_recordings, stated_length
from tingzhun.cli.console import counted, needs_ascii_json, progress_bar, report, show
from tingzhun.cli.recognition import cue_style, load_guidance, load_recognizer
from tingzhun.core.errors import AudioError, OutputError
from tingzhun.core.transcript import Utterance
from tingzhun.formats.files import OutputFolder
from tingzhun.formats.lattices.slf_writing import write_slf
from tingzhun.formats.transcripts.rendering import draw_columns, render
from tingzhun.recognizer import Recognizer


def run(arguments: Namespace) -> int:
    # A folder with no recordings stays in the list, to be reported in its turn.
    paths = [path for given in arguments.files for path in list_recordings(given) or [given]]
    batch = _Batch(arguments, several=len(paths) > 1)
    failed = False
    for path in dict.fromkeys(paths):
        try:
            batch.transcribe(path)
        except (AudioError, OutputError) as error:
            report(f"error: {error}")
            failed = True
    return int(failed)


class _Batch:
    def __init__(self, arguments: Namespace, *, several: bool) -> None:
        self._arguments = arguments
        self._several = several
        self._results, self._lattices = (
            folder and OutputFolder(folder, overwrite=arguments.overwrite)
            for folder in (arguments.output_dir, arguments.lattice)
        )
        self._guidance = load_guidance(arguments, lambda: self._recognizer)

    @cached_property
    def _recognizer(self) -> Recognizer:
        """Not loaded until a file has opened, so that a mistyped name costs no download."""
        keep_lattices = self._lattices is not None
        return load_recognizer(
            self._arguments, script=self._arguments.script, keep_lattices=keep_lattices
        )

    def transcribe(self, path: Path) -> None:
        if path.is_dir():
            raise AudioError(f"{path}: the folder has no audio or video files")
        length = stated_length(path)
        heard = self._recognizer.listen(path, channels=self._arguments.channels)
        with progress_bar(path.name, length) as bar:
            found = self._recognizer.search_all(
                counted(heard, bar), self._guidance, self._arguments.speakers
            )
            # Taking the first utterance finds an unreadable file before anything is printed.
            first = list(itertools.islice(found, 1))
            if self._several and not self._results and self._arguments.format != "json":
                show(f"==> {path} <==\n")
            parts = self._render(self._watch(itertools.chain(first, found), path), path)
            outcome = "done" if first else "no speech found"
            if self._results:
                outcome += (
                    f", wrote {self._results.write(path.stem, self._arguments.format, parts)}"
                )
            else:
                for part in parts:
                    show(part)
        report(f"{path}: {outcome}")

    def _watch(self, utterances: Iterable[Utterance], path: Path) -> Iterator[Utterance]:
        """Pass utterances on, with the side outputs of each."""
        # Columns must not end up inside subtitles or JSON that are being printed.
        columns_to = sys.stdout if self._results or self._arguments.format == "txt" else sys.stderr
        for number, utterance in enumerate(utterances, 1):
            yield utterance
            if (grammar := utterance.understanding.grammar) and grammar.rule is None:
                report(f"{path}, {utterance.start:.1f} s: outside the grammar")
            if self._arguments.candidates:
                show(
                    draw_columns(utterance.columns, shutil.get_terminal_size().columns), columns_to
                )
            if self._lattices and utterance.lattice:
                name = f"{path.stem}-{number:04}"
                self._lattices.write(name, "slf", write_slf(utterance.lattice, name))

    def _render(self, utterances: Iterable[Utterance], path: Path) -> Iterator[str]:
        ascii_only, options = not self._results and needs_ascii_json(), self._arguments
        return render(utterances, options.format, str(path), cue_style(options), ascii_only)
