"""Recognising a request's file, for as long as its client waits."""

import base64
import io
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import numpy as np
from starlette.requests import ClientDisconnect

from tingzhun.audio.decoding import decode
from tingzhun.audio.segmentation import find_segments
from tingzhun.core.errors import AudioError, FormatError
from tingzhun.core.evidence import TimedEvidence
from tingzhun.core.messages import Message, message_of, without_place
from tingzhun.core.replies import Context, Reply
from tingzhun.core.transcript import Utterance
from tingzhun.core.units import SAMPLE_RATE, Floats, Samples, Seconds
from tingzhun.question_service import within_a_turn
from tingzhun.runtime.priority import Urgency, checking, working
from tingzhun.server.openai.orders import Order
from tingzhun.server.service import Service

_MAX_REFERENCE: Seconds = 60  # of speech, past which a voice is known no better


class Transcription(Iterator[Utterance]):
    """A request's utterances, each of which may be taken on another thread."""

    def __init__(self, service: Service, order: Order, *, is_turn: bool = False) -> None:
        """A turn is one question's worth of speech, and its evidence is kept in `heard`."""
        if order.file is None:
            raise FormatError(Message("not_multipart"))
        self._service, self._abandoned, self._is_turn = service, order.abandoned, is_turn
        self._fields = fields = order.fields
        self._context = Context.of(fields.context)
        self.heard: list[TimedEvidence] = []
        self.length = 0.0
        self.notices: list[str] = []  # of slight damage, and of other tracks
        self._recognizer = service.workspace.models.with_proposer(service.proposer(fields.proposer))
        self.guidance = service.guidance(
            fields.domain, fields.grammar, fields.speaker, *fields.terms_and_topic()
        )
        self._utterances = self._recognise(order.file)

    def reply_to(self, utterances: Iterable[Utterance]) -> Reply:
        asker = self._service.asker(self.guidance)
        return asker.ask_all(utterances, self._context, self.guidance.grammar)

    def __next__(self) -> Utterance:
        while not self._service.running.acquire(timeout=0.1):
            self._check_awaited()
        try:
            with working(Urgency.REQUEST), checking(self._check_awaited):
                return next(self._utterances)
        finally:
            self._service.running.release()

    def _recognise(self, file: BinaryIO) -> Iterator[Utterance]:
        fields, recognizer = self._fields, self._recognizer
        chunks = self._counted(recognizer.read(file, fields.track, self._notice))
        heard: Iterable[TimedEvidence]
        guidance = self.guidance.without_replies() if self._is_turn else self.guidance
        if self._is_turn:
            heard = self.heard = [*recognizer.hear(find_segments([*within_a_turn(chunks)]))]
        else:
            heard = recognizer.hear(find_segments(chunks), keeps_audio=True)
        if fields.tells_speakers:
            known = zip(fields.known_speaker_names, fields.known_speaker_references, strict=True)
            voices = {name: self._voice(name, reference) for name, reference in known}
            yield from recognizer.search_all(heard, guidance, "auto", voices)
        else:
            yield from recognizer.search_all(heard, guidance)

    def _voice(self, name: str, reference: str) -> Floats:
        """Return the embedding of a speaker's sample, which is a data URL."""
        embeddings, length, model = [], 0.0, self._recognizer.acoustic_model
        try:
            file = io.BytesIO(base64.b64decode(reference.rpartition(",")[2]))
            for segment in find_segments(decode(file, lambda _: None)):
                heard = model.listen([segment], proposes=False)
                embeddings += [each.evidence.embeddings for each in heard]
                if (length := length + segment.duration) > _MAX_REFERENCE:
                    break
        except (AudioError, ValueError) as error:
            cause = without_place(message_of(error))
            raise AudioError(Message("bad_reference", name=name, cause=cause)) from error
        if not embeddings:
            raise AudioError(Message("bad_reference", name=name, cause=Message("no_speech")))
        return np.asarray(np.concatenate(embeddings).sum(axis=0, dtype=np.float32))

    def _counted(self, chunks: Iterator[Samples]) -> Iterator[Samples]:
        for chunk in chunks:
            self._check_awaited()  # silence runs no graph
            self.length += len(chunk) / SAMPLE_RATE
            yield chunk

    def _notice(self, notice: str) -> None:
        # Plain text and subtitles have no place for a warning, and clients show none.
        if (
            isinstance(notice, Message)
            and notice.code == "damaged"
            and not self._fields.allow_damaged
        ):
            raise AudioError(Message("damaged_upload", cause=notice.parameters["cause"]))
        self.notices.append(notice)

    def _check_awaited(self) -> None:
        if self._abandoned.is_set():
            raise ClientDisconnect
