"""Utterances in the shapes of OpenAI's answers."""

import math
import zlib
from collections.abc import Collection, Sequence
from statistics import fmean

from tingzhun.core.transcript import Utterance, join_text
from tingzhun.core.units import Seconds
from tingzhun.diarization.turns import is_machines_label, label_of
from tingzhun.formats.transcripts.json_output import times_to_json
from tingzhun.server.views import Json


def usage(length: Seconds) -> Json:
    return {"type": "duration", "seconds": math.ceil(length)}


def verbose(utterances: Sequence[Utterance], length: Seconds, details: Collection[str]) -> Json:
    result = {
        "task": "transcribe",
        "language": "chinese",
        "duration": round(length, 3),
        "text": join_text(each.text for each in utterances),
        "usage": usage(length),
    }
    if "segment" in details or not details:
        result["segments"] = [_segment(*each) for each in enumerate(utterances)]
    if "word" in details:
        result["words"] = [
            {"word": word.text.rstrip("，。？！、；： "), **times_to_json(word)}
            for each in utterances
            for word in each.words
        ]
    return result


def segment_by_speaker(number: int, utterance: Utterance) -> Json:
    """Return a diarized segment. OpenAI calls speakers without a name A, B and so on."""
    speaker = utterance.speaker or label_of(0)
    if is_machines_label(speaker):
        speaker = chr(ord("A") + int(speaker.split()[-1]) - 1)
    return {
        "type": "transcript.text.segment",
        "id": f"seg_{number}",
        "speaker": speaker,
        "text": utterance.text,
        **times_to_json(utterance),
    }


def _segment(number: int, utterance: Utterance) -> Json:
    data = utterance.text.encode()
    sureness = (max(column.candidates[0].probability, 1e-9) for column in utterance.columns)
    return {
        "id": number,
        "seek": 0,
        **times_to_json(utterance),
        "text": utterance.text,
        "tokens": [],  # the text is the search's, and not the decoder's
        "temperature": 0.0,
        "avg_logprob": round(fmean(map(math.log, sureness)), 4),
        "compression_ratio": round(len(data) / len(zlib.compress(data)), 3),
        "no_speech_prob": 0.0,  # audio without speech gives no segment
    }
