"""What a service needs beyond the text: a question's type and slots, and conflicts with facts."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, product

from tingzhun.core.transcript import Conflict, Mention, Question
from tingzhun.domain.knowledge import Knowledge, Named
from tingzhun.domain.questions import Questions, readable, slot_sign
from tingzhun.language.lexicon import Lexicon
from tingzhun.search.mentions import Rival
from tingzhun.search.ordinary import Reading

_LEAST_SLOT_CONFIDENCE = 0.8
_MOST_CHOICES = 16

Mentioned = Sequence[tuple[Mention, Rival, range]]


def find_conflicts(found: Mentioned, reading: Reading, knowledge: Knowledge) -> list[Conflict]:
    first, *gaps = reading.around(*(stretch for *_, stretch in found))
    parts = [Named(first, ())]
    for (mention, *_), gap in zip(found, gaps, strict=True):
        parts += [Named(mention.text, mention.entities), Named(gap, ())]
    conflicts = []
    for member, place in knowledge.false_claims(parts):
        pair = found[member // 2][0], found[place // 2][0]
        homes = (home for each in pair[0].entities for home in knowledge.homes.get(each, ()))
        start, end = min(each.start for each in pair), max(each.end for each in pair)
        conflicts.append(Conflict(pair[0].text, pair[1].text, (*dict.fromkeys(homes),), start, end))
    return conflicts


def match_question(
    found: Mentioned, reading: Reading, questions: Questions, lexicon: Lexicon
) -> Question | None:
    """A name that is of several kinds (a river, a prefecture) takes the one that fits best."""
    found = [each for each in found if not set(each[1].form.kinds).isdisjoint(questions.kinds)]
    if any(mention.confidence < _LEAST_SLOT_CONFIDENCE for mention, *_ in found):
        return None
    texts = reading.around(*(stretch for *_, stretch in found))
    first, *gaps = ("".join(filter(str.isalnum, text)).lower() for text in texts)
    matches = []
    for kinds in islice(product(*(rival.form.kinds for _, rival, _ in found)), _MOST_CHOICES):
        signs = (slot_sign(kind, questions.kinds) for kind in kinds)
        pattern = first + "".join(map(str.__add__, signs, gaps))
        if match := questions.match(pattern, lexicon):
            slots = (replace(each[0], kind=kind) for each, kind in zip(found, kinds, strict=True))
            example = readable(match[0].text, questions.kinds)
            matches.append(Question(match[0].type, example, match[1], tuple(slots)))
    return max(matches, key=lambda question: question.likeness, default=None)
