"""The whole path from audio to text, for files and streams alike."""

import os
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from tingzhun.acoustic.alignment import decode_syllables
from tingzhun.acoustic.external.proposers import ProposerChoice, open_proposer
from tingzhun.acoustic.model import AcousticModel
from tingzhun.acoustic.tracks import choose_track
from tingzhun.audio.containers import Media, name_of
from tingzhun.audio.decoding import decode
from tingzhun.audio.endpoints import Segment
from tingzhun.audio.segmentation import batched, find_segments
from tingzhun.audio.streams import read_arrays
from tingzhun.core.errors import OtherTracksWarning
from tingzhun.core.evidence import TimedEvidence
from tingzhun.core.messages import Message
from tingzhun.core.options import (
    BERT,
    Channels,
    ChineseScript,
    Mode,
    Numbers,
    SpeakerCount,
    Style,
    check_choice,
    check_speaker_count,
)
from tingzhun.core.replies import NO_CONTEXT, Context
from tingzhun.core.transcript import Transcript, Utterance, join_text
from tingzhun.core.units import SAMPLE_RATE, Floats, Samples, Seconds
from tingzhun.diarization.turns import by_speaker, speech_of
from tingzhun.domain.asking.asker import asker_of
from tingzhun.domain.guidance import Guidance
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.masked_lm import MaskedLM
from tingzhun.language.pinyin import read
from tingzhun.language.styles import restyled
from tingzhun.language.syllables import Syllable
from tingzhun.language.tokens import is_han
from tingzhun.language.written_form import in_script, write_words
from tingzhun.runtime.checkpoint import Checkpoint
from tingzhun.search.pipeline import Searcher
from tingzhun.search.preceding import Preceding, continued
from tingzhun.search.result import SearchResult
from tingzhun.search.spellings import Spellings

Source = str | os.PathLike[str] | BinaryIO | ArrayLike
# A function is asked before each utterance, and so can switch speaker or topic between any two.
GuidanceSource = Guidance | Callable[[TimedEvidence], Guidance | None] | None

_LOOK_AHEAD: Seconds = 120  # of a recording's speech, from which the decoder's batches are made
_NAME_WAIT: Seconds = 120  # of a recording, in which a doubtful name may come again


