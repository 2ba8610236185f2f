"""Ask a spoken question of a running `tingzhun serve`, as a telephone service would.

python examples/live_client.py QUESTION.wav [ws://127.0.0.1:8765]
"""

import json
import sys

import av
from websockets.sync.client import connect

path, address = (*sys.argv[1:], "ws://127.0.0.1:8765")[:2]
settings = {"sample_rate": 8000, "domain": "yunnan-tourism", "store": False, "partials": False}

with connect(f"{address}/api/live", proxy=None) as socket, av.open(path) as recording:
    socket.send(json.dumps(settings))
    resampler = av.AudioResampler("s16", "mono", 8000)
    for frame in recording.decode(audio=0):
        for piece in resampler.resample(frame):
            socket.send(piece.to_ndarray().tobytes())
    socket.send(json.dumps({"type": "stop"}))
    for message in map(json.loads, socket):
        if message["type"] == "final":
            print(message["text"], [term["text"] for term in message["terms"]])
        elif message["type"] == "error":
            sys.exit(message["error"]["message"])
