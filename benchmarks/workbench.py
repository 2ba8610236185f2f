"""The workbench and its API under a stopwatch, against `tingzhun serve` in a process of its own.

    python benchmarks/workbench.py MANIFEST... [--only live page http]

The page is timed in Chromium, which must be on the PATH.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import openai
import urllib3
from live_streams import time_live
from page_timing import fill_three_hours, time_page
from tables import judged, print_table

from tingzhun import Recognizer
from tingzhun.formats.tables.manifests import Entry, read_manifest

MAX_SLOWDOWN = 1.10


@contextmanager
def serving(folder: Path, *options: object) -> Iterator[tuple[str, str]]:
    """Yield the server's address, and the query that gives its token."""
    command = "serve", "--port", "0", "--no-browser", "--workspace", folder, *options
    with subprocess.Popen(
        [sys.executable, "-m", "tingzhun", *command], stderr=subprocess.PIPE
    ) as process:
        try:
            line = process.stderr.readline().decode()
            address, query = re.search(r"(http://\S+)/(\?\S+)", line).groups()
            while urllib3.request("GET", f"{address}/healthz").status != 200:
                time.sleep(0.2)
            yield address, query
        finally:
            process.kill()


def time_http(address: str, entries: list[Entry], recognizer: Recognizer) -> list[list[str]]:
    client = openai.OpenAI(base_url=f"{address}/v1", api_key="none")
    ways = [
        lambda path: recognizer.transcribe(path).text,
        lambda path: client.audio.transcriptions.create(model="tingzhun", file=path).text,
    ]
    seconds = np.zeros((2, 31))
    for number, entry in enumerate(entries[:31]):
        for way in (number % 2, 1 - number % 2):
            started = time.perf_counter()
            ways[way](entry.path)
            seconds[way, number] = time.perf_counter() - started
    python, http = seconds[:, 1:].sum(axis=1)
    figure = judged(f"{http / python:.2f}×", http <= MAX_SLOWDOWN * python)
    return [["HTTP against the Python call, 30 clips", f"{MAX_SLOWDOWN:.2f}×", figure]]


def main() -> None:
    parts = "live", "page", "http"
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifests", nargs="+", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    entries = [entry for path in arguments.manifests for entry in read_manifest(path)]
    random.Random(0).shuffle(entries)
    recognizer, rows = Recognizer(), []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if "page" in arguments.only:
            fill_three_hours(folder, entries, recognizer)
        with serving(folder) as (address, query):
            if "live" in arguments.only:
                rows += time_live(f"{address.replace('http', 'ws')}/api/live{query}", entries)
            if "http" in arguments.only:
                rows += time_http(address, entries, recognizer)
            if "page" in arguments.only:
                rows += time_page(address, query, folder)
    print_table(("", "Target", "Measured"), rows)


if __name__ == "__main__":
    main()
