"""Cutting a speaker's examples from their confirmed utterances, and trying them out."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from rapidfuzz.distance import Levenshtein

from tingzhun.acoustic.examples import MAX_EXAMPLE_SECONDS, Example, Examples
from tingzhun.core.errors import AudioError
from tingzhun.core.evidence import TimedEvidence
from tingzhun.core.transcript import join_text
from tingzhun.core.units import Seconds, to_samples
from tingzhun.language.tokens import is_han, spoken_tokens
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.evidence_cache import EvidenceCache
from tingzhun.workspace.models import Models

MAX_SOURCES = 150  # a speaker's latest utterances

_MAX_TRIED_SECONDS: Seconds = 50  # that are encoded to try them, with the examples
_MIN_CHARACTERS = 3
_MARGIN: Seconds = 0.2
_MARKS = "，。？！"


def examples_of(drafts: Sequence[Draft], evidence: EvidenceCache, models: Models) -> Examples:
    found = []
    for draft in drafts:
        with suppress(AudioError):  # the texts have outlived their audio
            samples = evidence.clip(draft, draft.start, draft.end)
            for text, start, end in _phrases(draft):
                first, stop = (to_samples(time - draft.start) for time in (start, end))
                found.append(Example(text, samples[first:stop], draft.id))
    return Examples((each for each in found if len(each.samples)), models.lexicon)


def are_helpful(
    examples: Examples, drafts: Sequence[Draft], evidence: EvidenceCache, models: Models
) -> bool:
    """Return whether the decoder errs less on the latest corrected drafts, heard after others.

    A tie is not enough, since a second hearing takes time.
    """
    model, searcher = models.recognizer().acoustic_model, models.searcher()
    gain, left = 0, _MAX_TRIED_SECONDS
    for draft in reversed([each for each in drafts if each.is_corrected]):
        first = evidence.of(draft)
        if len(first) != 1 or (cost := first[0].end - first[0].start + MAX_EXAMPLE_SECONDS) > left:
            continue
        if chosen := examples.choose(searcher.sketch(first[0]), but_from=draft.id):
            again = model.listen_again(evidence.with_audio(draft, first[0]), chosen)
            gain += _errors(first[0], draft) - _errors(again, draft)
            left -= cost
    return gain > 0


def _errors(heard: TimedEvidence, draft: Draft) -> int:
    proposed = spoken_tokens(join_text(each.text for each in heard.evidence.proposal or ()))
    return Levenshtein.distance(proposed, [each.best for each in draft.columns if each.best])


def _phrases(draft: Draft) -> Iterator[tuple[str, Seconds, Seconds]]:
    """Yield runs of clauses that are short enough, each with its start and end."""
    cells = [cell for cell in draft.cells if cell.column.best]
    stops = [n for n, cell in enumerate(cells, 1) if cell.mark.strip() or n == len(cells)]
    columns = [cell.column for cell in cells]
    edges = {0: draft.start, len(cells): draft.end} | {
        stop: (columns[stop - 1].end + columns[stop].start) / 2 for stop in stops[:-1]
    }

    def times(first: int, stop: int) -> tuple[Seconds, Seconds]:
        start, end = columns[first].start - _MARGIN, columns[stop - 1].end + _MARGIN
        return max(start, edges[first]), min(end, edges[stop])

    first = 0
    while later := [stop for stop in stops if stop > first]:
        fitting = [n for n in later if _length(*times(first, n)) <= MAX_EXAMPLE_SECONDS]
        stop = max(fitting, default=later[0])
        own = cells[first:stop]
        if fitting and len(own) >= _MIN_CHARACTERS and all(is_han(c.column.best) for c in own):
            text = "".join(c.column.best + c.mark * (c.mark in _MARKS) for c in own)
            yield text if text[-1] in _MARKS else f"{text}。", *times(first, stop)
        first = stop


def _length(start: Seconds, end: Seconds) -> Seconds:
    return end - start