class Recognizer:
    """Loads the models once, downloading and converting them on first use."""

    def __init__(
        self,
        *,
        mode: Mode = "accurate",
        script: ChineseScript = "simplified",
        numbers: Numbers = "digits",
        style: Style = "verbatim",
        whisper: str | Path | None = None,
        bert: str | Path = BERT,
        phone_model: str | Path | None = None,
        proposer: ProposerChoice | None = None,
        weights: str | Path | None = None,
        threads: int = 0,
        keep_lattices: bool = False,
    ) -> None:
        check_choice("mode", mode, Mode)
        check_choice("script", script, ChineseScript)
        check_choice("numbers", numbers, Numbers)
        check_choice("style", style, Style)
        self.script, self._numbers, self._style = script, numbers, style
        self._keep_lattices = keep_lattices
        self._lexicon = Lexicon()
        phones = Path(phone_model) if phone_model else None
        self.acoustic_model = AcousticModel.load(
            mode, whisper, phones, proposer, self._lexicon, threads
        )
        masked_lm = MaskedLM(Checkpoint(bert), threads)
        self.searcher = Searcher(
            self.acoustic_model.phone_model,
            self._lexicon,
            masked_lm,
            Path(weights) if weights else None,
        )

    def with_proposer(self, proposer: ProposerChoice | None) -> Self:
        """Return a recogniser that shares this one's models. None is fast mode."""
        twin = copy(self)
        twin.acoustic_model = replace(
            self.acoustic_model, proposer=open_proposer(proposer) if proposer else None
        )
        return twin

    def transcribe(
        self,
        source: Source,
        *,
        sample_rate: int = SAMPLE_RATE,
        channels: Channels = "mix",
        guidance: GuidanceSource = None,
        speakers: SpeakerCount = None,
        track: int | None = None,
    ) -> Transcript:
        """Recognise a file, or an array of [sample] or [sample, channel] at `sample_rate`."""
        found = self.utterances(
            source,
            sample_rate=sample_rate,
            channels=channels,
            guidance=guidance,
            speakers=speakers,
            track=track,
        )
        return Transcript(tuple(found))

    def utterances(
        self,
        source: Source,
        *,
        sample_rate: int = SAMPLE_RATE,
        channels: Channels = "mix",
        guidance: GuidanceSource = None,
        speakers: SpeakerCount = None,
        track: int | None = None,
    ) -> Iterator[Utterance]:
        """Yield the utterances that `transcribe` would give as they are done, keeping none.

        With `speakers`, none is done until all have been heard.
        """
        if speakers is not None:
            check_speaker_count(speakers, channels)
            self.acoustic_model.check_tells_speakers()
        heard = self.listen(
            source, sample_rate=sample_rate, channels=channels, track=track, keeps_audio=True
        )
        return self.search_all(heard, guidance, speakers)

    def search_all(
        self,
        heard: Iterable[TimedEvidence],
        guidance: GuidanceSource = None,
        speakers: SpeakerCount = None,
        voices: Mapping[str, Floats] | None = None,
    ) -> Iterator[Utterance]:
        """Search each utterance's evidence and, with `speakers`, divide it into turns.

        `voices` has the embeddings of speakers who are to go by their names.
        """
        results = self._with_sentences_joined(self._results(heard, guidance, _NAME_WAIT))
        found = (
            (own, each) for result, each in results if (own := self.write(result, each.speaker))
        )
        if speakers is None:
            yield from (utterance for utterance, _ in found)
        else:
            self.acoustic_model.check_tells_speakers()
            spoken = [(utterance, speech_of(utterance.words, [each])) for utterance, each in found]
            yield from by_speaker(spoken, check_speaker_count(speakers, "mix"), voices or {})

    def stream(
        self,
        chunks: Iterable[ArrayLike],
        *,
        sample_rate: int = SAMPLE_RATE,
        channels: Channels = "mix",
        guidance: GuidanceSource = None,
    ) -> Iterator[Utterance]:
        """Recognise arrays as they arrive, yielding each utterance as soon as a pause ends it."""
        check_choice("channels", channels, Channels)
        heard = self.hear(find_segments(read_arrays(chunks, sample_rate), channels), look_ahead=0)
        results = self._results(heard, guidance)
        return filter(None, (self.write(result, each.speaker) for result, each in results))

    def listen(
        self,
        source: Source,
        *,
        sample_rate: int = SAMPLE_RATE,
        channels: Channels = "mix",
        track: int | None = None,
        on_notice: Callable[[str], object] | None = None,
        keeps_audio: bool = False,
    ) -> Iterator[TimedEvidence]:
        """Run the acoustic model, the costly half. Its evidence can be searched many times.

        `on_notice` is told of damaged audio and of other tracks, in place of a warning. Only
        evidence that `keeps_audio` can be heard again with a speaker's examples.
        """
        check_choice("channels", channels, Channels)
        chunks = self.chunks_of(source, sample_rate, track, on_notice)
        return self.hear(find_segments(chunks, channels), keeps_audio=keeps_audio)

    def chunks_of(
        self,
        source: Source,
        sample_rate: int,
        track: int | None = None,
        on_notice: Callable[[str], object] | None = None,
    ) -> Iterable[Samples]:
        if isinstance(source, str | os.PathLike):
            return self.read(Path(source), track, on_notice)
        if hasattr(source, "read"):
            return self.read(cast(BinaryIO, source), track, on_notice)
        return read_arrays([source], sample_rate)

    def read(
        self, media: Media, track: int | None, on_notice: Callable[[str], object] | None
    ) -> Iterator[Samples]:
        """Decode a file's given track, or else the one that has its speech."""
        if track is None:
            track = self.choose_track(media, on_notice)
        yield from decode(media, on_notice, track)

    def choose_track(
        self, media: Media, on_notice: Callable[[str], object] | None = None
    ) -> int | None:
        """Return the track that has the speech, and tell of the others. None if there is one."""
        if not (choice := choose_track(self.acoustic_model, media)):
            return None
        track, notice = choice
        if on_notice:
            on_notice(notice)
        else:
            warning = Message("cause", place=name_of(media), cause=notice)
            warnings.warn(warning, OtherTracksWarning, stacklevel=2)
        return track

    def hear(
        self,
        segments: Iterable[Segment],
        look_ahead: Seconds = _LOOK_AHEAD,
        *,
        is_speech: bool = False,
        keeps_audio: bool = False,
    ) -> Iterator[TimedEvidence]:
        """Run the acoustic model on segments whose endpoints have been found."""
        for batch in batched(segments, look_ahead):
            yield from self.acoustic_model.listen(
                batch, is_speech=is_speech, keeps_audio=keeps_audio
            )

    def search(self, heard: TimedEvidence, guidance: GuidanceSource = None) -> Utterance | None:
        """Search an utterance's evidence alone. Return None if it turns out to hold no words."""
        [(result, _)] = self._results([heard], guidance)
        return self.write(result, heard.speaker)

    def transcribe_syllables(self, source: Source) -> list[list[Syllable]]:
        """Return a lone name's syllables: as they were heard, and as its likeliest words read."""

        heard = list(self.listen(source))
        if not heard:
            return []
        hidden = np.concatenate([each.evidence.hidden for each in heard])
        phones = self.searcher.phone_model.posteriors(hidden)
        spoken = "".join(each.spoken for each in map(self.search, heard) if each)
        ways = [
            decode_syllables(phones, self._lexicon.real_syllables),
            [*filter(None, read(spoken))],
        ]
        return [way for way in ways[: 1 + (ways[0] != ways[1] and is_han(spoken))] if way]

    def write(
        self, found: SearchResult, speaker: str | None, context: Context = NO_CONTEXT
    ) -> Utterance | None:
        """Turn a search's result into the written form. Return None if it has no words.

        A pack that has questions replies to it, in that context.
        """
        words = write_words(
            found.columns, found.marks, self._lexicon, found.understanding.terms, found.in_digits
        )
        if not words:
            return None
        utterance = Utterance(
            start=words[0].start,
            end=words[-1].end,
            speaker=speaker,
            text=join_text(word.text for word in words),
            words=words,
            columns=found.columns,
            lattice=found.lattice if self._keep_lattices else None,
            understanding=found.understanding,
        )
        if (guidance := found.guidance) and guidance.pack and guidance.questions:
            asker = asker_of(guidance.pack, self.searcher.masked_lm, self._lexicon)
            utterance = asker.with_reply(utterance, context, guidance.grammar)
        styled = restyled(utterance, self._numbers, self._style, self._lexicon)
        return styled and in_script(styled, self.script)

    def _results(
        self, heard: Iterable[TimedEvidence], guidance: GuidanceSource, wait: Seconds = 0
    ) -> Iterator[tuple[SearchResult, TimedEvidence]]:
        """Search each utterance, and give each name one spelling."""
        return Spellings().in_order(self._in_context(heard, guidance), self.searcher.speller, wait)

    def _in_context(
        self, heard: Iterable[TimedEvidence], guidance: GuidanceSource
    ) -> Iterator[tuple[SearchResult, TimedEvidence]]:
        """Search each utterance after the text of its channel so far."""
        preceding: defaultdict[str | None, Preceding] = defaultdict(tuple)
        for each in heard:
            chosen = (guidance(each) if callable(guidance) else guidance) or Guidance()
            result = self.searcher.search(each, chosen, preceding[each.speaker])
            examples = chosen.examples.choose(result.columns) if chosen.examples else ()
            if (again := self.acoustic_model.listen_again(each, examples)) is not each:
                result = self.searcher.search(again, chosen, preceding[each.speaker])
            preceding[each.speaker] = continued(preceding[each.speaker], result.columns)
            yield result, each

    def _with_sentences_joined(
        self, results: Iterable[tuple[SearchResult, TimedEvidence]]
    ) -> Iterator[tuple[SearchResult, TimedEvidence]]:
        """Hold each result back until the next shows whether its sentence goes on."""
        held = None
        for result, heard in results:
            if held:
                is_same = held[1].speaker == heard.speaker
                mark = self.searcher.mark_between(held[0], result) if is_same else None
                yield held if mark is None else (held[0].closed_with(mark), held[1])
            held = result, heard
        if held:
            yield held
