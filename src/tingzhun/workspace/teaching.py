"""The words that a confirmed draft teaches."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress

from rapidfuzz import fuzz

from tingzhun.core.errors import ModelError
from tingzhun.core.terms import MAX_TERM_LENGTH, Term
from tingzhun.core.transcript import join_text
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.new_words import FUNCTION_WORDS
from tingzhun.language.numbers.units import UNIT
from tingzhun.language.tagger import Tagger
from tingzhun.language.tokens import is_han
from tingzhun.learning.boundaries import MIN_RIVAL, Boundaries, Boundary, CorrectedText, Echoes
from tingzhun.workspace.editing.cells import Cell
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.models import Models
from tingzhun.workspace.storage.tables import Storage

_MAX_TAGGED = 400  # tokens of an utterance; nobody says so many in one breath
_MAX_RIVALS = 2
_MAX_LATIN_WORDS = 4  # of a name
_IS_A_WORD = -16.0  # log frequency
_IS_ENGLISH = 2.5  # Zipf frequency
_MIN_SPELLING_LIKENESS = 50  # per cent
_AMOUNT = re.compile(f"[零一二两三四五六七八九十百千万亿点几多余]+{UNIT}?")


class Teacher:
    def __init__(self, storage: Storage, models: Models) -> None:
        self._storage, self._models = storage, models

    def words(self, draft: Draft) -> list[Term]:
        """Return the word or name around each correction. Its aliases are its other boundaries."""
        cells = [cell for cell in draft.cells if cell.column.best]
        changed = [place for place, cell in enumerate(cells) if _is_corrected(cell)]
        text = CorrectedText(
            [cell.column.best for cell in cells],
            {place + 1 for place, cell in enumerate(cells) if cell.mark.strip()},
            set(changed),
            _runs(place for place, cell in enumerate(cells) if cell.state == "typed"),
        )
        terms = [self._term(cells, span) for span in _latin_names(text)]
        if places := [place for place in changed if is_han(text.tokens[place])]:
            terms += self._chinese(draft, cells, text, places)
        return [*dict.fromkeys(term for term in terms if 1 < len(term.text) <= MAX_TERM_LENGTH)]

    def _chinese(
        self, draft: Draft, cells: Sequence[Cell], text: CorrectedText, places: Sequence[int]
    ) -> Iterator[Term]:
        storage, reached = self._storage, 0
        boundaries = Boundaries(
            text,
            self._models.lexicon,
            self._tagger() if len(cells) <= _MAX_TAGGED else None,
            Echoes(storage.utterances.texts_beside(draft).values(), storage.search_index.sounds),
            storage.words.by_text(),
        )
        for place in places:
            found = boundaries.around(place) if place >= reached else []
            likely = [b for n, b in enumerate(found) if not n or b.probability >= MIN_RIVAL]
            if spans := [each.span for each in likely if _is_worth_learning(each, cells, place)]:
                reached = spans[0].stop
                yield self._term(cells, spans[0], spans[1 : 1 + _MAX_RIVALS])

    def _tagger(self) -> Tagger | None:
        with suppress(ModelError):  # a text can be confirmed while the models are out of reach
            return self._models.searcher().name_model
        return None

    def _term(self, cells: Sequence[Cell], span: range, rivals: Iterable[range] = ()) -> Term:
        text, *others = (join_text(cells[n].column.best for n in own) for own in (span, *rivals))
        heard = join_text(cells[n].machines_text for n in span)
        is_misheard = _is_mishearing(heard, text, self._models.lexicon)
        return Term(text, aliases=tuple(others), sounds_like=(heard,) if is_misheard else ())


def _is_corrected(cell: Cell) -> bool:
    return cell.was not in (None, cell.column.best) and any(map(str.isalpha, cell.written))


def _runs(places: Iterable[int], breaks: Container[int] = ()) -> list[range]:
    runs: list[range] = []
    for place in places:
        goes_on = runs and runs[-1].stop == place and place not in breaks
        runs.append(range(runs.pop().start if goes_on else place, place + 1))
    return runs


def _latin_names(text: CorrectedText) -> Iterator[range]:
    """Yield each corrected Latin word, with its neighbours that are corrected or in capitals."""
    places = (
        place
        for place, token in enumerate(text.tokens)
        if not is_han(token) and (place in text.changed or token[0].isupper())
    )
    for run in _runs(places, text.breaks):
        if own := [range(place, place + 1) for place in run if place in text.changed]:
            yield from [run] if len(run) <= _MAX_LATIN_WORDS else own


def _is_worth_learning(word: Boundary, cells: Sequence[Cell], place: int) -> bool:
    """Grammar and amounts depend on each sentence, unless they are in a name (美的, 三一)."""
    token, span = cells[place].column.best, word.span
    is_grammar = token in FUNCTION_WORDS and (cells[place].was in FUNCTION_WORDS or len(span) < 3)
    is_amount = _AMOUNT.fullmatch("".join(cells[n].column.best for n in span))
    return len(span) > 1 and (word.name_share > 0.5 or not (is_grammar or is_amount))


def _is_mishearing(heard: str, text: str, lexicon: Lexicon) -> bool:
    """Return whether the machine wrote a non-word in another script or spelling for the text.

    Where it wrote a word, the operator may have reworded what was said.
    """
    if not 1 < len(heard) <= MAX_TERM_LENGTH or heard.lower() == text.lower():
        return False
    if is_han(heard):
        is_word = lexicon.log_frequencies([heard])[0] >= _IS_A_WORD
        return not is_han(text) and len(heard) <= len(text) and not is_word
    from wordfreq import zipf_frequency

    is_alike = is_han(text) or fuzz.ratio(heard.lower(), text.lower()) >= _MIN_SPELLING_LIKENESS
    is_english = heard.isascii() and heard.isalpha() and zipf_frequency(heard, "en") >= _IS_ENGLISH
    return is_alike and not is_english
