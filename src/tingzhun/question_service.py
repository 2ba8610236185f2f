"""A pack's replies to spoken and typed questions."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tingzhun.audio.segmentation import find_segments
from tingzhun.core.errors import AudioError, FormatError
from tingzhun.core.messages import Message
from tingzhun.core.options import BERT
from tingzhun.core.replies import MAX_TURN_LENGTH, MAX_TURN_SECONDS, Context, Reply
from tingzhun.core.units import SAMPLE_RATE, Samples
from tingzhun.domain.asking.asker import Asker, asker_of
from tingzhun.domain.guidance import Guidance
from tingzhun.domain.pack import pack_version
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.masked_lm import MaskedLM
from tingzhun.runtime.checkpoint import Checkpoint

if TYPE_CHECKING:
    from tingzhun.recognizer import Recognizer, Source


class QuestionService:
    """Reads its pack again whenever that changes, and loads Whisper only once it is spoken to."""

    def __init__(
        self,
        pack: str | os.PathLike[str],
        recognizer: "Recognizer | Callable[[], Recognizer] | None" = None,
        *,
        grammar: str | os.PathLike[str] | None = None,
        bert: str | Path = BERT,
    ) -> None:
        """A recogniser that is given brings its own masked LM, in place of `bert`."""
        self._pack, self._grammar = os.fspath(pack), grammar
        self._recognizer, self._bert = recognizer, bert
        self._version: object = None
        self._current()

    def ask(
        self,
        audio: "Source | None" = None,
        *,
        text: str | None = None,
        context: Context | Mapping[str, Any] | str | None = None,
        sample_rate: int = SAMPLE_RATE,
    ) -> Reply:
        """Reply to a recording or to a text. `context` is that of the last reply."""
        if (audio is None) == (text is None):
            raise TypeError("give either audio or text")
        guidance, earlier = self._current(), Context.of(context)
        if audio is None:
            turn = checked_turn(text or "")
            return self._asker(guidance).ask(turn, earlier, guidance.grammar)
        recognizer = self._load_recognizer()
        chunks = list(within_a_turn(recognizer.chunks_of(audio, sample_rate)))
        heard = recognizer.hear(find_segments(chunks))
        utterances = recognizer.search_all(heard, guidance.without_replies())
        return self._asker(guidance).ask_all(utterances, earlier, guidance.grammar)

    def _current(self) -> Guidance:
        if (version := pack_version(self._pack, self._grammar)) != self._version:
            self._guidance = Guidance.load(domain=self._pack, grammar=self._grammar)
            self._version = version
        return self._guidance

    def _load_recognizer(self) -> "Recognizer":
        from tingzhun.recognizer import Recognizer

        if not isinstance(self._recognizer, Recognizer):
            load = self._recognizer
            self._recognizer = load() if load else Recognizer(bert=self._bert)
        return self._recognizer

    def _asker(self, guidance: Guidance) -> Asker:
        if self._recognizer is None or callable(self._recognizer):
            return asker_for(guidance, *self._text_models)
        searcher = self._recognizer.searcher
        return asker_for(guidance, searcher.masked_lm, searcher.lexicon)

    @cached_property
    def _text_models(self) -> tuple[MaskedLM, Lexicon]:
        return MaskedLM(Checkpoint(self._bert)), Lexicon()


def asker_for(guidance: Guidance, masked_lm: MaskedLM, lexicon: Lexicon) -> Asker:
    """Return the asker of a guidance's pack, which must have something to go by."""
    if not (guidance.pack and (guidance.questions or guidance.grammar)):
        raise FormatError(Message("no_questions"))
    return asker_of(guidance.pack, masked_lm, lexicon)


def checked_turn(text: str) -> str:
    if len(text) > MAX_TURN_LENGTH:
        raise FormatError(Message("turn_too_long", maximum=MAX_TURN_LENGTH))
    return text.encode(errors="replace").decode().strip()  # JSON may hold half a character


def within_a_turn(chunks: Iterable[Samples]) -> Iterator[Samples]:
    count = 0
    for chunk in chunks:
        if (count := count + len(chunk)) > MAX_TURN_SECONDS * SAMPLE_RATE:
            raise AudioError(Message("question_too_long", maximum=MAX_TURN_SECONDS))
        yield chunk
