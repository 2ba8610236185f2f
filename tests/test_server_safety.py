import socket
import subprocess
import sys

import pytest
from serving import serving
from sounds import path_of, save, speech
from websockets.exceptions import InvalidStatus

from tingzhun.server.guard import Access
from tingzhun.server.service import Limits

TOKEN = "a-long-test-token"


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "localhost.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_another_site_can_neither_read_nor_change(server, headers):
    assert server.request("GET", "/api/recordings/1/sound", headers=headers).status == 403
    assert server.request("DELETE", "/api/recordings/1", headers=headers).status == 403
    assert len(server.call("GET", "recordings")) == 1


def test_sockets_check_the_origin(server):
    for path in ("live", "recordings/1/watch"):
        with pytest.raises(InvalidStatus, match="403"):
            server.socket(path, origin="http://other.example").__enter__()
    with server.socket("recordings/1/watch", origin=server.url) as own:
        assert "utterances" in own.recv(10)


def test_a_token_is_needed_everywhere_but_for_health(workspace):
    with serving(workspace, access=Access(TOKEN, {"desk.example"})) as server:
        for path in ("/", "/api/recordings", "/v1/models", "/page/main.js"):
            assert server.request("GET", path, {"token": "错"}).status == 401
        with pytest.raises(InvalidStatus):
            server.socket("live").__enter__()
        bearer = {"Authorization": f"Bearer {TOKEN}"}
        assert (
            server.request("GET", "/v1/models", headers=bearer | {"Host": "desk.example"}).status
            == 200
        )
        assert (
            server.request("GET", "/v1/models", headers=bearer | {"Host": "else.example"}).status
            == 403
        )
        cookie = server.request("GET", "/", {"token": TOKEN}).headers["Set-Cookie"]
        assert "HttpOnly" in cookie
        assert server.request("GET", "/", headers={"Cookie": cookie.split(";")[0]}).status == 200


def test_serve_makes_a_token_when_others_may_reach_it():
    command = "serve", "--port", "0", "--no-browser", "--allow-host", "desk.example"
    with subprocess.Popen(
        [sys.executable, "-m", "tingzhun", *command], stderr=subprocess.PIPE
    ) as process:
        line = process.stderr.readline()
        process.kill()
    assert b"/?token=" in line


def test_a_port_that_is_taken_is_named(server, tingzhun):
    result = tingzhun("serve", "--port", server.port)
    assert result.status == 1
    assert f"port {server.port}: Address already in use" in result.err


def test_no_request_names_a_path(server, tmp_path):
    (tmp_path / "terms.txt").write_text("秘密", "utf-8")
    for name in ("domain", "grammar", "proposer"):
        answer = server.request("POST", "/api/recordings", {name: tmp_path}, body=b"x")
        assert f"this server has no {name}" in answer.json()["error"]["message"]
    assert server.request("PATCH", "/api/recordings/1", json={"term_files": ["x"]}).status == 400
    assert server.request("GET", "/page/..%2Fapp.py").status == 404


def test_a_playlist_opens_no_other_file(server, home):
    neighbour = save(home / "audio" / "private.wav", speech("weather"))
    playlists = {
        "list.ffconcat": "ffconcat version 1.0\nfile private.wav\n",
        "list.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{neighbour}\n#EXT-X-ENDLIST\n",
    }
    for name, text in playlists.items():
        assert server.request("POST", "/api/recordings", {"name": name}, body=text).status == 400


def test_limits(workspace):
    with serving(workspace, limits=Limits(upload=1000, waiting=0, requests=0, streams=0)) as server:
        with socket.create_connection(("127.0.0.1", server.port)) as raw:
            raw.sendall(
                b"POST /api/recordings HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999\r\n\r\n"
            )
            assert b" 413 " in raw.recv(99)  # before any of the body has been sent
        for path in ("/api/recordings", "/v1/audio/transcriptions"):
            answer = server.request("POST", path, body=b"x")
            assert (answer.status, answer.headers["Retry-After"]) == (429, "2")
        with server.live() as (_, first):
            assert first["status"] == 429
    with serving(workspace, limits=Limits(upload=1000)) as server:
        chunked = iter([path_of("weather").read_bytes()])
        assert server.request("POST", "/api/recordings", body=chunked).status == 413


def test_the_page_has_its_own_types_and_loads_nothing_from_elsewhere(server):
    script = server.request("GET", "/page/main.js")
    assert script.headers["Content-Type"].startswith("text/javascript")
    assert script.headers["Content-Security-Policy"].startswith("default-src 'self'")
