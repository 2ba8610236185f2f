import openai
import pytest
from sounds import bare, joined, path_of, save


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
