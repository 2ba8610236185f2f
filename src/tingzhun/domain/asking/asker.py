"""The path from a turn's text to its reply, for speech and typing alike."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache
from itertools import groupby, islice

from tingzhun.core.replies import MAX_TURN_LENGTH, NO_CONTEXT, Asked, Context, Reply, Slot
from tingzhun.core.transcript import Mention, Question, Utterance, join_text
from tingzhun.domain.asking.answers import Answers
from tingzhun.domain.asking.clauses import Clause, clauses_of, possible_pairs, with_statements
from tingzhun.domain.asking.details import details
from tingzhun.domain.asking.gazetteer import Found, Gazetteer
from tingzhun.domain.asking.intents import NAME as ANY_NAME
from tingzhun.domain.asking.intents import common_wordings
from tingzhun.domain.asking.question_types import QuestionTypes, Verdict, wording_of
from tingzhun.domain.asking.replying import Replying, Request
from tingzhun.domain.asking.roles import NAME, TO, parse, roles_of, unlisted_origin
from tingzhun.domain.asking.similarity import Encoder
from tingzhun.domain.grammar import Grammar
from tingzhun.domain.index import Content, PackIndex
from tingzhun.domain.questions import SLOT, numbered_sign
from tingzhun.language.disfluencies import disfluencies
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.masked_lm import MaskedLM
from tingzhun.language.tokens import to_script

_MIN_PART_SCORE = 0.4  # of both questions into which a clause is divided
_MARGIN = 0.15  # by which a question scores higher if one of its nouns is its name
_MAX_PAIRS = 3
_MIN_SLOT_CONFIDENCE = 0.8
# These ask the last question again, of another name.
_ELLIPSIS = re.compile(
    "(?:那么?|还有|然后|那要是|要是|如果是?|换成|再说说|再看看|再问问|[就我]?是?|我说的是|不是)*"
    f"(?:{ANY_NAME}我?(?:问|说)?的?是)?去?{ANY_NAME}(?:的?那个|那边|这边|的话|的|呢|又|怎么说)*[呢啊呀]?"
)

Names = dict[str, Found]  # by their signs in the text


class Asker:
    def __init__(self, pack: Content, encoder: Encoder, lexicon: Lexicon) -> None:
        self._lexicon, self._kinds = lexicon, pack.entity_kinds
        self.answers = Answers(pack.answers, pack.facts, pack.entity_kinds)
        patterns = pack.patterns
        self.types = QuestionTypes(patterns, pack.kinds, encoder) if patterns else None
        self._type_names = {*self.answers.rules, *(self.types.names if self.types else ())}
        wordings = [*common_wordings(), *(wording_of(each.text) for each in patterns)]
        self.gazetteer = Gazetteer(pack.names, wordings, lexicon)

    def ask(
        self,
        text: str,
        context: Context = NO_CONTEXT,
        grammar: Grammar | None = None,
        mentions: Sequence[Mention] = (),
    ) -> Reply:
        """Reply to a turn. `mentions` are the names that were heard in it, if it was spoken."""
        marked, names = self._with_signs(text, mentions)
        replying = Replying(self.answers, self._kinds, names, context)
        requests = grammar and self._by_grammar(marked, names, grammar)
        for request in requests or self._by_meaning(marked, names, context):
            replying.add(request)
        return replying.reply(text)

    def ask_all(
        self,
        utterances: Iterable[Utterance],
        context: Context = NO_CONTEXT,
        grammar: Grammar | None = None,
    ) -> Reply:
        """Reply to speech as one turn, whatever its pauses, or as several if it is long."""
        turns: list[list[Utterance]] = [[]]
        for utterance in utterances:
            if sum(len(each.text) for each in (*turns[-1], utterance)) > MAX_TURN_LENGTH:
                turns.append([])
            turns[-1].append(utterance)
        replies = []
        for turn in turns:
            mentions = [term for each in turn for term in each.understanding.terms]
            text = join_text(each.text for each in turn)
            replies.append(self.ask(text, context, grammar, mentions))
            context = replies[-1].context
        return Reply(
            join_text(each.text for each in replies),
            tuple(question for each in replies for question in each.questions),
            tuple(conflict for each in replies for conflict in each.conflicts),
            context,
        )

    def with_reply(
        self, utterance: Utterance, context: Context, grammar: Grammar | None
    ) -> Utterance:
        """Add the reply to an utterance's understanding, and its first sure question."""
        found = utterance.understanding
        reply = self.ask(utterance.text, context, grammar, found.terms)
        question = next(filter(None, (_as_heard(e, found.terms) for e in reply.questions)), None)
        return replace(utterance, understanding=replace(found, question=question, reply=reply))

    def _with_signs(self, text: str, mentions: Sequence[Mention]) -> tuple[str, Names]:
        """Return the text without fillers, and with a sign in place of each name."""
        text = SLOT.sub("", to_script(text, "simplified"))
        heard = [replace(each, text=to_script(each.text, "simplified")) for each in mentions]
        names, parts, last = {}, [], 0
        for number, found in enumerate(self.gazetteer.find(text, heard)):
            names[sign := numbered_sign(number)] = found
            parts += [text[last : found.span.start], sign]
            last = found.span.stop
        marked = "".join([*parts, text[last:]])
        gone = disfluencies(marked, self._lexicon)
        return "".join(each for n, each in enumerate(marked) if n not in gone), names

    def _by_grammar(self, text: str, names: Names, grammar: Grammar) -> list[Request]:
        listed = {sign: (each.text, self._kinds_of([each])) for sign, each in names.items()}
        if not (parsed := parse(grammar, text, listed)):
            return []
        labels = *parsed.tags[::-1], *parsed.roles.values(), parsed.rule
        label = next((each for each in labels if each in self.answers.rules), None)
        verdict = self._judge(Clause(text, text), names)
        if label or not verdict.type:
            label = label or (*parsed.tags[::-1], parsed.rule)[0]
            if label != verdict.type:
                verdict = Verdict(label, 1, verdict.is_route)
        request = self._request(Clause(text, text), verdict, names)
        tagged = {sign: tag for sign, tag in parsed.roles.items() if tag != verdict.type}
        return [request._replace(tags=tagged)]

    def _by_meaning(self, text: str, names: Names, context: Context) -> Iterator[Request]:
        judged: list[tuple[Clause, Verdict]] = []
        again = [each for each in dict.fromkeys(context.types) if each in self._type_names]
        for clause in with_statements(self._clauses(text, names)):
            earlier = [verdict for _, verdict in judged[-1:]]
            if _is_elliptical(clause.asking, names) and (earlier or again):
                verdicts = earlier or [Verdict(each, 1, self._is_route(each)) for each in again]
                judged += [(clause, verdict) for verdict in verdicts]
            else:
                judged += self._divided(clause, names)
        # 从北海怎么去，坐什么车 asks one thing.
        for _, run in groupby(enumerate(judged), lambda each: each[1][1].type or each[0]):
            own = [each for _, each in run]
            if sum(bool(SLOT.search(part.asking)) for part, _ in own) < 2 or own[0][1].is_route:
                parts = zip(*dict.fromkeys(part for part, _ in own), strict=True)
                own = [(Clause(*map("".join, parts)), own[0][1])]
            for clause, verdict in own:
                yield self._request(self._with_own_subject(clause, verdict, names), verdict, names)

    def _with_own_subject(self, clause: Clause, verdict: Verdict, names: Names) -> Clause:
        """Mark the 厕所 of 厕所怎么走 as an unknown name, or the last name would be meant."""
        text = clause.asking
        if SLOT.search(clause.whole) or not (noun := self.gazetteer.leading_noun(text)):
            return clause
        sign = numbered_sign(len(names))
        names[sign] = Found(noun, text[noun.start : noun.stop], ())
        named = text[: noun.start] + sign + text[noun.stop :]
        other = self._judge(Clause(named, named), names)
        if verdict.type and other.type == verdict.type and other.score > verdict.score + _MARGIN:
            return Clause(named, clause.whole.replace(text, named))
        return clause

    def _clauses(self, text: str, names: Names) -> list[tuple[str, bool]]:
        """Return the clauses, of which a mere 请问 or 你知道吗 counts as no question."""
        clauses = clauses_of(text)
        if sum(is_question for _, is_question in clauses) < 2:
            return clauses
        return [
            (each, is_question and not self._is_chatter(each, names))
            for each, is_question in clauses
        ]

    def _is_chatter(self, clause: str, names: Names) -> bool:
        if _is_elliptical(clause, names):
            return False
        verdict = self._judge(Clause(clause, clause), names)
        return verdict.is_chatter

    def _divided(self, clause: Clause, names: Names) -> list[tuple[Clause, Verdict]]:
        """Judge a clause as two questions if it surely is, and else as one."""
        before, _, after = clause.whole.partition(clause.asking)
        for first, second in islice(possible_pairs(clause.asking, self._lexicon), _MAX_PAIRS):
            one, other = (self._judge(Clause(each, each), names) for each in (first, second))
            is_sure = all(each.type and each.score > _MIN_PART_SCORE for each in (one, other))
            if is_sure and (one.type != other.type or SLOT.search(second)):
                return [
                    (Clause(first, before + first), one),
                    *self._divided(Clause(second, second + after), names),
                ]
        return [(clause, self._judge(clause, names))]

    def _judge(self, clause: Clause, names: Names) -> Verdict:
        if not self.types:
            return Verdict(None, 0)
        signs = SLOT.findall(clause.asking) or SLOT.findall(clause.whole)
        lead = "".join(signs[-1:]) * (not SLOT.search(clause.asking))
        wordings = [*dict.fromkeys(map(wording_of, (lead + clause.asking, clause.whole)))]
        return self.types.judge(wordings, self._kinds_of(names[each] for each in signs))

    def _request(self, clause: Clause, verdict: Verdict, names: Names) -> Request:
        text = clause.whole
        places = {
            sign: self.answers.knowledge.is_place(each.entities) or not each.entities
            for sign, each in names.items()
        }
        roles = roles_of(text, places, is_route=verdict.is_route)
        subjects = [sign for sign, role in roles.items() if role in (NAME, TO)]
        if any(sign in clause.asking for sign in subjects):  # the others are only mentioned
            roles = {
                s: role for s, role in roles.items() if s in clause.asking or s not in subjects
            }
        others = details(text, date.today())
        if verdict.is_route and (origin := unlisted_origin(text)):
            others.insert(0, Slot("from", origin))
        return Request(text, verdict, roles, others, {})

    def _is_route(self, question_type: str) -> bool:
        return self.types is not None and question_type in self.types.routes

    def _kinds_of(self, names: Iterable[Found]) -> list[str]:
        return [kind for each in names for e in each.entities for kind in self._kinds.get(e, ())]


def _is_elliptical(clause: str, names: Names) -> bool:
    """Return whether it only gives another name. A strange word alone is not taken for one."""
    is_named = any(names[sign].entities for sign in SLOT.findall(clause)) or "呢" in clause
    return is_named and _ELLIPSIS.fullmatch(wording_of(clause)) is not None


def _as_heard(asked: Asked, mentions: Sequence[Mention]) -> Question | None:
    """Return a question with its names as mentions, unless one is unknown or in doubt."""
    kinds = {slot.text: slot.kind for slot in asked.slots if slot.entities}
    slots = tuple(replace(each, kind=kinds[each.text]) for each in mentions if each.text in kinds)
    is_doubtful = any(each.confidence < _MIN_SLOT_CONFIDENCE for each in slots)
    if not (asked.type and asked.example) or asked.reason == "unknown_name" or is_doubtful:
        return None
    return Question(asked.type, asked.example, asked.likeness, slots)


@lru_cache(8)
def asker_of(pack: PackIndex, masked_lm: MaskedLM, lexicon: Lexicon) -> Asker:
    """Return a pack's asker, which is made once for as long as the pack stays the same."""
    return Asker(pack.content, encoder_of(masked_lm), lexicon)


encoder_of = lru_cache(2)(Encoder)
