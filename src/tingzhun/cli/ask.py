"""`tingzhun ask`"""

import json
from pathlib import Path

from tingzhun.cli.console import needs_ascii_json, show
from tingzhun.cli.options import PackName, RecognizerOptions, TextOrJson
from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message


def ask(
    pack: PackName,
    audio: Path | None = None,
    /,
    *,
    text: str | None = None,
    context: str | None = None,
    grammar: Path | None = None,
    format: TextOrJson = "json",
    models: RecognizerOptions = RecognizerOptions(),
) -> None:
    """Answer a spoken or typed question from a pack's facts.

    Example: tingzhun ask yunnan-tourism --text 大理有什么景点

    Args:
        audio: A recording of the question.
        text: The question, in place of a recording.
        context: The last reply's context, as JSON.
        grammar: A JSGF file, in place of the pack's.
        format: txt gives only what there is to say.
    """
    from tingzhun.formats.transcripts.json_output import reply_to_json
    from tingzhun.question_service import QuestionService

    if (audio is None) == (text is None):
        raise FormatError(Message("audio_or_text"))
    service = QuestionService(pack, models.load, grammar=grammar, bert=models.bert)
    reply = service.ask(audio, text=text, context=context)
    if format == "json":
        show(json.dumps(reply_to_json(reply), ensure_ascii=needs_ascii_json(), indent=2) + "\n")
    else:
        show("".join(f"{each.answer or ''}{each.message or ''}\n" for each in reply.questions))
