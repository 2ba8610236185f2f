"""From the questions of a turn to their slots and answers, with what earlier ones left open."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from tingzhun.core.messages import Message, translated
from tingzhun.core.replies import Asked, Context, Premise, Reason, Reply, Slot
from tingzhun.core.terms import Fact
from tingzhun.domain.asking.answers import MAX_LISTED, Answers
from tingzhun.domain.asking.gazetteer import Found
from tingzhun.domain.asking.question_types import Verdict
from tingzhun.domain.asking.roles import NAME, PLACE, TO
from tingzhun.domain.questions import SLOT


class Request(NamedTuple):
    """One question, whose names are signs in its text."""

    text: str
    verdict: Verdict
    roles: dict[str, str]  # by sign
    details: list[Slot]
    tags: dict[str, str]  # a grammar's own names for roles, by sign


class Replying:
    """The reply to one turn, as it grows."""

    def __init__(self, answers: Answers, names: Mapping[str, Found], context: Context) -> None:
        self._answers, self._knowledge, self._kinds = answers, answers.knowledge, answers.kinds
        self._names, self._context = names, context
        self._questions: list[Asked] = []
        self._conflicts: list[Premise] = []
        self._has_asked = False  # anything, and not just said thanks

    def add(self, request: Request) -> None:
        """Answer a question, once for each name that it is about."""
        slots = {sign: self._slot(role, self._names[sign]) for sign, role in request.roles.items()}
        subjects = [sign for sign, slot in slots.items() if slot.role in (NAME, TO)]
        self._has_asked |= not request.verdict.is_chatter
        if not request.verdict.type:
            self._questions.append(self._untyped(request, slots))
            if subjects:
                self._remember(slots[subjects[-1]])
            return
        places = _places_by_subject(request.text, slots)
        for sign in _asked_about(request.text, subjects) or [""]:
            subject = slots.get(sign) or self._earlier(TO if request.verdict.is_route else NAME)
            place = places.get(sign) or (None if sign else _first(slots, PLACE))
            subject = subject and self._narrowed(subject, place, request.verdict.type)
            if sign and subject and place and self._is_another(self._names[sign], subject, place):
                subject = Slot(subject.role, f"{place.text}的{subject.text}")
            own = {
                key: subject if key == sign else slot
                for key, slot in (slots if sign else {"": subject, **slots}).items()
                if key == sign or key not in subjects
            }
            self._questions.append(self._answered(request, own, subject, place))
            if subject:
                self._remember(subject)

    def reply(self, text: str) -> Reply:
        questions = self._questions or [_without_answer(Asked(text, None), *_nothing(text))]
        types = tuple(dict.fromkeys(each.type for each in questions if each.type))
        # After a question that was not understood, 那石林呢 must not bring back an older one.
        context = replace(self._context, types=types if self._has_asked else self._context.types)
        return Reply(text, tuple(questions), tuple(dict.fromkeys(self._conflicts)), context)

    def _slot(self, role: str, name: Found) -> Slot:
        places = (e for e in name.entities if role == PLACE and self._knowledge.is_place([e]))
        entities = tuple(places) or name.entities
        kinds = self._kinds[entities[0]] if entities else ()
        return Slot(role, name.text, next(iter(kinds), ""), entities)

    def _earlier(self, role: str) -> Slot | None:
        """Return the last name, for a question that has a pronoun or no name at all."""
        entities, unknown = self._context.entities, self._context.unknown
        text = unknown or "、".join(entities)
        return self._slot(role, Found(range(0), text, entities)) if text else None

    def _remember(self, subject: Slot) -> None:
        unknown = "" if subject.entities else subject.text
        self._context = replace(self._context, entities=subject.entities, unknown=unknown)

    def _narrowed(self, subject: Slot, place: Slot | None, question_type: str) -> Slot:
        """Keep those of its entities that the facts and the question's type favour."""
        entities, above = subject.entities, self._knowledge.ancestors
        if place:
            entities = (*(e for e in entities if above([e]) & {*place.entities}),) or entities
        entities = (*(e for e in entities if not above([e]) & {*entities}),) or entities
        answered = [e for e in entities if self._answers.answer(question_type, e)]
        kinds = {kind for each in answered for kind in self._kinds[each]}
        entities = (*(e for e in entities if kinds & {*self._kinds[e]}),) or entities
        is_earlier = subject.text == "、".join(subject.entities)
        text = "、".join(entities) if is_earlier else subject.text
        return self._slot(subject.role, Found(range(0), text, entities))

    def _is_another(self, name: Found, subject: Slot, place: Slot) -> bool:
        """Return whether a short name means one elsewhere, which the pack lacks: 北京的动物园."""
        if not place.entities:
            return name.text not in subject.entities
        return name.is_guess and self._knowledge.denies(subject.entities, place.entities)

    def _untyped(self, request: Request, slots: Mapping[str, Slot | None]) -> Asked:
        asked = self._asked(request, slots)
        return _without_answer(asked, "unknown_question", Message("unknown_question"))

    def _asked(self, request: Request, slots: Mapping[str, Slot | None]) -> Asked:
        verdict = request.verdict
        named = (replace(s, role=request.tags.get(k, s.role)) for k, s in slots.items() if s)
        text = SLOT.sub(lambda sign: self._names[sign[0]].text, request.text).strip()
        return Asked(
            text,
            verdict.type,
            (*named, *request.details),
            example=verdict.example,
            likeness=verdict.likeness,
        )

    def _answered(
        self,
        request: Request,
        slots: Mapping[str, Slot | None],
        subject: Slot | None,
        place: Slot | None,
    ) -> Asked:
        asked, question_type = self._asked(request, slots), request.verdict.type or ""
        entities = subject.entities if subject else ()
        if not (subject or question_type in self._answers.rules):
            return _without_answer(asked, "no_fact", Message("unknown_question"))
        if not self._answers.is_fixed(question_type):
            if not subject:
                return _without_answer(asked, "missing_name", Message("missing_name"))
            if not entities:
                message = Message("unknown_name", name=subject.text)
                return _without_answer(asked, "unknown_name", message)
            if len(entities) > 1:
                message = Message("ambiguous_name", names=self._told_apart(entities))
                return _without_answer(asked, "ambiguous_name", message)
        entity = entities[0] if len(entities) == 1 else ""
        correction, premises = self._correction(entity, place)
        found = self._answers.answer(question_type, entity)
        if found and correction and {each.relation for each in found[1]} == {premises[0].relation}:
            found = "", ()  # the correction has said where it is
        if found:
            return replace(asked, answer=correction + found[0], facts=premises + found[1])
        asked = replace(asked, answer=correction or None, facts=premises)
        return _without_answer(asked, "no_fact", Message("no_fact", name=entity))

    def _correction(self, entity: str, place: Slot | None) -> tuple[str, tuple[Fact, ...]]:
        if not (place and self._knowledge.denies([entity], place.entities)):
            return "", ()
        self._conflicts.append(Premise(entity, place.text, (*self._knowledge.homes[entity],)))
        return self._answers.correction(entity, place.entities)

    def _told_apart(self, entities: Sequence[str]) -> str:
        """Name them with their homes, since spoken alone they may all sound the same."""
        homes = [self._knowledge.homes.get(each, [""])[0] for each in entities[:MAX_LISTED]]
        return "，还是".join(
            f"{home}的{each}" if home and len({*homes}) > 1 and home not in each else each
            for home, each in zip(homes, entities, strict=False)
        )


