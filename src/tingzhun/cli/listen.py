"""`tingzhun listen`"""

import json
import os
import queue
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

from tingzhun.cli.console import needs_ascii_json, report, show
from tingzhun.cli.options import (
    Amount,
    GuidanceOptions,
    NumbersOption,
    Positive,
    RecognizerOptions,
    ScriptOption,
    StyleOption,
    TextOrJson,
    choice,
)
from tingzhun.core.errors import AudioError
from tingzhun.core.messages import Message
from tingzhun.core.options import SEGMENT_SECONDS, AudioEncoding

if TYPE_CHECKING:
    from tingzhun.jobs.live import Event


def listen(
    source: str | None = None,
    /,
    *,
    rate: Positive = 16_000,
    encoding: Annotated[AudioEncoding, choice(AudioEncoding)] = "pcm16",
    segment: Amount = SEGMENT_SECONDS,
    format: TextOrJson = "txt",
    script: ScriptOption = "simplified",
    numbers: NumbersOption = "digits",
    style: StyleOption = "verbatim",
    guidance: GuidanceOptions = GuidanceOptions(),
    models: RecognizerOptions = RecognizerOptions(),
) -> None:
    """Show live captions.

    Example: arecord -f S16_LE -r 8000 -t raw | tingzhun listen - --rate 8000

    Args:
        source: A microphone's name or number, or - for raw mono audio on standard input.
        rate: The sample rate of standard input, in Hz.
        encoding: The encoding of standard input.
        segment: Seconds of audio that the buffer pool gathers.
        format: json is a line for each utterance.
    """
    from tingzhun.audio.streams import RawDecoder
    from tingzhun.jobs.destinations import Nowhere
    from tingzhun.jobs.live import LiveStream

    rate, blocks = (rate, _piped()) if source == "-" else _microphone(source)
    decoder = RawDecoder(encoding if source == "-" else "pcm16", rate)
    recognizer, captions = (
        models.load(script=script, numbers=numbers, style=style),
        _Captions(is_json=format == "json"),
    )
    guided = guidance.load(lambda: recognizer)
    stream = LiveStream(
        lambda: recognizer,
        Nowhere(lambda: recognizer, lambda: guided),
        captions.tell,
        has_partials=captions.has_partials,
        segment=segment,
    )
    report(Message("listening"))
    try:
        with suppress(KeyboardInterrupt):  # the last words are still to be shown
            for block in blocks:
                if not stream.feed(decoder.decode(block)):
                    break
        stream.feed(decoder.flush())
    finally:
        stream.stop()
        stream.join()
    if captions.fault:
        raise captions.fault


class _Captions:
    def __init__(self, *, is_json: bool) -> None:
        self._is_json, self._shown = is_json, 0
        self.has_partials = sys.stdout.isatty() and not is_json
        self.fault: Exception | None = None

    def tell(self, event: "Event") -> None:
        from tingzhun.formats.transcripts.json_output import utterance_to_json
        from tingzhun.jobs.live import Done, Final, Partial

        match event:
            case Partial(text):
                self._line(text[-(shutil.get_terminal_size().columns // 2 - 1) :], "")
            case Final(utterance) if self._is_json:
                record = utterance_to_json(utterance)
                show(f"{json.dumps(record, ensure_ascii=needs_ascii_json())}\n")
            case Final(utterance):
                self._line(utterance.text, "\n")
            case Done(fault):
                self.fault = fault

    def _line(self, text: str, end: str) -> None:
        """Spaces rub out the last partial, since old Windows consoles know no escape codes."""
        rubbed = f"\r{'  ' * self._shown}\r" if self._shown else ""
        show(rubbed + text + end)
        self._shown = 0 if end else len(text)


def _piped() -> Iterator[bytes]:
    while block := os.read(sys.stdin.fileno(), 1 << 16):
        yield block


def _microphone(name: str | None) -> tuple[int, Iterator[bytes]]:
    try:
        import sounddevice
    except OSError as error:
        raise AudioError(Message("needs_portaudio", place=error)) from error
    device = int(name) if name and name.isdecimal() else name
    captured: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    try:
        microphone = sounddevice.RawInputStream(
            device=device,
            channels=1,
            dtype="int16",
            callback=lambda data, *_: captured.put(bytes(data)),
        )
    except (ValueError, sounddevice.PortAudioError) as error:
        names = [each["name"] for each in sounddevice.query_devices() if each["max_input_channels"]]
        listed = ", ".join(names) or Message("none")
        raise AudioError(Message("no_microphone", cause=error, listed=listed)) from error

    def blocks() -> Iterator[bytes]:
        try:
            with microphone:
                while microphone.active:
                    with suppress(queue.Empty):  # Windows lets no Ctrl+C into an endless wait
                        yield captured.get(timeout=0.5)
        except sounddevice.PortAudioError as error:
            raise AudioError(Message("microphone_failed", cause=error)) from error
        raise AudioError(Message("microphone_stopped"))

    return round(microphone.samplerate), blocks()
