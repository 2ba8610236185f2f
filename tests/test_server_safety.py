import json
import os
import re
import socket
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack, contextmanager

import pytest
import urllib3
from playwright.sync_api import expect
from serving import TOKEN, serving, until
from sounds import path_of, save, speech
from websockets.exceptions import InvalidStatus

from tingzhun.server.guard import Access
from tingzhun.server.routes import edits, learned, media, recordings
from tingzhun.server.service import Limits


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


def test_a_shared_server_needs_the_token_everywhere_but_for_health(workspace):
    with serving(workspace, access=Access(TOKEN, {"desk.example"}, is_shared=True)) as server:
        for path in ("/", "/api/recordings", "/v1/models", "/page/main.js"):
            assert server.request("GET", path, {"token": "错"}, has_token=False).status == 401
        with pytest.raises(InvalidStatus):
            server.socket("live", has_token=False).__enter__()
        assert server.request("GET", "/v1/models", headers={"Host": "desk.example"}).status == 200
        assert server.request("GET", "/v1/models", headers={"Host": "else.example"}).status == 403
        cookie = server.request("GET", "/", {"token": TOKEN}, has_token=False).headers["Set-Cookie"]
        assert "HttpOnly" in cookie
        given = {"Cookie": cookie.split(";")[0]}
        assert server.request("GET", "/", headers=given, has_token=False).status == 200


def test_no_route_reaches_the_workspace_without_the_token(server):
    routes = [each for part in (edits, learned, media, recordings) for each in part.router.routes]
    assert len(routes) > 20
    for route in routes:
        for method in route.methods:
            path = re.sub(r"{.*?}", "1", route.path)
            assert server.request(method, path, has_token=False).status == 401, path
    with pytest.raises(InvalidStatus):
        server.socket("recordings/1/watch", has_token=False).__enter__()
    for settings in ({}, {"store": False, "speaker": "小林"}, {"store": False, "recording": 1}):
        with server.live(has_token=False, **settings) as (_, first):
            assert first["status"] == 401
    assert len(server.call("GET", "recordings")) == 1


def test_recognition_that_stores_nothing_is_open_on_loopback(server):
    with server.live(has_token=False, store=False) as (_, first):
        assert first["type"] == "ready"
    for more, status in (({}, 200), ({"speaker": "小林"}, 401)):
        fields = {"file": ("yes.opus", path_of("yes").read_bytes()), **more}
        answer = server.request("POST", "/v1/audio/transcriptions", fields=fields, has_token=False)
        assert answer.status == status


@contextmanager
def serve(*options, **environment):
    """Run the command, and yield the address that it prints."""
    command = sys.executable, "-m", "tingzhun", "serve", *map(str, options)
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=os.environ | environment) as process:
        try:
            yield re.search(r"http://\S+", process.stderr.readline().decode())[0]
        finally:
            process.kill()


def test_serve_keeps_its_token_unless_others_could_read_it(home):
    def token(*options):
        with serve("--port", 0, "--no-browser", *options) as address:
            status = urllib3.request("GET", address.replace("?token", "v1/models?x")).status
            assert status == (401 if options else 200)
            return address.partition("?token=")[2]

    first = token()
    assert (home / "tingzhun-token").read_text().strip() == first == token("--allow-host", "desk")
    (home / "tingzhun-token").chmod(0o644)
    assert token() != first


def test_the_browser_gets_the_token_but_no_command_line_does(browser, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = tmp_path / "opened"
    log.touch()
    stand_in = f"sh -c 'echo $0 >> {log}' %s"
    with serve("--port", port, BROWSER=stand_in) as address, browser.new_page() as page:
        # A second start opens the workbench that is running.
        with serve("--port", port, BROWSER=stand_in) as again:
            until(lambda: len(log.read_text().split()) == 2)
        assert again == address
        assert address.partition("=")[2] not in log.read_text()
        page.goto(log.read_text().split()[0], wait_until="commit")
        expect(page.locator(".drop")).to_be_visible(timeout=30_000)


def test_streams_that_start_together_keep_to_the_limit(server):
    with ExitStack() as stack:
        sockets = [stack.enter_context(server.socket("live")) for _ in range(20)]
        for each in sockets:
            each.send("{}")
        kinds = Counter(json.loads(each.recv(60))["type"] for each in sockets)
    assert kinds == {"ready": 8, "error": 12}
    until(lambda: all(each["state"] != "live" for each in server.call("GET", "recordings")))
    with server.live() as (_, first):
        assert first["type"] == "ready"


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
                f"POST /api/recordings?token={TOKEN} HTTP/1.1\r\n".encode()
                + b"Host: localhost\r\nContent-Length: 9999\r\n\r\n"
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
