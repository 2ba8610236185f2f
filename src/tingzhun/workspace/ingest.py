"""From a recording's audio to its first drafts."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from tingzhun.audio.containers import tracks_of
from tingzhun.audio.decoding import decode
from tingzhun.audio.endpoints import MAX_SEGMENT_SECONDS, Segment
from tingzhun.audio.segmentation import find_segments, mono
from tingzhun.audio.wave_files import wave_length
from tingzhun.core.errors import WorkspaceError
from tingzhun.core.evidence import TimedEvidence
from tingzhun.core.messages import Message
from tingzhun.core.options import check_speaker_count
from tingzhun.core.transcript import join_text
from tingzhun.core.units import Samples, Seconds, to_samples
from tingzhun.search.result import SearchResult
from tingzhun.workspace.background import Background
from tingzhun.workspace.diarizer import Diarizer
from tingzhun.workspace.editing.drafts import SAME_TIME, Draft
from tingzhun.workspace.editing.merging import cells_of
from tingzhun.workspace.editing.number_forms import in_form
from tingzhun.workspace.evidence_cache import EvidenceCache
from tingzhun.workspace.models import Models
from tingzhun.workspace.namesakes import outvoted
from tingzhun.workspace.playback import Playback
from tingzhun.workspace.redecoding import Redecoder
from tingzhun.workspace.storage.recordings import Recording
from tingzhun.workspace.storage.tables import Storage

MAX_GAP_SECONDS = 300

_MIN_REST: Seconds = 0.3  # of a segment; less is only its margin


class Ingest:
    def __init__(
        self,
        storage: Storage,
        models: Models,
        evidence: EvidenceCache,
        redecoder: Redecoder,
        diarizer: Diarizer,
        background: Background,
        playback: Playback,
    ) -> None:
        self._storage, self._models, self._evidence = storage, models, evidence
        self._recordings, self._utterances = storage.recordings, storage.utterances
        self._redecoder, self._diarizer, self._background = redecoder, diarizer, background
        self._playback = playback
        # Held by whoever is recognising a recording, or adding audio to it.
        self.claims: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)
        # By recording and channel, with its utterance's id, as its sentence may go on.
        self._last_results: dict[int, dict[str | None, tuple[int, SearchResult]]] = defaultdict(
            dict
        )

    def hear(
        self, recording: int, segments: Iterable[Segment], *, is_speech: bool = False
    ) -> Iterator[TimedEvidence]:
        found = self._recordings.get(recording)
        recognizer = self._models.with_proposer(found.options.get("proposer"))
        name = recognizer.acoustic_model.proposer_name
        if name and name != found.options.get("proposer"):
            self._recordings.set_option(recording, "proposer", name)
        return recognizer.hear(segments, is_speech=is_speech)

    def recognise(
        self,
        recording: Recording,
        heard: Iterable[TimedEvidence] | None = None,
        on_notice: Callable[[str], object] | None = None,
    ) -> Recording:
        for _ in self.steps(recording, heard, on_notice):
            pass
        return self._recordings.get(recording.id)

    def steps(
        self,
        recording: Recording,
        heard: Iterable[TimedEvidence] | None = None,
        on_notice: Callable[[str], object] | None = None,
    ) -> Iterator[None]:
        """Recognise what is left of it. It can be given up wherever it yields."""
        if recording.is_live and not wave_length(recording.audio):
            heard = ()
        recording = self.settle_track(recording)
        with closing(decode(recording.audio, on_notice, recording.track)) as chunks:
            if heard is None:
                segments = find_segments(chunks, recording.options["channels"])
                heard = self.hear(recording.id, self.without_text(recording.id, segments))
            for each in heard:
                self.keep(recording.id, each, self.search(recording.id, each))
                yield
        self.finish(recording.id)

    def settle_track(self, recording: Recording) -> Recording:
        """Choose among a new recording's tracks, once and for all, and note that it has others."""
        if recording.track or recording.utterances or recording.is_live:
            return recording
        if len(tracks_of(recording.audio)) > 1:  # or the models need not be loaded yet
            note = partial(self._recordings.set_note, recording.id)
            track = self._models.recognizer().choose_track(recording.audio, note)
            self._recordings.set_option(recording.id, "track", track)
            self._playback.drop(recording.id)  # a page may have asked for the default meanwhile
        return self._recordings.get(recording.id)

    def without_text(self, recording: int, segments: Iterable[Segment]) -> Iterator[Segment]:
        """Yield the parts of segments that come after the last stored utterance."""
        for each in segments:
            done = self._utterances.reached(recording, each.speaker) - each.start
            if done <= SAME_TIME:
                yield each
            elif each.duration - done > _MIN_REST:
                yield each.between(to_samples(done), len(each.samples))

    def label_meanwhile(self, recording: int) -> None:
        """Give a live recording's utterances their speakers, in the background."""
        if (speakers := self._speakers(recording)) != "off":
            count = check_speaker_count(speakers, "mix")
            self._background.do_latest(recording, partial(self._diarizer.sketch, recording, count))

    def search(self, recording: int, heard: TimedEvidence) -> SearchResult:
        """Search with the recording's settings as they are now. Nothing is stored."""
        return self._redecoder.search_stretch(self._empty(recording, heard), heard)

    def keep(self, recording: int, heard: TimedEvidence, found: SearchResult) -> Draft | None:
        draft = self._draft(recording, heard, found)
        before = self._utterances.before(draft)
        number, last = self._last_results[recording].get(draft.channel, (0, found))
        is_next = before is not None and before.id == number
        mark = self._models.searcher().mark_between(last, found) if is_next else None
        with self._storage.transaction():  # another process may be resuming it too
            is_new = (
                self._utterances.reached(recording, draft.channel) <= (draft.start + draft.end) / 2
            )
            if not (draft.text and is_new):
                return None
            if before and mark is not None and self._utterances.find(before.id) == before:
                self._join_sentence(before, mark)
            draft = self._utterances.save(draft)
            self._last_results[recording][draft.channel] = draft.id, found
            self._diarizer.remember(draft, heard.evidence.embeddings.sum(axis=0, dtype=np.float32))
        if rivals := outvoted(self._storage, self._models.searcher().speller, draft):
            self._background.refresh(rivals)
        return draft

    def adopt(
        self, recording: int, heard: Iterable[TimedEvidence], drafts: Iterable[Draft]
    ) -> None:
        """Store drafts that were made elsewhere, with their evidence."""
        for each in heard:
            self._evidence.put(recording, each.speaker, each.start, [each])
        with self._storage.transaction():
            for draft in drafts:
                self._utterances.save(replace(draft, recording=recording, is_delivered=True))
            self._recordings.change(recording, is_complete=True)

    def finish(self, recording: int, *, anew: bool = False) -> None:
        """Tell the recording's speakers apart as its options ask, and mark it complete.

        `anew` is at the operator's wish, and so also splits what she has edited.
        """
        speakers = self._speakers(recording)
        if speakers == "off":
            self._utterances.clear_guesses(recording)
        else:
            count = check_speaker_count(speakers, "mix")
            for name in self._diarizer.label(recording, count, anew=anew):
                # What has been learned of them applies from now on.
                self._background.refresh(self._utterances.guessed_with_voice(recording, name))
        self._background.hear_again(self._utterances.with_voices(recording))
        self._recordings.change(recording, is_complete=True)
        self._last_results.pop(recording, None)
        self._storage.search_index.catch_up()

    def gap(self, recording: int, start: Seconds, end: Seconds, recognises: bool) -> list[Draft]:
        """Return unsaved drafts for a stretch that the operator takes for speech."""
        found = self._recordings.get(recording)
        if not (
            start < end <= start + MAX_GAP_SECONDS and (found.is_complete or start < found.reached)
        ):
            raise WorkspaceError(Message("bad_gap", maximum=MAX_GAP_SECONDS))
        self._utterances.check_free(recording, start, end)
        gap = Draft(0, recording, start, end, (), ((start, end),), None, found.speaker, found.topic)
        if not len(samples := self._evidence.samples(gap, start, end)):
            raise WorkspaceError(Message("past_the_end"))
        drafts = (
            [d for d in self._drafts_in(recording, start, samples) if d.text]
            if recognises
            else [gap]
        )
        if not drafts:
            raise WorkspaceError(Message("nothing_heard"))
        return drafts

    def _join_sentence(self, before: Draft, mark: str) -> None:
        """Give an utterance the mark with which its sentence goes on, unless it is in use."""
        if not (before.revision or before.is_delivered):
            last = max(index for index, cell in enumerate(before.cells) if cell.column.best)
            cells = list(before.cells)
            cells[last] = replace(cells[last], mark=mark)
            self._utterances.save(replace(before, cells=tuple(cells)))

    def _speakers(self, recording: int) -> Any:
        """Return "auto", "off" or a count."""
        options = self._recordings.get(recording).options
        if (speakers := options.get("speakers", "off")) is not None:
            return speakers
        # The server's default, which must not fail on weights with no head.
        has_model = self._models.recognizer().acoustic_model.speaker_model is not None
        return "auto" if has_model and options["channels"] == "mix" else "off"

    def _drafts_in(self, recording: int, start: Seconds, samples: Samples) -> Iterator[Draft]:
        whole = np.concatenate(list(mono([samples])))
        segments = list(find_segments([samples])) or [
            Segment(
                MAX_SEGMENT_SECONDS * number, whole[first : first + to_samples(MAX_SEGMENT_SECONDS)]
            )
            for number, first in enumerate(range(0, len(whole), to_samples(MAX_SEGMENT_SECONDS)))
        ]
        moved = (replace(each, start=start + each.start) for each in segments)
        for heard in self.hear(recording, moved, is_speech=True):
            yield self._draft(recording, heard, self.search(recording, heard))

    def _draft(self, recording: int, heard: TimedEvidence, found: SearchResult) -> Draft:
        self._evidence.put(recording, heard.speaker, heard.start, [heard])
        if self._recordings.get(recording).options.get("proposer"):
            text = join_text(token.text + token.mark for token in heard.evidence.proposal or ())
            self._storage.proposals.save(recording, heard.speaker, heard.start, text)
        return replace(
            self._empty(recording, heard),
            cells=in_form(
                cells_of(found, self._models.lexicon), self._recordings.numbers(recording)
            ),
            conflicts=found.understanding.conflicts,
        )

    def _empty(self, recording: int, heard: TimedEvidence) -> Draft:
        now = self._recordings.get(recording)
        source = round(heard.start, 3), round(heard.end, 3)
        return Draft(0, recording, *source, (), (source,), heard.speaker, now.speaker, now.topic)
