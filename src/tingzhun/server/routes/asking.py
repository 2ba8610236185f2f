"""A pack's reply to a spoken or typed question. Nothing that is sent here is stored."""

import threading
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel

from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message, translated
from tingzhun.core.replies import Context
from tingzhun.core.transcript import Utterance
from tingzhun.domain.asking.asker import Asker
from tingzhun.domain.asking.pruning import MAX_READINGS, graphs_of, readings_of, worth_drawing
from tingzhun.formats.lattices.drawing import draw_graphs
from tingzhun.formats.transcripts.json_output import mention_to_json, reply_to_json
from tingzhun.question_service import checked_turn
from tingzhun.runtime.priority import Urgency, working
from tingzhun.search.best_sentences import best_sentences
from tingzhun.server.openai.fields import Fields
from tingzhun.server.openai.orders import Order, reading_order
from tingzhun.server.openai.transcription import Transcription
from tingzhun.server.parameters import ShortText
from tingzhun.server.service import Service, Serving
from tingzhun.server.views import Json

router = APIRouter(prefix="/api")


class Typed(BaseModel, extra="forbid"):
    domain: ShortText
    text: str
    context: Any = None
    grammar: ShortText | None = None


async def _order(service: Serving, request: Request) -> AsyncIterator[Order]:
    with service.admitting():
        if request.headers.get("content-type", "").lower().startswith("multipart/"):
            async with reading_order(request) as order:
                yield order
        else:  # whatever its type, since `curl -d` calls JSON a form
            typed = Typed.model_validate_json(await request.body())
            yield Order(Fields.model_construct(**dict(typed)), None, threading.Event())


@router.post("/ask")
def ask(service: Serving, order: Annotated[Order, Depends(_order)], explain: bool = False) -> Json:
    fields = order.fields
    if (order.file is None) == (fields.text is None):
        raise FormatError(Message("audio_or_text"))
    if not fields.domain:
        raise FormatError(Message("needs_domain", names=", ".join(service.offer.domains)))
    guidance = service.guidance(fields.domain, fields.grammar, None)
    asker, searcher = service.asker(guidance), service.workspace.models.searcher()
    if fields.text is not None:
        text, context = checked_turn(fields.text), Context.of(fields.context)
        with working(Urgency.REQUEST):
            answer = reply_to_json(asker.ask(text, context, guidance.grammar))
        if explain:
            readings = readings_of(text, asker, searcher.lexicon)
            answer |= {
                "terms": _typed_terms(text, asker),
                "graph": _graph(service, asker, readings),
            }
        return answer
    job = Transcription(service, order, is_turn=True)
    answer = reply_to_json(job.reply_to(utterances := list(job)))
    if explain:
        terms = [mention_to_json(term) for each in utterances for term in each.understanding.terms]
        answer |= {
            "terms": terms,
            "graph": _graph(service, asker, _heard(service, job, utterances)),
        }
    return answer


def _typed_terms(text: str, asker: Asker) -> list[Json]:
    """Return the names in the shape of heard ones, with those that would sound like them."""
    return [
        {
            "text": name,
            "entities": entities,
            "alternatives": [{"text": each} for each in asker.gazetteer.sounding_like(name)[1:]],
        }
        for _, name, entities, _ in asker.gazetteer.find(text)
        if entities
    ]


def _heard(service: Service, job: Transcription, utterances: Sequence[Utterance]) -> list[str]:
    """Return the longest utterance, and its likeliest texts in a search without the facts."""
    if not (said := max(utterances, key=lambda each: len(each.text), default=None)):
        return []
    longest = next(each for each in job.heard if each.end > said.start)
    with working(Urgency.REQUEST):
        unaided = replace(job.guidance, knowledge=None)
        found = service.workspace.models.searcher().search(longest, unaided)
    likeliest = best_sentences(found.lattice, 3 * MAX_READINGS)
    return [said.spoken, *worth_drawing(likeliest, service.asker(job.guidance))]


def _graph(service: Service, asker: Asker, readings: Sequence[str]) -> str | None:
    if not any(readings):
        return None
    graphs = graphs_of(readings, asker, service.workspace.models.lexicon)
    titles = Message("before_pruning"), Message("after_pruning")
    return draw_graphs(dict(zip(map(translated, titles), graphs, strict=True)))
