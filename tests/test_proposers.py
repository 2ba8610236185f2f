import json
import shutil
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from serving import serving, until
from sounds import TEXTS, bare, joined, path_of, save
from tiny_models import write_sherpa_model

from tingzhun import Guidance, ModelError, ProposerError
from tingzhun.acoustic.external.proposers import open_proposer

# Whisper-small writes 张文博, so this name can only have come from the proposer.
RIGHT = "下面请章雯博介绍项目进度。"


@pytest.fixture
def endpoint():
    """Its address, the answers that it is to give before it gives RIGHT, and what it was sent."""
    answers, requests = [], []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            requests.append((self.path, self.headers["Authorization"], body))
            status, reply = (
                answers.pop(0) if answers else (200, {"text": f"language Chinese<asr_text>{RIGHT}"})
            )
            time.sleep(1 if reply is None else 0)
            with suppress(OSError):
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                self.send_header("Retry-After", "0")
                self.end_headers()
                self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}/v1", answers, requests
        http.shutdown()


def test_an_endpoint_is_sent_a_model_only_if_one_is_named(recognizer, endpoint):
    address, answers, requests = endpoint
    answers += [(400, {"error": {"message": "you must provide a model parameter"}})]
    with pytest.raises(ProposerError, match="#MODEL"):
        recognizer.with_proposer(address).transcribe(path_of("manager"))
    answers += [(200, {"text": RIGHT.replace("介绍", "<unk>介绍")})]
    assert recognizer.with_proposer(f"{address}#big").transcribe(path_of("manager")).text == RIGHT
    assert [b'name="model"' in body for _, _, body in requests] == [False, True]


def test_a_callable_gets_times_columns_and_terms(recognizer):
    [utterance] = (
        recognizer.with_proposer(lambda _: RIGHT).transcribe(path_of("manager")).utterances
    )
    assert utterance.text == RIGHT
    assert all(
        len(each.candidates) > 1 and each.start < each.end for each in utterance.columns[3:6]
    )
    wrong = recognizer.with_proposer(lambda _: "下面 请 张文博 介绍 项目 进度")
    assert bare(
        wrong.transcribe(path_of("manager"), guidance=Guidance.load(terms=["章雯博"])).text
    ) == bare(RIGHT)
    with pytest.raises(ProposerError, match="must give text"):
        recognizer.with_proposer(lambda _: None).transcribe(path_of("yes"))


@pytest.mark.parametrize("sense_voice", [True, False])
def test_the_real_sherpa_library_on_a_tiny_model(recognizer, tmp_path, sense_voice):
    folder = write_sherpa_model(tmp_path / "模型", bare(RIGHT), sense_voice=sense_voice)
    assert bare(recognizer.with_proposer(folder).transcribe(path_of("manager")).text) == bare(RIGHT)


def test_a_wrong_model_folder_is_named(tmp_path):
    with pytest.raises(ModelError, match="neither a Whisper checkpoint"):
        open_proposer(tmp_path)
    with pytest.raises(ModelError, match="does not state lang_zh"):
        open_proposer(write_sherpa_model(tmp_path, "好", sense_voice=True, lacking="lang_zh"))
    (tmp_path / "model.int8.onnx").write_bytes(b"version https://git-lfs")
    with pytest.raises(ModelError, match="not an ONNX model"):
        open_proposer(tmp_path)


def test_another_whisper(tingzhun):
    result = tingzhun("transcribe", path_of("profit"), "--proposer", "openai/whisper-base")
    assert bare(result.out) == bare(TEXTS["profit"])


def test_an_endpoint_is_tried_again_as_openais_clients_would(recognizer, endpoint, monkeypatch):
    address, answers, requests = endpoint
    monkeypatch.setenv("TINGZHUN_PROPOSER_KEY", "own-key")
    monkeypatch.setenv("TINGZHUN_PROPOSER_TIMEOUT", "0.3")
    answers += [(429, {}), (200, None), (503, {})]
    assert recognizer.with_proposer(f"{address}#qwen").transcribe(path_of("manager")).text == RIGHT
    assert [each[:2] for each in requests] == [("/v1/audio/transcriptions", "Bearer own-key")] * 4
    assert b"\r\nqwen\r\n" in requests[0][2]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((401, {"error": {"message": "Incorrect API key"}}), "401: Incorrect API key"),
        ((200, {"result": "x"}), "gave no transcription"),
        ((307, {}), "answered 307"),
    ],
)
def test_an_endpoints_refusal_is_told_and_no_redirect_followed(
    recognizer, endpoint, answer, cause, monkeypatch
):
    address, answers, requests = endpoint
    monkeypatch.setenv("OPENAI_API_KEY", "for-someone-else")
    answers.append(answer)
    with pytest.raises(ProposerError, match=cause):
        recognizer.with_proposer(address).transcribe(path_of("yes"))
    assert [each[1] for each in requests] == [None]


def test_an_endpoint_that_fails_midway_loses_no_work(workspace, endpoint, tmp_path):
    address, answers, requests = endpoint
    answers += [(200, {"text": TEXTS["weather"]}), (400, {"error": {"message": "out of memory"}})]
    proposer = open_proposer(address)
    workspace.models.proposers[proposer.name] = proposer
    with serving(workspace) as server:
        number = server.upload(
            save(tmp_path / "a.wav", joined("weather", 1.0, "manager")), proposer=proposer.name
        )
        until(lambda: server.call("GET", f"recordings/{number}")["state"] == "stopped")
        assert "out of memory" in server.call("GET", f"recordings/{number}")["note"]
        server.call("POST", f"recordings/{number}/resume")
        assert [each["text"] for each in server.finished(number)] == [TEXTS["weather"], RIGHT]
    # With its evidence gone, a search keeps the proposer's text, and sends no sound again.
    shutil.rmtree(workspace.folder / "cache")
    draft = workspace.utterances(number)[1]
    assert workspace.edit.pick(draft, 0, "下").text == RIGHT
    assert len(requests) == 3


def test_after_eviction_the_proposal_is_the_proposers_and_not_the_operators(workspace, endpoint):
    proposer = open_proposer(endpoint[0])
    workspace.models.proposers[proposer.name] = proposer
    with serving(workspace) as server:
        [line] = server.finished(server.upload(path_of("manager"), proposer=proposer.name))
    draft = workspace.edit.replace(workspace.utterance(line["id"]), 3, 6, "常闻伯")
    shutil.rmtree(workspace.folder / "cache")
    workspace.edit.pick(draft, 0, "下")
    workspace.edit.undo(draft.recording)
    [draft] = workspace.edit.undo(draft.recording)
    assert workspace.edit.pick(draft, 0, "下").text == RIGHT
