"""The groups of options that several commands share, and the types of single ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

from cyclopts import Parameter, Token, validators

from tingzhun.core.errors import OutputError
from tingzhun.core.messages import Message
from tingzhun.core.options import (
    BERT,
    LINE_WIDTH,
    MAX_SPEAKERS,
    Channels,
    ChineseScript,
    Mode,
    Numbers,
    Punctuation,
    SpeakerCount,
    Style,
    TextFormat,
    check_speaker_count,
)

if TYPE_CHECKING:
    from tingzhun.domain.guidance import Guidance
    from tingzhun.formats.transcripts.cues import CueStyle
    from tingzhun.formats.transcripts.rendering import Layout
    from tingzhun.recognizer import Recognizer
    from tingzhun.workspace.workspace import Workspace


def choice(choices: object) -> Parameter:
    """Accept one of a `Literal`'s values, in any letter case."""

    def convert(_: object, tokens: Sequence[Token]) -> str:
        if (value := tokens[0].value.lower()) not in get_args(choices):
            raise ValueError(Message("expected_choice", names=", ".join(get_args(choices))))
        return value

    return Parameter(converter=convert)


def _whole_number(_: object, tokens: Sequence[Token]) -> int:
    if not tokens[0].value.isdecimal():  # cyclopts itself would round 1.5
        raise ValueError(Message("expected_whole_number"))
    return int(tokens[0].value)


def _decimal(_: object, tokens: Sequence[Token]) -> float:
    if not tokens[0].value.replace(".", "", 1).isdecimal():
        raise ValueError(Message("expected_number"))
    return float(tokens[0].value)


def _speaker_count(_: object, tokens: Sequence[Token]) -> SpeakerCount:
    text = tokens[0].value
    if text.lower() != "auto" and not (text.isdecimal() and 0 < int(text) <= MAX_SPEAKERS):
        raise ValueError(Message("expected_speaker_count", maximum=MAX_SPEAKERS))
    return int(text) if text.isdecimal() else "auto"


WHOLE_NUMBER = Parameter(converter=_whole_number, metavar="N")
Count = Annotated[int, WHOLE_NUMBER]
Positive = Annotated[Count, Parameter(validator=validators.Number(gt=0))]
Amount = Annotated[float, Parameter(converter=_decimal, metavar="X")]
Overwrite = Annotated[bool, Parameter(help="Replace a file that is already there.")]
Manifest = Annotated[Path, Parameter(help="A table with the columns path and text.")]
PackName = Annotated[str, Parameter(help="A folder, or a built-in pack's name.")]
RecordingNumber = Annotated[Count, Parameter(help="Its number in `recordings list`.")]
TextOrJson = Annotated[Literal["txt", "json"], choice(Literal["txt", "json"])]
SeveralFiles = Annotated[list[Path], Parameter(consume_multiple=True)]
ScriptOption = Annotated[
    ChineseScript, choice(ChineseScript), Parameter(help="Which characters to write.")
]
NumbersOption = Annotated[
    Numbers, choice(Numbers), Parameter(help="spoken writes numbers as they were said.")
]
StyleOption = Annotated[
    Style, choice(Style), Parameter(help="clean leaves out fillers and stutters.")
]
Track = Annotated[
    int | None,
    WHOLE_NUMBER,
    Parameter(
        validator=validators.Number(gt=0),
        help="The audio track, from 1. Otherwise the one that has the speech.",
    ),
]
WorkspaceFolder = Annotated[
    Path | None,
    Parameter(help="The workspace's folder. Otherwise TINGZHUN_HOME, or the usual one."),
]


@Parameter(name="*", group="Models")
@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    mode: Annotated[Mode, choice(Mode)] = "accurate"
    "fast leaves out Whisper's decoder."
    whisper: str | None = None
    "turbo, small, a hub name or a folder. Otherwise the phone model's own, or the mode's."
    bert: str = BERT
    "A hub name or a folder."
    phone_model: Path | None = None
    "A folder made by `tingzhun train`."
    weights: Path | None = None
    "A file made by `tingzhun tune`."
    threads: Count = 0
    "0 is one for each core."

    def load(self, **others: Any) -> "Recognizer":
        """Load the models. `others` are further arguments of `Recognizer`."""
        from tingzhun.recognizer import Recognizer

        return Recognizer(**vars(self), **others)


@dataclass(frozen=True, kw_only=True)
class RecognizerOptions(ModelOptions):
    proposer: str | None = None
    "Another recogniser's name, folder or address, in place of Whisper's decoder."


@Parameter(name="*", group="Speaker's traits")
@dataclass(frozen=True, kw_only=True)
class TraitOptions:
    accent: str | None = None
    "south, southwest, min or taiwan, or pairs such as n=l,z=zh."
    gender: str | None = None
    "female or male."


