"""Every message for users has a code, and a text in both languages."""

import ast
import pickle
from pathlib import Path
from string import Formatter

import pytest
from serving import until
from sounds import save, speech

import tingzhun
from tingzhun.core import errors
from tingzhun.core.messages import Message, catalogue, translated

CALLS = [
    (f"{path.name}:{node.lineno}", ast.unparse(node.func), node)
    for path in Path(tingzhun.__file__).parent.rglob("*.py")
    for node in ast.walk(ast.parse(path.read_text("utf-8")))
    if isinstance(node, ast.Call) and node.args
]
SPEAKING = {
    *vars(errors),
    "report",
    "refusal",
    "problems.append",
    "warnings.warn",
    "logger.warning",
}


def fields(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


def test_each_code_has_both_texts_and_is_given_their_parameters():
    texts, used = catalogue()["messages"], set()
    for place, name, call in CALLS:
        if name == "Message" and isinstance(call.args[0], ast.Constant):
            used.add(code := call.args[0].value)
            given = {each.arg for each in call.keywords} - {"place"}
            assert fields(texts[code]["en"]) | fields(texts[code]["zh"]) == given, place
    assert used == set(texts)
    assert [code for code, own in texts.items() if own["zh"].isascii()] == ["cause"]


def test_no_error_is_given_a_text_without_a_code():
    assert [
        place
        for place, name, call in CALLS
        for each in call.args
        if name in SPEAKING
        and (isinstance(each, ast.JoinedStr) or isinstance(getattr(each, "value", None), str))
    ] == []


def test_an_error_keeps_its_code_between_processes():
    error = errors.AudioError(Message("undecodable", place="a.wav", cause=Message("no_samples")))
    [message] = pickle.loads(pickle.dumps(error)).args
    assert message == "a.wav: no sound could be decoded (it is empty)"
    assert translated(message, "zh") == "a.wav：解不出任何声音（里面是空的）"


def test_a_refusal_has_its_code_and_parameters_and_the_language_asked_for(server):
    for language, text in ("en", "there is no recording 7"), ("zh", "没有第 7 号录音"):
        error = server.request("GET", "/api/recordings/7", {"lang": language}).json()["error"]
        assert error["message"] == text
        assert (error["code"], error["parameters"]) == ("no_recording", {"recording": 7})


@pytest.mark.filterwarnings("ignore::tingzhun.BadLineWarning")
def test_notes_and_bad_lines_are_in_the_readers_language(server, tmp_path):
    path = save(tmp_path / "cut.wav", speech("weather"))
    path.write_bytes(path.read_bytes()[:60_000])
    number = server.upload(path)
    until(
        lambda: (
            "only the readable part" in (server.call("GET", f"recordings/{number}")["note"] or "")
        )
    )
    note = server.call("GET", f"recordings/{number}", {"lang": "zh"})["note"]
    assert note.startswith("只保留了能读出的部分（")
    assert "s" not in note
    terms = {"terms": f"预算\n{'长' * 99}"}
    answer = server.call("PATCH", "recordings/1", {"lang": "zh"}, json=terms)
    assert answer["problems"] == ["第 2 行：一个术语最多 64 个字"]
