"""Rough text of an utterance that is still being said, at a cost that does not grow with it."""

from tingzhun.audio.endpoints import Segment
from tingzhun.core.transcript import Column, join_text
from tingzhun.core.units import SAMPLE_RATE, Seconds, to_samples
from tingzhun.language.script import to_script
from tingzhun.recognizer import Recognizer

_WINDOW: Seconds = 3
_CUT_EDGE: Seconds = 0.5  # a window that opens mid-word hears its first syllables badly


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
            fresh = recognizer.searcher.sketch(heard.evidence, start)
            self._columns = kept + [each for each in fresh if each.best and each.moment >= edge]
        return to_script(join_text(each.best for each in self._columns), recognizer.script)