@Parameter(name="*", group="Terms, topic and speaker")
@dataclass(frozen=True, kw_only=True)
class GuidanceOptions:
    terms: Annotated[list[Path], Parameter(show_default=False)] = field(default_factory=list)
    "A list or table of terms to find by their sound. May be repeated."
    domain: str | None = None
    "A pack's folder, or the built-in yunnan-tourism."
    grammar: Path | None = None
    "A JSGF file, in place of the pack's."
    term_weight: Amount = 1
    "How much a term's match counts. 0 turns terms off."
    topic: Path | None = None
    "An agenda, slides or minutes, as txt, md, rtf, docx, pptx, xlsx or pdf."
    speaker: str | None = None
    "Who speaks, as the workspace knows them."
    traits: TraitOptions = TraitOptions()
    workspace: WorkspaceFolder = None

    @property
    def reads_workspace(self) -> bool:
        return self.speaker is not None or self.workspace is not None

    def arguments(self) -> dict[str, Any]:
        """Return them as the arguments of `Guidance.load`."""
        return {
            "term_files": self.terms,
            "domain": self.domain,
            "grammar": self.grammar,
            "term_weight": self.term_weight,
            "topic": self.topic,
            **vars(self.traits),
        }

    def load(self, recognizer: Callable[[], "Recognizer"]) -> "Guidance":
        """Load the guidance, with what a workspace has learned if it or a speaker is named."""
        from tingzhun.domain.guidance import Guidance

        guidance = Guidance.load(**self.arguments())
        if not self.reads_workspace:
            return guidance
        from tingzhun.workspace.workspace import Workspace

        with Workspace(self.workspace, recognizer, create=False) as workspace:
            return workspace.guidance(self.speaker, guidance)


def _check_diarization(_: object, options: "DiarizationOptions") -> None:
    if options.speakers is not None:
        check_speaker_count(options.speakers, options.channels)


@Parameter(name="*", group="Who spoke", validator=_check_diarization)
@dataclass(frozen=True, kw_only=True)
class DiarizationOptions:
    channels: Annotated[Channels, choice(Channels)] = "mix"
    "split gives each channel its own speaker."
    speakers: Annotated[
        SpeakerCount, Parameter(converter=_speaker_count, metavar="auto|N", show_choices=False)
    ] = None
    "Tell voices apart. Give their number if you know it."


@Parameter(name="*", group="Writing")
@dataclass(frozen=True, kw_only=True)
class WritingOptions:
    script: ScriptOption = "simplified"
    numbers: NumbersOption = "digits"
    style: StyleOption = "verbatim"
    times: bool = False
    "In minutes, give each paragraph's time."
    line_width: Positive = LINE_WIDTH
    "The maximum width of a subtitle line, in characters. A Latin letter counts half."
    min_duration: Annotated[Amount, Parameter(alias="--least-duration")] = 0
    "The minimum duration of a subtitle, in seconds."
    punctuation: Annotated[Punctuation, choice(Punctuation)] = "keep"
    "In subtitles. trim drops it at line ends."
    no_names: bool = False
    "Leave speakers out of subtitles."

    def cue_style(self) -> "CueStyle":
        from tingzhun.formats.transcripts.cues import CueStyle

        return CueStyle(self.line_width, self.min_duration, self.punctuation, not self.no_names)

    def layout(self, path: Path) -> "Layout":
        """Return what the formats need in order to write a user's file's text."""
        from tingzhun.audio.containers import recorded_on, stated_length
        from tingzhun.formats.transcripts.minutes import Heading
        from tingzhun.formats.transcripts.rendering import Layout

        heading = Heading(path.stem, recorded_on(path), stated_length(path), self.times)
        return Layout(str(path), self.cue_style(), heading, source=path)


def output_format(given: str | None, output: Path | None, choices: object, usual: str) -> Any:
    """Return the format that was given, or else that of the output's suffix."""
    suffixes = {".zip" if each == "manifest" else f".{each}": each for each in get_args(choices)}
    form = given or (suffixes.get(output.suffix.lower()) if output else usual)
    if form is None:
        raise OutputError(Message("unknown_suffix", place=output, names=", ".join(suffixes)))
    if not output and form not in get_args(TextFormat):
        raise OutputError(Message("needs_output", form=form))
    return form


def open_workspace(
    folder: Path | None, models: RecognizerOptions = RecognizerOptions(), *, create: bool = False
) -> "Workspace":
    """Open a workspace. The usual folder is made when it is first needed; a mistyped one is not."""
    from tingzhun.workspace.workspace import Workspace

    workspace = Workspace(folder, models.load, create=create or not folder)
    workspace.background.looks_ahead = False  # this process ends before the next utterance
    return workspace
