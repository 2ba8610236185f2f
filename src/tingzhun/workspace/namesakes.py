"""The other places in a stored recording where a name is said, however they are spelled."""

import re
from collections import defaultdict
from collections.abc import Iterator

from tingzhun.search.spellings import Name, Speller
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.storage.tables import Storage

_MAX_VOTERS = 4  # utterances for each spelling, the latest


def namesakes(storage: Storage, speller: Speller, draft: Draft, name: Name) -> Iterator[Name]:
    """Yield the names in other drafts that sound like it, unless all are spelled like it too."""
    spellings = _spellings(storage, draft, pattern := speller.pattern(name))
    numbers = {number for own in spellings.values() for number in own[-_MAX_VOTERS:]}
    for number in sorted(numbers) if spellings.keys() - {name.text} else ():
        if other := storage.utterances.find(number):
            for each in speller.names(other.columns):
                # A correction reaches other lines only while it is confirmed.
                is_fixed = any(other.cells[place].is_fixed for place in each.places)
                if pattern.fullmatch(each.text) and (other.is_confirmed or not is_fixed):
                    yield each._replace(is_final=other.is_confirmed)


def outvoted(storage: Storage, speller: Speller, draft: Draft) -> list[Draft]:
    """Return the drafts that may now spell a name as this one does."""
    found = {}
    for name in speller.names(draft.columns):
        spellings = _spellings(storage, draft, pattern := speller.pattern(name))
        numbers = (
            n for text, own in spellings.items() if text != name.text for n in own[-_MAX_VOTERS:]
        )
        for other in filter(None, map(storage.utterances.find, numbers)):
            rivals = (each for each in speller.names(other.columns) if pattern.fullmatch(each.text))
            if any(speller.may_become(each, name.text) for each in rivals):
                found[other.id] = other
    return list(found.values())


def _spellings(storage: Storage, draft: Draft, pattern: re.Pattern[str]) -> dict[str, list[int]]:
    """Return the ids of the utterances that have each spelling."""
    spellings = defaultdict(list)
    for number, text in storage.utterances.texts_beside(draft).items():
        for spelling in set(pattern.findall(text)):
            spellings[spelling].append(number)
    return spellings
