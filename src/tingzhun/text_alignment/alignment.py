"""A script beside its recording: the timed text, and where the two disagree."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from rapidfuzz.distance import Levenshtein

from tingzhun.core.evidence import TimedEvidence
from tingzhun.core.transcript import Transcript
from tingzhun.core.units import Seconds
from tingzhun.domain.guidance import Guidance
from tingzhun.formats.transcripts.script_files import ScriptSentence
from tingzhun.language.lexicon import PARTICLES, Lexicon
from tingzhun.search.pipeline import Searcher
from tingzhun.text_alignment.timing import Timed, syllable_of, time_sentences
from tingzhun.workspace.editing.cells import Cell, Cells, text_of
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.editing.hunks import suggested_hunks
from tingzhun.workspace.editing.merging import cells_of

_SURE = 0.9  # of what was heard, for it to be held against the script
_MIN_PASSAGE = 3  # syllables


@dataclass(frozen=True)
class Disagreement:
    kind: Literal["not spoken", "not in the script", "differs"]
    start: Seconds
    end: Seconds
    script: str
    heard: str


@dataclass(frozen=True)
class Alignment:
    transcript: Transcript  # the sentences that were spoken, exactly as the script has them
    disagreements: tuple[Disagreement, ...]
    drafts: tuple[Draft, ...]  # for a workspace; one that differs suggests what was heard
    heard: tuple[TimedEvidence, ...]


def align_script(
    sentences: Sequence[ScriptSentence], evidence: Iterable[TimedEvidence], searcher: Searcher
) -> Alignment:
    lexicon, heard = searcher.lexicon, tuple(evidence)
    found = (searcher.search(each, Guidance()) for each in heard)
    cells = tuple(cell for each in found for cell in cells_of(each, lexicon) if cell.column.best)
    timed = time_sentences(sentences, heard, cells, searcher)
    drafts, disagreements = [], [*_unspoken(timed), *_unscripted(timed, cells)]
    for each in timed:
        if (draft := each.draft) and _differs(draft, each.heard, lexicon):
            texts = draft.text, text_of(each.heard)
            disagreements.append(Disagreement("differs", draft.start, draft.end, *texts))
            draft = replace(draft, suggested=suggested_hunks(draft.cells, each.heard))
        drafts += [draft] if draft else []
    transcript = Transcript(tuple(draft.as_utterance(lexicon) for draft in drafts))
    in_order = tuple(sorted(disagreements, key=lambda each: each.start))
    return Alignment(transcript, in_order, tuple(drafts), heard)


def _unspoken(timed: Sequence[Timed]) -> Iterator[Disagreement]:
    reached = 0.0
    for is_spoken, group in groupby(timed, lambda each: each.draft is not None):
        own = list(group)
        if is_spoken:
            reached = max(each.draft.end for each in own if each.draft)
        else:
            text = "".join(each.sentence.text for each in own)
            yield Disagreement("not spoken", reached, reached, text, "")


def _unscripted(timed: Sequence[Timed], cells: Cells) -> Iterator[Disagreement]:
    used = {id(cell) for each in timed for cell in each.heard}
    for is_used, group in groupby(cells, lambda cell: id(cell) in used):
        if len(own := list(group)) >= _MIN_PASSAGE and not is_used:
            times = own[0].column.start, own[-1].column.end
            yield Disagreement("not in the script", *times, "", text_of(own))


def _differs(draft: Draft, heard: Cells, lexicon: Lexicon) -> bool:
    """Return whether the syllables differ by more than a recogniser's slips and by fillers."""

    def syllables(cells: Iterable[Cell]) -> list[object]:
        return [syllable_of(cell.column.best, lexicon) for cell in cells]

    script = [cell for cell in draft.cells if cell.column.best]
    weight = 0
    for edit in Levenshtein.editops(syllables(script), syllables(heard)):
        if edit.tag == "delete":
            weight += 1
        elif (column := heard[edit.dest_pos].column).best not in PARTICLES:
            offered = {syllable_of(each.text, lexicon) for each in column.candidates if each.text}
            is_offered = edit.tag == "replace" and syllables([script[edit.src_pos]])[0] in offered
            weight += (not is_offered) * (1 + (column.candidates[0].probability >= _SURE))
    return weight >= 2
