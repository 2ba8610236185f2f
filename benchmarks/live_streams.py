"""Live streams that are sent at the pace of speech."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from tables import judged
from websockets.sync.client import connect

from tingzhun.audio.decoding import decode
from tingzhun.audio.segmentation import find_segments
from tingzhun.audio.wave_files import HEADER_BYTES, wave_bytes
from tingzhun.core.units import SAMPLE_RATE, to_samples
from tingzhun.formats.tables.manifests import Entry

PAUSE = 1.0  # seconds between utterances, beyond their margins
MARGIN = 0.26
LONGEST = 6
MAX_MEDIAN, MAX_95TH, MAX_FIRST_PARTIAL = 1.2, 2, 1
MAX_BEHIND = 3  # seconds, for a stream to count as held in real time


def time_live(address: str, entries: list[Entry]) -> list[list[str]]:
    found = (list(find_segments(decode(entry.path))) for entry in entries[:300])
    clips = [
        own[0].samples for own in found if len(own) == 1 and own[0].duration <= LONGEST + 2 * MARGIN
    ]
    finals, partials = stream(address, clips[:20], has_partials=True)
    median, worst, first = np.median(finals), np.percentile(finals, 95), np.median(partials)
    rows = [
        [
            "End of speech to final text, median",
            f"{MAX_MEDIAN} s",
            judged(f"{median:.2f} s", median <= MAX_MEDIAN),
        ],
        [
            "The same, 95th percentile",
            f"{MAX_95TH} s",
            judged(f"{worst:.2f} s", worst <= MAX_95TH),
        ],
        [
            "Start of speech to first partial, median (worst)",
            f"{MAX_FIRST_PARTIAL} s",
            judged(f"{first:.2f} s ({max(partials):.2f})", first < MAX_FIRST_PARTIAL),
        ],
    ]
    for count, has_partials in ((2, True), (4, False)):
        with ThreadPoolExecutor(count) as pool:
            jobs = [
                pool.submit(stream, address, clips[20 + n :: count][:9], has_partials)
                for n in range(count)
            ]
        waits = np.concatenate([job.result()[0] for job in jobs])
        kind = "with" if has_partials else "without"
        name = f"{count} streams {kind} partials: the wait for a final, median (worst)"
        rows.append(
            [
                name,
                "real time",
                judged(f"{np.median(waits):.2f} s ({max(waits):.2f})", max(waits) < MAX_BEHIND),
            ]
        )
    return rows


def stream(
    address: str, clips: list[np.ndarray], has_partials: bool, **settings: object
) -> tuple[list[float], list[float]]:
    """For each clip, the waits for its final text and for its first partial."""
    parts = [part for clip in clips for part in (clip, np.zeros(to_samples(PAUSE), np.float32))]
    edges = np.cumsum([0, *map(len, parts)]) / SAMPLE_RATE
    data, messages = wave_bytes(np.concatenate(parts))[HEADER_BYTES:], []
    with connect(address, proxy=None) as socket:
        socket.send(json.dumps({"partials": has_partials, **settings}))
        socket.recv()
        started = time.perf_counter()
        reader = threading.Thread(
            target=lambda: messages.extend(
                (time.perf_counter() - started, json.loads(m)) for m in socket
            )
        )
        reader.start()
        for number, first in enumerate(range(0, len(data), 3200), 1):
            time.sleep(max(started + number / 10 - time.perf_counter(), 0))
            socket.send(data[first : first + 3200])
        socket.send(json.dumps({"type": "stop"}))
        reader.join()
    finals, partials, free = [], [], 0.0
    for start, end in zip(edges[:-1:2], edges[1::2], strict=True):
        done = max(
            at for at, m in messages if m["type"] == "final" and start <= m["end"] <= end + MARGIN
        )
        sketched = (
            at
            for at, m in messages
            if m["type"] == "partial" and m["text"] and at > max(start, free)
        )
        finals.append(done - (end - MARGIN))
        partials.append(min(next(sketched, done), done) - (start + MARGIN))
        free = done
    return finals, partials
