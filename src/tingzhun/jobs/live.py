"""Speech as it arrives. Capture fills a pool and never waits; a thread of its own recognises."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tingzhun.audio.endpoints import SETTLING_PAUSE, STEP_SAMPLES, Endpointer, Segment
from tingzhun.core.evidence import TimedEvidence
from tingzhun.core.options import SEGMENT_SECONDS
from tingzhun.core.replies import NO_CONTEXT, Context
from tingzhun.core.transcript import Column, Utterance, join_text
from tingzhun.core.units import SAMPLE_RATE, Samples, Seconds, to_samples
from tingzhun.jobs.destinations import Destination
from tingzhun.language.tokens import to_script
from tingzhun.recognizer import Recognizer
from tingzhun.runtime.priority import Urgency, in_turn, is_outranked, working
from tingzhun.search.result import SearchResult

_MAX_BACKLOG: Seconds = 600  # of speech in memory; past it, `feed` waits after saving
_FIRST_PARTIAL: Seconds = 0.6  # of a segment, whose margin is 0.26
_PARTIAL_EVERY: Seconds = 0.3

_WINDOW: Seconds = 3
_CUT_EDGE: Seconds = 0.5  # a window that opens mid-word hears its first syllables badly


@dataclass(frozen=True)
class Partial:
    text: str


@dataclass(frozen=True)
class Final:
    utterance: Utterance
    id: int | None  # in the workspace


@dataclass(frozen=True)
class TurnEnded:
    """All the text of the audio before `end_turn` has been given."""


@dataclass(frozen=True)
class Done:
    fault: Exception | None


Event = Partial | Final | TurnEnded | Done
_Result = list[tuple[TimedEvidence, SearchResult]]


class LiveStream:
    def __init__(
        self,
        recognizer: Callable[[], Recognizer],
        destination: Destination,
        tell: Callable[[Event], object],
        *,
        has_partials: bool = True,
        segment: Seconds = SEGMENT_SECONDS,
        context: Context = NO_CONTEXT,
    ) -> None:
        self._context = context  # of the questions that a pack is asked
        self._recognizer, self._destination, self._tell = recognizer, destination, tell
        self._has_partials, self._segment = has_partials, max(to_samples(segment), STEP_SAMPLES)
        self._endpointer, self._partials = Endpointer(), Partials()
        self._waiting: deque[Segment | TurnEnded] = deque()
        self._changed = threading.Condition()
        self._is_stopped = self._is_cancelled = self._is_fresh = False
        self._early: tuple[tuple[Seconds, int], _Result] | None = None
        self._next_partial = 0.0
        self.received = destination.length
        # Going over the last audio again gives the endpoints of a stream that was never broken.
        self._origin, self._pool = destination.last_audio()
        with self._changed:
            self._drain()
        destination.reopen(self._origin + self._endpointer.settled_until)
        self._thread = threading.Thread(target=self._work, name="tingzhun-live", daemon=True)
        self._thread.start()

    def feed(self, samples: Samples) -> bool:
        """Save samples and queue them. Return False if the stream has been stopped."""
        with self._changed:
            if self._is_stopped:
                return False
            self._destination.save(samples)
            self.received += len(samples) / SAMPLE_RATE
            self._pool = np.concatenate([self._pool, samples])
            if len(self._pool) >= self._segment:
                self._drain()
            self._changed.wait_for(lambda: self._is_stopped or self._backlog() < _MAX_BACKLOG)
        return True

    def end_turn(self) -> None:
        with self._changed:
            self._drain()
            self._destination.end_turn()
            self._waiting += [*self._endpointer.flush(), TurnEnded()]

    def finish(self) -> None:
        """Stop because the speech is over, and not because its connection was lost."""
        self._destination.end_turn()
        self.stop()

    def stop(self, *, cancel: bool = False) -> None:
        """Take no more audio. What has been fed is still recognised, unless that is cancelled."""
        with self._changed:
            if not self._is_stopped:
                self._pool = np.pad(self._pool, (0, -len(self._pool) % STEP_SAMPLES))
                self._drain()
                self._waiting += self._endpointer.flush()
            self._is_stopped, self._is_cancelled = True, self._is_cancelled or cancel
            self._changed.notify_all()

    def join(self) -> None:
        self._thread.join()

    def _drain(self) -> None:
        whole = len(self._pool) - len(self._pool) % STEP_SAMPLES
        for step in self._pool[:whole].reshape(-1, STEP_SAMPLES):
            self._waiting += self._endpointer.push(step)
        self._pool, self._is_fresh = self._pool[whole:], True
        self._changed.notify_all()

    def _backlog(self) -> Seconds:
        return sum(each.duration for each in self._waiting if isinstance(each, Segment))

    def _work(self) -> None:
        fault = None
        try:
            while task := self._next_task():
                task()
        except Exception as error:
            fault = error
        with self._changed:
            self._is_stopped = True
            self._changed.notify_all()
        try:
            self._destination.close(is_whole=not (fault or self._is_cancelled))
        except Exception as error:
            fault = fault or error
        self._tell(Done(fault))

    def _next_task(self) -> Callable[[], object] | None:
        with self._changed:
            while not self._is_cancelled:
                if self._waiting:
                    item = self._waiting.popleft()
                    self._changed.notify_all()
                    if isinstance(item, Segment):
                        return lambda: self._finish(item)
                    return lambda: self._tell(item)
                if self._is_stopped:
                    break
                if self._is_fresh and (task := self._optional_task()):
                    return task
                self._changed.wait()
        return None

    def _optional_task(self) -> Callable[[], object] | None:
        """Work on the open segment, which is the first thing to go under load."""
        self._is_fresh, pause = False, self._endpointer.pause
        if pause is None or is_outranked(Urgency.PARTIAL):
            return None
        is_due = self._has_partials and time.monotonic() >= self._next_partial
        segment = self._endpointer.peek() if pause >= SETTLING_PAUSE or is_due else None
        if segment is None or (self._early and self._early[0] == _key(segment)):
            return None
        if pause >= SETTLING_PAUSE:
            return lambda: self._anticipate(segment)
        is_worth_it = segment.duration >= _FIRST_PARTIAL and pause < SETTLING_PAUSE / 2
        return (lambda: self._sketch(segment)) if is_worth_it else None

    def _sketch(self, segment: Segment) -> None:
        started = time.monotonic()
        with working(Urgency.PARTIAL, gives_way=False):
            text = self._partials.text(self._recognizer(), segment)
        if text:
            self._tell(Partial(text))
        now = time.monotonic()
        self._next_partial = max(started + _PARTIAL_EVERY * bool(text), now + (now - started) / 2)

    def _anticipate(self, segment: Segment) -> None:
        """Recognise the open segment, so that its text is ready if the pause ends it."""
        self._early = _key(segment), self._recognise(segment)

    def _finish(self, segment: Segment) -> None:
        early, self._early, self._partials = self._early, None, Partials()
        finals: list[Event] = []
        for heard, found in (
            early[1] if early and early[0] == _key(segment) else self._recognise(segment)
        ):
            if utterance := self._recognizer().write(found, None, self._context):
                if reply := utterance.understanding.reply:
                    self._context = reply.context
                finals.append(Final(utterance, self._destination.keep(heard, found)))
        for event in finals or [Partial("")] * self._has_partials:
            self._tell(event)

    def _recognise(self, segment: Segment) -> _Result:
        with working(Urgency.LIVE), in_turn():
            moved = Segment(self._origin + segment.start, segment.samples)
            return [
                (each, self._destination.search(each)) for each in self._destination.hear(moved)
            ]


def _key(segment: Segment) -> tuple[Seconds, int]:
    return segment.start, len(segment.samples)


class Partials:
    def __init__(self) -> None:
        self._columns: list[Column] = []

    def text(self, recognizer: Recognizer, segment: Segment) -> str:
        window = segment.samples[-to_samples(_WINDOW) :]
        skipped = (len(segment.samples) - len(window)) / SAMPLE_RATE
        start = segment.start + skipped
        for heard in recognizer.acoustic_model.listen([Segment(start, window)], proposes=False):
            kept = [each for each in self._columns if skipped and each.start < start + _CUT_EDGE]
            edge = kept[-1].end if kept else 0
            fresh = recognizer.searcher.sketch(heard)
            self._columns = kept + [each for each in fresh if each.best and each.moment >= edge]
        return to_script(join_text(each.best for each in self._columns), recognizer.script)
