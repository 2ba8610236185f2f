"""The path from a turn's text to its reply, for speech and typing alike."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from tingzhun.core.replies import MAX_TURN_LENGTH, NO_CONTEXT, Asked, Context, Reply
from tingzhun.core.transcript import Mention, Question, Utterance, join_text
from tingzhun.domain.asking.answers import Answers
from tingzhun.domain.asking.gazetteer import Gazetteer
from tingzhun.domain.asking.intents import common_wordings
from tingzhun.domain.asking.picking import pick
from tingzhun.domain.asking.question_types import QuestionTypes, wording_of
from tingzhun.domain.asking.replying import Replying
from tingzhun.domain.asking.similarity import Encoder
from tingzhun.domain.asking.turn import Turn
from tingzhun.domain.grammar import Grammar
from tingzhun.domain.index import Content, PackIndex
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.masked_lm import MaskedLM

_MIN_SLOT_CONFIDENCE = 0.8


class Asker:
    def __init__(self, pack: Content, encoder: Encoder, lexicon: Lexicon) -> None:
        self._lexicon, patterns = lexicon, pack.patterns
        self.answers = Answers(pack.answers, pack.facts, pack.entity_kinds)
        self._types = QuestionTypes(patterns, pack.kinds, encoder) if patterns else None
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
        turn = Turn(text, mentions, self.gazetteer, self._types, self.answers, self._lexicon)
        # A client may send anything, and the pack may have changed since.
        entities = tuple(each for each in context.entities if each in self.answers.kinds)
        types = tuple(each for each in dict.fromkeys(context.types) if turn.has_type(each))
        context = replace(context, entities=entities, types=types)
        if picked := pick(text, entities, self.answers.knowledge):
            context, requests = replace(context, entities=(picked,)), turn.repeating(types)
        else:
            requests = turn.by_grammar(grammar) if grammar else []
        replying = Replying(self.answers, turn.names, context)
        for request in requests or turn.by_meaning(context):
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