def _asked_about(text: str, subjects: Sequence[str]) -> list[str]:
    """Return the last name, with those that are joined to it by 和 or stand in a list with it."""
    kept = list(subjects[-1:])
    for sign in reversed(subjects[:-1]):
        between = SLOT.sub("", text[text.index(sign) : text.index(kept[0])]).removesuffix("的")
        if between not in ("和", "跟", "与", "、", "，", "还有", "以及", "及"):
            break
        kept.insert(0, sign)
    return kept


def _places_by_subject(text: str, slots: Mapping[str, Slot]) -> dict[str, Slot]:
    """Give each place to the name that it stands before, or else to the one before it."""
    places, signs = {}, list(slots)
    for number, sign in enumerate(signs):
        if slots[sign].role == PLACE:
            after = text[text.index(sign) + 1 :]
            leads = signs[number + 1 :] and after.index(signs[number + 1]) <= len("那边的")
            places[signs[number + 1 if leads else max(number - 1, 0)]] = slots[sign]
    return places


def _first(slots: Mapping[str, Slot], role: str) -> Slot | None:
    return next((slot for slot in slots.values() if slot.role == role), None)


def _nothing(text: str) -> tuple[Reason, Message]:
    if text:
        return "unknown_question", Message("unknown_question")
    return "no_speech", Message("nothing_asked")


def _without_answer(asked: Asked, reason: Reason, message: Message) -> Asked:
    return replace(asked, reason=reason, message=translated(message, "zh"))
