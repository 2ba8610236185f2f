"""The whole path from sound to text, for files and streams alike."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from numpy.typing import ArrayLike

from tingzhun.acoustic.encoder import Encoder
from tingzhun.acoustic.listener import Listener
from tingzhun.acoustic.phone_model import SHIPPED, PhoneModel
from tingzhun.acoustic.proposer import WhisperProposer
from tingzhun.audio.decoding import decode
from tingzhun.audio.samples import read_arrays
from tingzhun.audio.segments import batched, find_segments
from tingzhun.core.options import BERT, WHISPER, Channels, Mode, Script, check_choice
from tingzhun.core.transcript import Transcript, Utterance, join_text
from tingzhun.core.units import SAMPLE_RATE, Samples, Seconds
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.masked_lm import MaskedLM
from tingzhun.language.written_form import in_script, write_words
from tingzhun.runtime.checkpoint import Checkpoint
from tingzhun.search.searcher import Searcher

Source = str | os.PathLike[str] | ArrayLike

_LOOK_AHEAD: Seconds = 120  # of a recording's speech, from which the decoder's batches are made


class Recognizer:
    """Loads the models once, downloading and converting them on first use."""

    def __init__(
        self,
        *,
        mode: Mode = "accurate",
        script: Script = "simplified",
        whisper: str | Path = WHISPER,
        bert: str | Path = BERT,
        phone_model: str | Path | None = None,
        threads: int = 0,
        keep_lattices: bool = False,
    ) -> None:
        check_choice("mode", mode, Mode)
        check_choice("script", script, Script)
        self._script = script
        self._keep_lattices = keep_lattices
        self._lexicon = Lexicon()
        checkpoint = Checkpoint(whisper)
        phones = PhoneModel(Checkpoint(Path(phone_model or SHIPPED)), threads)
        proposer = (
            WhisperProposer(checkpoint, self._lexicon, threads) if mode == "accurate" else None
        )
        self.listener = Listener(Encoder(checkpoint, threads), phones, proposer)
        self.searcher = Searcher(phones, self._lexicon, MaskedLM(Checkpoint(bert), threads))

    def transcribe(
        self, source: Source, *, sample_rate: int = SAMPLE_RATE, channels: Channels = "mix"
    ) -> Transcript:
        """Recognise a file, or an array of [sample] or [sample, channel] at `sample_rate`."""
        return Transcript(
            tuple(self.utterances(source, sample_rate=sample_rate, channels=channels))
        )

    def utterances(
        self, source: Source, *, sample_rate: int = SAMPLE_RATE, channels: Channels = "mix"
    ) -> Iterator[Utterance]:
        """As `transcribe`, but yielding utterances as they are done, and keeping none."""
        if isinstance(source, str | os.PathLike):
            return self._recognise(decode(Path(source)), channels, _LOOK_AHEAD)
        return self._recognise(read_arrays([source], sample_rate), channels, _LOOK_AHEAD)

    def stream(
        self,
        chunks: Iterable[ArrayLike],
        *,
        sample_rate: int = SAMPLE_RATE,
        channels: Channels = "mix",
    ) -> Iterator[Utterance]:
        """Recognise arrays as they arrive, yielding each utterance as soon as a pause ends it."""
        return self._recognise(read_arrays(chunks, sample_rate), channels, look_ahead=0)

    def _recognise(
        self, chunks: Iterable[Samples], channels: Channels, look_ahead: Seconds
    ) -> Iterator[Utterance]:
        check_choice("channels", channels, Channels)
        for segments in batched(find_segments(chunks, channels), look_ahead):
            heard = self.listener.listen([segment.samples for segment in segments])
            for index, evidence in heard.items():
                found = self.searcher.search(evidence, segments[index].start)
                words = write_words(found.columns, found.marks, self._lexicon)
                if not words:
                    continue
                utterance = Utterance(
                    start=words[0].start,
                    end=words[-1].end,
                    speaker=segments[index].speaker,
                    text=join_text(word.text for word in words),
                    words=words,
                    columns=found.columns,
                    lattice=found.lattice if self._keep_lattices else None,
                )
                yield in_script(utterance, self._script)
