"""Reading one turn: its names, its questions, and the type and roles of each."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import groupby, islice

from tingzhun.core.replies import Context, Slot
from tingzhun.core.transcript import Mention
from tingzhun.domain.asking.answers import Answers
from tingzhun.domain.asking.clauses import Clause, clauses_of, possible_pairs, with_statements
from tingzhun.domain.asking.details import details
from tingzhun.domain.asking.gazetteer import Found, Gazetteer
from tingzhun.domain.asking.intents import NAME as ANY_NAME
from tingzhun.domain.asking.question_types import QuestionTypes, Verdict, wording_of
from tingzhun.domain.asking.replying import Request
from tingzhun.domain.asking.roles import NAME, ROLES_OF_TAGS, TO, parse, roles_of, unlisted_origin
from tingzhun.domain.grammar import Grammar
from tingzhun.domain.questions import SLOT, numbered_sign
from tingzhun.language.disfluencies import disfluencies
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.tokens import to_script

_MIN_PART_SCORE = 0.4  # of both questions into which a clause is divided
# By which a question must score higher with a noun taken for its name, or for a part of that.
_MARGIN, _MARGIN_BESIDE_A_NAME = 0.15, 0.2
_MAX_PAIRS = 3
# These ask the last question again, of another name.
_ELLIPSIS = re.compile(
    "(?:那么?|还有|然后|那要是|要是|如果是?|换成|再说说|再看看|再问问|就?是)*"
    f"去?{ANY_NAME}(?:的?那个|那边|这边|的话|的|呢|又|怎么说)*[呢啊呀]?"
)
_IN_A_LIST = re.compile(f"({SLOT.pattern})(?:[，,]|或者?)(?={SLOT.pattern})")

Judged = tuple[Clause, Verdict]


class Turn:
    def __init__(
        self,
        text: str,
        mentions: Sequence[Mention],
        gazetteer: Gazetteer,
        types: QuestionTypes | None,
        answers: Answers,
        lexicon: Lexicon,
    ) -> None:
        self._gazetteer, self._types, self._answers = gazetteer, types, answers
        self._lexicon = lexicon
        self.names: dict[str, Found] = {}  # by their signs
        self._text = self._with_signs(text, mentions)

    def has_type(self, name: str) -> bool:
        return name in self._answers.rules or bool(self._types and name in self._types.names)

    def repeating(self, types: Iterable[str]) -> list[Request]:
        """Return those questions again, with no name of their own."""
        return [Request(self._text, self._given(each), {}, [], {}) for each in types]

    def by_grammar(self, grammar: Grammar) -> list[Request]:
        listed = {sign: (each.text, self._kinds_of([sign])) for sign, each in self.names.items()}
        if not (parsed := parse(grammar, self._text, listed)):
            return []
        whole = Clause(self._text, self._text)
        verdict = self._judge(whole)
        known = filter(self.has_type, (*parsed.tags[::-1], *parsed.roles.values(), parsed.rule))
        label = next(known, None) or (*parsed.tags[::-1], verdict.type or parsed.rule)[0]
        request = self._request(whole, verdict if label == verdict.type else self._given(label))
        tags = {sign: tag for sign, tag in parsed.roles.items() if tag != label}
        roles = {s: ROLES_OF_TAGS.get(tags.get(s, ""), role) for s, role in request.roles.items()}
        return [request._replace(roles=roles, tags=tags)]

    def by_meaning(self, context: Context) -> Iterator[Request]:
        judged: list[Judged] = []
        for clause in with_statements(self._clauses()):
            again = [verdict for _, verdict in judged[-1:]] or [*map(self._given, context.types)]
            if again and (self._is_elliptical(clause.asking) or self._is_elliptical(clause.whole)):
                judged += [(clause, verdict) for verdict in again]
            else:
                judged += self._divided(clause)
        # 从北海怎么去，坐什么车 asks one thing.
        for _, run in groupby(enumerate(judged), lambda each: each[1][1].type or each[0]):
            own = [each for _, each in run]
            if sum(bool(SLOT.search(part.asking)) for part, _ in own) < 2 or own[0][1].is_route:
                parts = zip(*dict.fromkeys(part for part, _ in own), strict=True)
                own = [(Clause(*map("".join, parts)), own[0][1])]
            for clause, verdict in own:
                yield self._request(self._with_own_subject(clause, verdict), verdict)

    def _with_signs(self, text: str, mentions: Sequence[Mention]) -> str:
        """Return the text without fillers, and with a sign in place of each name."""
        text = SLOT.sub("", to_script(text, "simplified"))
        heard = [replace(each, text=to_script(each.text, "simplified")) for each in mentions]
        parts, last = [], 0
        for found in self._gazetteer.find(text, heard):
            parts += [text[last : found.span.start], self._sign_for(found)]
            last = found.span.stop
        text = "".join([*parts, text[last:]])
        gone = disfluencies(text, self._lexicon)
        text = "".join(each for n, each in enumerate(text) if n not in gone)

        def listed(joint: re.Match[str]) -> str:
            is_in_a_list = re.search(r"(?:^|\W)$", text[: joint.start()]) or "或" in joint[0]
            return f"{joint[1]}、" if is_in_a_list and not self._is_place(joint[1]) else joint[0]

        return _IN_A_LIST.sub(listed, text)

    def _sign_for(self, name: Found) -> str:
        self.names[sign := numbered_sign(len(self.names))] = name
        return sign

    def _with_own_subject(self, clause: Clause, verdict: Verdict) -> Clause:
        """Mark an unknown name, such as 厕所 or 漓江的游船, that would get another's facts."""
        text = clause.asking
        if not (verdict.type and (span := self._gazetteer.other_subject(text, clause.whole))):
            return clause
        own = text[span.start : span.stop]
        said = SLOT.sub(lambda sign: self.names[sign[0]].text, own)
        named = text[: span.start] + self._sign_for(Found(span, said, ())) + text[span.stop :]
        changed = Clause(named, clause.whole.replace(text, named))
        other, margin = self._judge(changed), _MARGIN if said == own else _MARGIN_BESIDE_A_NAME
        is_better = other.type == verdict.type and other.score > verdict.score + margin
        return changed if is_better else clause

    def _clauses(self) -> list[tuple[str, bool]]:
        """Return the clauses, of which a mere 请问 or 你知道吗 counts as no question."""
        clauses = clauses_of(self._text)
        if sum(is_question for _, is_question in clauses) < 2:
            return clauses
        return [(each, asks and not self._is_chatter(each)) for each, asks in clauses]

    def _is_chatter(self, clause: str) -> bool:
        return not self._is_elliptical(clause) and self._judge(Clause(clause, clause)).is_chatter

    def _is_elliptical(self, clause: str) -> bool:
        """Return whether it only gives another name. A strange word alone is not taken for one."""
        is_named = any(self.names[sign].entities for sign in SLOT.findall(clause)) or "呢" in clause
        return is_named and _ELLIPSIS.fullmatch(wording_of(clause)) is not None

    def _divided(self, clause: Clause) -> list[Judged]:
        """Judge a clause as two questions if it surely is, and else as one."""
        before, _, after = clause.whole.partition(clause.asking)
        for first, second in islice(possible_pairs(clause.asking, self._lexicon), _MAX_PAIRS):
            one, other = (self._judge(Clause(each, each)) for each in (first, second))
            is_sure = all(each.type and each.score > _MIN_PART_SCORE for each in (one, other))
            if is_sure and (one.type != other.type or SLOT.search(second)):
                rest = self._divided(Clause(second, second + after))
                return [(Clause(first, before + first), one), *rest]
        return [(clause, self._judge(clause))]

    def _judge(self, clause: Clause) -> Verdict:
        if not self._types:
            return Verdict(None, 0)
        signs = SLOT.findall(clause.asking) or SLOT.findall(clause.whole)
        lead = "".join(signs[-1:]) * (not SLOT.search(clause.asking))
        wordings = [*dict.fromkeys(map(wording_of, (lead + clause.asking, clause.whole)))]
        return self._types.judge(wordings, self._kinds_of(signs))

    def _given(self, question_type: str) -> Verdict:
        return Verdict(question_type, 1, bool(self._types and question_type in self._types.routes))

    def _request(self, clause: Clause, verdict: Verdict) -> Request:
        text = clause.whole
        places = {s: self._is_place(s) or not name.entities for s, name in self.names.items()}
        roles = roles_of(text, places, is_route=verdict.is_route)
        subjects = {sign for sign, role in roles.items() if role in (NAME, TO)}
        if not subjects.isdisjoint(clause.asking):  # the others are only mentioned
            roles = {s: role for s, role in roles.items() if s not in subjects - {*clause.asking}}
        others = details(text, date.today())
        if verdict.is_route and (origin := unlisted_origin(text)):
            others.insert(0, Slot("from", origin))
        return Request(text, verdict, roles, others, {})

    def _is_place(self, sign: str) -> bool:
        return self._answers.knowledge.is_place(self.names[sign].entities)

    def _kinds_of(self, signs: Iterable[str]) -> list[str]:
        entities = (entity for sign in signs for entity in self.names[sign].entities)
        return [kind for entity in entities for kind in self._answers.kinds[entity]]
