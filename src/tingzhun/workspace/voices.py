"""Speakers, and the voice, wording and examples that each has been adapted to."""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from tingzhun.acoustic.examples import Examples
from tingzhun.core.errors import AudioError
from tingzhun.core.evidence import Evidence, ProposedToken, TimedEvidence
from tingzhun.core.transcript import join_text
from tingzhun.core.units import FRAME_SECONDS
from tingzhun.core.weights import Voice
from tingzhun.domain.guidance import Guidance, Wording
from tingzhun.learning.adaptation import MIN_LESSONS, Adaptation, adapt, verbatim_among
from tingzhun.learning.lessons import place_text
from tingzhun.search.pipeline import Searcher
from tingzhun.workspace.editing.drafts import Draft
from tingzhun.workspace.evidence_cache import EvidenceCache
from tingzhun.workspace.examples import MAX_SOURCES, are_helpful, examples_of
from tingzhun.workspace.models import Models
from tingzhun.workspace.storage.speakers import Speaker, StoredVoice
from tingzhun.workspace.storage.tables import Storage

_MAX_LESSONS = 600  # the latest
_VOICE_FORMAT = 2  # a stored voice with other parts is fitted again


class Voices:
    def __init__(self, storage: Storage, models: Models, evidence: EvidenceCache) -> None:
        self._storage, self._models, self._evidence = storage, models, evidence
        self._loaded: dict[str, tuple[str, Voice | None, tuple[Wording, ...]]] = {}
        self._examples: tuple[object, Examples] | None = None  # one speaker's, as they hold audio

    def add_to(self, base: Guidance, name: str) -> Guidance:
        """Add the speaker's traits, voice and wording. A voice for other models is fitted again."""
        speaker = self._storage.speakers.get(name)
        stored = self._storage.speakers.voice(speaker.name)
        if stored and stored.fingerprint != self._fingerprint(speaker):
            self.adapt(name)
            stored = self._storage.speakers.voice(speaker.name)
        accent, gender = base.accent or speaker.accent, base.gender or speaker.gender
        base = replace(base, accent=accent, gender=gender)
        if stored is None:
            return base
        loaded = self._loaded.get(speaker.name)
        if loaded is None or loaded[0] != stored.version:
            loaded = stored.version, stored.load(), self._wording(speaker.name, stored)
            self._loaded[speaker.name] = loaded
        _, voice, wording = loaded
        return replace(base, voice=voice, wording=(*base.wording, *wording))

    def adapt(self, name: str) -> Adaptation:
        """Fit a voice to the speaker's confirmed utterances. Searches use the old one meanwhile."""
        storage, searcher = self._storage, self._models.searcher()
        speaker = storage.speakers.get(name)
        name, fingerprint = speaker.name, self._fingerprint(speaker)
        storage.speakers.delete_stale_voice(name, fingerprint)
        current = self.add_to(Guidance(), name)
        drafts = storage.utterances.confirmed_of(name)
        groups = replace(current, voice=None, wording=())
        lessons, verbatim = [], []
        for draft in drafts[-_MAX_LESSONS:]:
            own = list(place_text(_spoken(draft), [*self._own_evidence(draft)], searcher))
            lessons += (kept := verbatim_among(own, searcher, groups))
            verbatim += [draft] if own and len(kept) == len(own) else []
        result = adapt(lessons, searcher, groups)
        sources = self._helpful(verbatim[-MAX_SOURCES:])
        with storage.transaction():
            now = {each.id: _spoken(each) for each in storage.utterances.confirmed_of(name)}
            if drafts and all(now.get(draft.id) == _spoken(draft) for draft in drafts):
                voice = result.voice or current.voice
                storage.speakers.save_voice(
                    *(name, fingerprint, voice, drafts),
                    uses_wording=result.uses_wording,
                    examples=[draft.id for draft in sources],
                )
        return replace(result, uses_examples=bool(sources))

    def examples(self, name: str) -> Examples | None:
        """Return the speaker's, if they were kept. The first call reads their audio."""
        stored = self._storage.speakers.voice(name)
        numbers = stored.examples if stored else []
        drafts = (self._storage.utterances.find(each, is_brief=True) for each in numbers)
        if not (sources := tuple(filter(None, drafts))):
            return None
        key, loaded = (stored, sources), self._examples
        if loaded is None or loaded[0] != key:
            self._examples = loaded = key, examples_of(sources, self._evidence, self._models)
        return loaded[1]

    def _helpful(self, sources: list[Draft]) -> list[Draft]:
        """Return the drafts if they pay as examples, and otherwise none."""
        model = self._models.recognizer().acoustic_model
        if len(sources) < MIN_LESSONS or not model.takes_examples:
            return []
        with suppress(AudioError):
            examples = examples_of(sources, self._evidence, self._models)
            if are_helpful(examples, sources, self._evidence, self._models):
                return sources
        return []

    def _wording(self, name: str, stored: StoredVoice) -> tuple[Wording, ...]:
        if not stored.uses_wording:
            return ()
        texts = self._storage.speakers.taught_texts(name, _MAX_LESSONS)
        return (Wording.of(texts, self._models.lexicon),)

    def _fingerprint(self, speaker: Speaker) -> str:
        phone_model = self._models.searcher().phone_model
        groups = phone_model.group_layer(speaker.accent, speaker.gender)
        return f"{_VOICE_FORMAT} {phone_model.fingerprint} {zlib.crc32(groups.tobytes())}"

    def _own_evidence(self, draft: Draft) -> Iterator[Evidence]:
        for heard in self._evidence.of(draft):
            shared = min(heard.end, draft.end) - max(heard.start, draft.start)
            if max(draft.start - heard.start, heard.end - draft.end) <= FRAME_SECONDS:
                yield heard.evidence
            elif shared > 3 * FRAME_SECONDS:
                yield _part(heard, draft, self._models.searcher())


def _spoken(draft: Draft) -> str:
    return join_text(column.best for column in draft.columns)


def _part(heard: TimedEvidence, draft: Draft, searcher: Searcher) -> Evidence:
    """Return the part of the evidence that lies in one half of a split utterance."""
    evidence = heard.evidence
    first, stop = (round((time - heard.start) / FRAME_SECONDS) for time in (draft.start, draft.end))
    _, anchors = searcher.align(evidence.hidden, evidence.proposal or ())
    own = tuple(
        ProposedToken(a.text, a.probabilities, a.mark) for a in anchors if first <= a.nucleus < stop
    )
    hidden = evidence.hidden[max(first, 0) : stop]
    return replace(evidence, hidden=hidden, proposal=evidence.proposal and own)
