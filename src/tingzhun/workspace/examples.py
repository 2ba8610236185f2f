"""Cutting a speaker's examples from their confirmed utterances, and trying them out."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from rapidfuzz.distance import Levenshtein

from tingzhun.acoustic.examples import MAX_EXAMPLE_SECONDS, Example, Examples
from tingzhun.core.errors import AudioError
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
    """Return whether the decoder errs less on these drafts, heard after the others.

    Those that were heard again before they were confirmed show it at no cost, and the latest
    corrected ones are tried. A tie is not enough, since a second hearing takes time.
    """
    model, searcher = models.recognizer().acoustic_model, models.searcher()
    gain, left = 0, _MAX_TRIED_SECONDS
    for draft in reversed(drafts):
        if len(own := evidence.of(draft)) != 1:
            continue
        [heard] = own
        cost = heard.end - heard.start + MAX_EXAMPLE_SECONDS
        is_tried = draft.is_corrected and not heard.evidence.first_text and cost <= left
        if is_tried and (chosen := examples.choose(searcher.sketch(heard), but_from=draft.id)):
            heard = model.listen_again(evidence.with_audio(draft, heard), chosen)
            left -= cost
        if first := heard.evidence.first_text:
            gain += _errors(first, draft) - _errors(heard.evidence.proposed_text, draft)
    return gain > 0


def _errors(text: str, draft: Draft) -> int:
    right = [each.best for each in draft.columns if each.best]
    return Levenshtein.distance(spoken_tokens(text), right)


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
