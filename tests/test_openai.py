import base64
import json
import time
from contextlib import closing
from http.client import HTTPConnection

import openai
import pytest
import urllib3
from serving import serving, until
from sounds import TEXTS, bare, joined, path_of, save

from tingzhun import Workspace
from tingzhun.server.service import Limits


@pytest.fixture
def client(server):
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key="none", max_retries=0) as client:
        yield client


def transcribe(client, path, **options):
    return client.audio.transcriptions.create(model="whisper-1", file=path, **options)


def test_every_format_gives_the_python_calls_text_and_stores_nothing(client, recognizer, home):
    path = path_of("meeting")
    before = {each: each.stat().st_mtime_ns for each in home.rglob("*") if each.is_file()}
    text = recognizer.transcribe(path).text
    assert transcribe(client, path, language="zh", temperature=0).text == text
    assert transcribe(client, path, response_format="text") == f"{text}\n"
    assert transcribe(client, path, response_format="srt").startswith("1\n00:00:00,")
    assert transcribe(client, path, response_format="vtt").startswith("WEBVTT")
    verbose = transcribe(
        client, path, response_format="verbose_json", timestamp_granularities=["word", "segment"]
    )
    type(verbose).model_validate(verbose.model_dump())
    assert [each.text for each in verbose.segments] == [text]
    assert "".join(each.word for each in verbose.words) == bare(text)
    assert 0 < verbose.words[0].end < verbose.words[-1].end <= verbose.duration
    assert before == {each: each.stat().st_mtime_ns for each in home.rglob("*") if each.is_file()}


def test_models(client):
    assert [each.id for each in client.models.list()] == [client.models.retrieve("tingzhun").id]


@pytest.mark.parametrize(
    "options",
    [
        {"keywords": ["章雯博"]},
        {"prompt": "章雯博、季度报告"},
        {"prompt": "本次会议由项目经理章雯博主持，章雯博汇报了进度。"},
    ],
)
def test_keywords_and_prompts_guide_it(client, options):
    assert "章雯博" in transcribe(client, path_of("manager"), **options).text


def test_streaming_and_speakers(client, tmp_path):
    path = save(tmp_path / "two.wav", joined("weather", 1.0, "travel"))
    *deltas, done = transcribe(client, path, stream=True)
    assert len(deltas) == 2
    assert "".join(each.delta for each in deltas) == done.text
    assert transcribe(client, path, response_format="diarized_json").segments[0].speaker == "A"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"file": ("a.wav", b"not sound"), "stream": True}, "not an audio"),
        ({"language": "en"}, "only Mandarin"),
        ({"response_format": "pdf"}, "response_format"),
        ({"extra_body": {"domain": "nowhere"}}, "yunnan-tourism"),
    ],
)
def test_errors_have_openais_shape(client, options, cause):
    with pytest.raises(openai.BadRequestError) as caught:
        client.audio.transcriptions.create(**{"model": "x", "file": path_of("yes")} | options)
    assert cause in caught.value.body["message"]
    assert caught.value.type == "invalid_request_error"


def post(server, path, **fields):
    fields["file"] = path.name, path.read_bytes()
    return server.request("POST", "/v1/audio/transcriptions", fields=fields)


def test_a_stream_names_its_events_and_ends_with_the_times_that_were_asked_for(server, tmp_path):
    path = save(tmp_path / "two.wav", joined("weather", 1.0, "travel"))
    answer = post(server, path, stream="true", **{"timestamp_granularities[]": "segment"})
    events = [each.splitlines() for each in answer.data.decode().strip().split("\n\n")]
    assert [name for name, _ in events] == [
        f"event: transcript.text.{kind}" for kind in ("delta", "delta", "done")
    ]
    first, second = json.loads(events[-1][1].removeprefix("data:"))["segments"]
    assert first["start"] < first["end"] < second["start"] < second["end"]


def test_streamed_speakers_are_named_after_their_samples(client, tmp_path):
    talk = save(
        tmp_path / "talk.wav", joined("meeting", 1.0, "travel", 1.0, "scenery", 1.0, "price")
    )
    sample = save(tmp_path / "her.wav", joined("together", 0.5, "hair"), "pcm_f32le", 96_000)
    reference = f"data:audio/wav;base64,{base64.b64encode(sample.read_bytes()).decode()}"
    assert len(reference) > 2**20
    known = {"known_speaker_names": ["主持人"], "known_speaker_references": [reference]}
    *events, done = transcribe(client, talk, response_format="diarized_json", stream=True, **known)
    deltas, segments = events[::2], events[1::2]
    assert [each.speaker for each in segments] == ["主持人", "B", "B", "主持人"]
    assert [each.segment_id for each in deltas] == [each.id for each in segments]
    assert "".join(each.text for each in segments) == done.text


def test_a_list_of_languages_needs_mandarin_and_keywords_may_be_empty(client):
    assert transcribe(client, path_of("yes"), languages=["en", "zh"], keywords=["", " "]).text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"languages": ["en", "ja"]}, "only Mandarin"),
        ({"known_speaker_names": ["a"]}, "equally many"),
        ({"known_speaker_names": ["a"], "known_speaker_references": ["data:,AAAA"]}, "sample of a"),
        ({"known_speaker_names": ["a"], "known_speaker_references": ["A" * 11 * 10**6]}, "10 MB"),
    ],
    ids=range(4),
)
def test_bad_languages_and_samples_are_named(client, options, cause):
    with pytest.raises(openai.APIStatusError, match=cause):
        transcribe(client, path_of("yes"), response_format="diarized_json", **options)


def test_a_damaged_file_is_never_taken_for_a_whole_one(server, client, tmp_path):
    path = save(tmp_path / "cut.wav", joined("weather", 2.0, "travel"))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(openai.BadRequestError, match="cut short"):
        transcribe(client, path, response_format="srt")
    with pytest.raises(openai.APIError, match="cut short"):
        list(transcribe(client, path, stream=True))
    answer = post(server, path, allow_damaged="true")
    assert answer.json()["text"] == TEXTS["weather"]
    assert answer.json()["warnings"] == [answer.headers["Tingzhun-Warning"]]


@pytest.mark.parametrize("stream", [False, True])
def test_a_request_stops_when_its_client_leaves(workspace, recognizer, tmp_path, stream):
    calls = []

    def counting(_):
        calls.append(time.sleep(0.05))
        return "好"

    path = save(tmp_path / "long.wav", joined(*["yes", 1.0] * 200))
    fields = {"file": ("long.wav", path.read_bytes()), "stream": str(stream)}
    body, kind = urllib3.encode_multipart_formdata(fields)
    with (
        Workspace(workspace.folder, recognizer.with_proposer(counting)) as slow,
        serving(slow, limits=Limits(requests=1)) as server,
    ):
        calls.clear()
        with closing(HTTPConnection("127.0.0.1", server.port)) as leaving:
            leaving.request("POST", "/v1/audio/transcriptions", body, {"Content-Type": kind})
            until(lambda: calls)
        until(lambda: post(server, path_of("yes")).status == 200)
    assert len(calls) < 20
