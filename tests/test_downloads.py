"""Downloads, from hubs that are imitated on loopback."""

import hashlib
import random
import re
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from huggingface_hub import constants
from serving import until

from tingzhun import ModelError
from tingzhun.runtime import hubs
from tingzhun.runtime.checkpoint import Checkpoint

WEIGHTS = random.Random(0).randbytes(600_000)
SHA256 = hashlib.sha256(WEIGHTS).hexdigest()
GET = "from tingzhun.runtime.checkpoint import Checkpoint as C; C('some/model').file('weights')"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """It offers Xet, as mirrors do. Each of its `stops` ends one answer after so many bytes."""
    state = SimpleNamespace(
        data=WEIGHTS, asked=[], stops=[], ranges=True, release=threading.Event()
    )

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            start = int(re.sub(r"\D", "", self.headers.get("Range", "0"))) * state.ranges
            state.asked.append((self.command, self.path, start, self.headers["Authorization"]))
            self.send_response(206 if start else 200)
            if start:
                self.send_header(
                    "Content-Range", f"bytes {start}-{len(WEIGHTS) - 1}/{len(WEIGHTS)}"
                )
            self.send_header("Content-Length", len(WEIGHTS) - start)
            self.send_header("X-Linked-ETag", f'"{SHA256}"')
            self.send_header("X-Xet-Hash", "0" * 64)
            self.send_header("X-Xet-Refresh-Route", f"{state.url}/xet")
            self.end_headers()
            return start

        def do_GET(self):
            data, stop = state.data[self.do_HEAD() :], state.stops.pop(0) if state.stops else None
            self.wfile.write(data[:stop])
            if stop:
                state.release.wait(60)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, daemon=True).start()
        state.url = f"http://127.0.0.1:{http.server_port}"
        for name in ("HF_HUB_DISABLE_XET", "MODELSCOPE_ENDPOINT"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("HF_ENDPOINT", f"{state.url}/")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("TINGZHUN_CACHE", str(tmp_path))
        yield state
        state.release.set()
        http.shutdown()


def starts(hub):
    return [start for method, _, start, _ in hub.asked if method == "GET"]


@pytest.mark.parametrize("ranges", [True, False])
def test_a_killed_download_goes_on_in_the_next_run(hub, tmp_path, ranges):
    hub.stops, hub.ranges = [400_000], ranges
    with subprocess.Popen([sys.executable, "-c", GET]) as process:
        until(lambda: any(each.stat().st_size > 300_000 for each in tmp_path.rglob("*.partial")))
        process.kill()
    assert Checkpoint("some/model").file("weights").read_bytes() == WEIGHTS
    assert (starts(hub)[1] > 300_000) == ranges
    assert {path for _, path, _, _ in hub.asked} == {"/some/model/resolve/main/weights"}
    assert list(tmp_path.rglob("*.partial")) == []


def test_a_stalled_download_says_so_and_goes_on(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 1)
    hub.stops = [100_000, 200_000]
    assert Checkpoint("some/model").file("weights").read_bytes() == WEIGHTS
    assert starts(hub) == [0, 100_000, 300_000]


def test_a_file_that_differs_is_not_kept(hub):
    hub.data = WEIGHTS[::-1]
    with pytest.raises(ModelError, match="checksum"):
        Checkpoint("some/model").file("weights")
    hub.data = WEIGHTS
    assert Checkpoint("some/model").file("weights").read_bytes() == WEIGHTS


@pytest.fixture
def closed_port():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{bound.getsockname()[1]}"


def test_modelscope_stands_in_for_a_pinned_model_and_gets_no_token(hub, closed_port, monkeypatch):
    monkeypatch.setitem(hubs.PINS, "some/model", hubs.Pin("abc", "copy/model", {"weights": SHA256}))
    monkeypatch.setenv("HF_ENDPOINT", closed_port)
    monkeypatch.setenv("HF_TOKEN", "secret")
    monkeypatch.setenv("MODELSCOPE_ENDPOINT", hub.url)
    assert Checkpoint("some/model").file("weights").read_bytes() == WEIGHTS
    assert hub.asked == [("GET", "/models/copy/model/resolve/master/weights", 0, None)]


@pytest.mark.parametrize(
    ("name", "mirror", "hosts"),
    [
        ("openai/whisper-small", "", ["huggingface.co", "modelscope.cn"]),
        ("some/model", "", ["huggingface.co"]),
        ("openai/whisper-small", "https://mirror.example", ["mirror.example"]),
        ("some/model", "https://www.modelscope.cn/models", ["www.modelscope.cn"]),
    ],
)
def test_which_hubs_are_asked(monkeypatch, name, mirror, hosts):
    monkeypatch.delenv("MODELSCOPE_ENDPOINT", raising=False)
    monkeypatch.setenv("HF_ENDPOINT", mirror)
    assert [each.host for each in hubs.sources(name, "config.json")] == hosts


def test_a_hub_out_of_reach_is_named_with_the_remedies(hub, closed_port, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", closed_port)
    with pytest.raises(ModelError, match=r"does not answer.*HF_ENDPOINT.*models import"):
        Checkpoint("some/model").tensor("any")
