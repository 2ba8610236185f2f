"""An edit costs what it touches, and holds up no other. The speech is synthetic."""

import socket
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

from serving import TOKEN, serving, until

from tingzhun.server.service import Limits

WORDINGS = "下面请章雯博介绍项目进度。", "现在我们有请王经理给大家讲一讲最近的情况。", "好的。"


def stored_bytes(workspace):
    with closing(sqlite3.connect(workspace.folder / "workspace.sqlite")) as database:
        return len(database.serialize())


def start_upload(server):
    raw = socket.create_connection(("127.0.0.1", server.port))
    request = f"POST /api/recordings?token={TOKEN} HTTP/1.1\r\nHost: localhost\r\n"
    raw.sendall(f"{request}Content-Length: 999\r\n\r\nx".encode())
    return raw


def test_retyping_a_sentence_stores_as_little_the_last_time_as_the_first(workspace):
    sizes = [stored_bytes(workspace)]
    for _ in range(4):
        for wording in WORDINGS:
            workspace.edit.type(workspace.utterance(1), wording)
        sizes.append(stored_bytes(workspace))
    assert sizes[-1] - sizes[0] < 300_000
    assert sizes[4] - sizes[3] <= 2 * (sizes[1] - sizes[0])


def test_a_small_edit_of_the_longest_utterance_stores_little(workspace):
    draft = workspace.edit.type(workspace.utterance(1), "章雯博介绍项目进度，" * 200)
    before = stored_bytes(workspace)
    for place in range(0, 1000, 100):
        draft = workspace.edit.replace(draft, place, place + 1, "张")
    workspace.edit.confirm(draft)
    assert stored_bytes(workspace) - before < before / 2


def test_a_gap_that_is_being_recognised_holds_up_no_edit(server, workspace, monkeypatch):
    lost, recognise = workspace.utterance(2), workspace.ingest.gap
    workspace.storage.utterances.delete(2)
    begun, released = threading.Event(), threading.Event()

    def slowly(*arguments):
        begun.set()
        assert released.wait(60)
        return recognise(*arguments)

    monkeypatch.setattr(workspace.ingest, "gap", slowly)
    with ThreadPoolExecutor() as pool:
        filled = pool.submit(server.edit, "fill", at=lost.start, to=lost.end)
        begun.wait(60)
        server.edit("replace", server.utterances()[0], author="two", start=0, stop=2, text="现在")
        assert (server.texts()[0][:2], filled.done()) == ("现在", False)
        released.set()
        assert filled.result().status == 200
    assert len(server.texts()) == 5


def test_stalled_uploads_stop_nothing_else(workspace):
    with serving(workspace, limits=Limits(slow=45, waiting=99)) as server, ExitStack() as uploads:
        for _ in range(45):
            uploads.enter_context(start_upload(server))
        until(lambda: server.request("POST", "/api/recordings", body=b"x").status == 429)
        assert server.edit("confirm", server.utterances()[0]).status == 200
        assert server.request("GET", "/healthz").status == 200


def test_a_stalled_upload_is_given_up(workspace):
    with serving(workspace, limits=Limits(stall=0.3)) as server, start_upload(server) as raw:
        assert b" 408 " in raw.recv(99)
        assert len(list((workspace.folder / "audio").iterdir())) == 1


def test_health_is_busy_while_no_request_would_get_a_thread(server, workspace, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(workspace.words, "all", lambda: [] if released.wait(60) else None)
    with ThreadPoolExecutor(40) as pool:
        for _ in range(40):
            pool.submit(server.request, "GET", "/api/words")
        until(lambda: server.request("GET", "/healthz").json()["status"] == "busy")
        released.set()
    assert server.request("GET", "/healthz").status == 200
