"""A real server on a loopback port of its own, and a small client for it."""

import json
import threading
import time
import uuid
from contextlib import contextmanager
from urllib.parse import urlencode

import numpy as np
import urllib3
from websockets.sync.client import connect

from tingzhun.server.app import bind, make_server
from tingzhun.server.guard import Access
from tingzhun.server.service import Limits, Offer, Service

TOKEN = "a-long-test-token"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


@contextmanager
def serving(workspace, *, port=0, access=None, limits=None, offer=None):
    with bind("127.0.0.1", port) as listener, urllib3.PoolManager(retries=False) as pool:
        service = Service(workspace, offer or Offer.of(), limits or Limits())
        server = make_server(service, listener, access or Access(TOKEN))
        client = Client(listener.getsockname()[1], pool)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            until(lambda: client.request("GET", "/healthz").status == 200)
            yield client
        finally:
            server.should_exit = True
            thread.join()


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)
    return result


def pcm(samples):
    return (np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes()


class Client:
    def __init__(self, port, pool):
        self.port, self.url, self._pool = port, f"http://127.0.0.1:{port}", pool
        self.page = f"{self.url}/?token={TOKEN}"

    def request(self, method, path, query=None, *, headers=None, has_token=True, **options):
        options["headers"] = (BEARER if has_token else {}) | (headers or {})
        url = f"{self.url}{path}?{urlencode(query or {})}"
        return self._pool.request(method, url, redirect=False, **options)

    def call(self, method, path, query=None, **options):
        answer = self.request(method, f"/api/{path}", query, **options)
        assert answer.status < 300, answer.data.decode()
        return answer.json() if answer.data else None

    def upload(self, path, **query):
        query = {"name": path.name, **query}
        return self.call("POST", "recordings", query, body=path.read_bytes())["id"]

    def finished(self, number):
        until(lambda: self.call("GET", f"recordings/{number}")["state"] == "complete")
        return self.utterances(number)

    def utterances(self, number=1):
        return self.call("GET", f"recordings/{number}/utterances")["utterances"]

    def texts(self, number=1):
        return [each["text"] for each in self.utterances(number)]

    def edit(self, operation, shown=None, recording=1, *, by_cells=False, **fields):
        body = {"key": uuid.uuid4().hex, "author": "one", "operation": operation}
        if shown:
            body |= {"utterance": shown["id"], "revision": shown["revision"]}
            body |= {"seen": shown["text"], "seen_end": shown["end"]}
        if shown and by_cells:
            lengths = (len(cell[2] + cell[3]) for cell in shown["cells"])
            cells = [each for each in zip(shown["cell_ids"], lengths, strict=True) if each[1]]
            body |= {"seen_start": shown["start"], "seen_cells": cells}
        return self.request("POST", f"/api/recordings/{recording}/edits", json=body | fields)

    def socket(self, path, *, has_token=True, **options):
        options["additional_headers"] = BEARER if has_token else {}
        return connect(f"ws://127.0.0.1:{self.port}/api/{path}", proxy=None, **options)

    @contextmanager
    def live(self, *, has_token=True, **settings):
        with self.socket("live", has_token=has_token) as socket:
            socket.send(json.dumps(settings))
            yield socket, json.loads(socket.recv(60))


def messages_until(socket, *kinds):
    messages = []
    while not messages or messages[-1]["type"] not in (*kinds, "error"):
        messages.append(json.loads(socket.recv(60)))
    return messages
