"""How long an answer takes: live, by HTTP, and as a whole command.

    python benchmarks/asking_speed.py PACK MANIFEST

The manifest has spoken questions for that pack.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import urllib3
from live_streams import stream
from tables import judged, print_table
from workbench import serving

from tingzhun.audio.decoding import decode
from tingzhun.audio.segmentation import find_segments
from tingzhun.formats.tables.manifests import read_manifest

SPOKEN, TYPED = 10, 100


def timed(work: Callable[..., object], *arguments: object, **options: object) -> float:
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


def row(title: str, seconds: list[float], target: float = np.inf) -> list[str]:
    median, slow = np.percentile(seconds, [50, 95])
    return [title, judged(f"{median:.3f} s", median <= target), f"{slow:.3f} s"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pack", type=Path)
    parser.add_argument("manifest", type=Path)
    arguments = parser.parse_args()
    pack, entries = arguments.pack, read_manifest(arguments.manifest)
    spoken, typed = entries[-TYPED - SPOKEN : -TYPED], entries[-TYPED:]
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder), "--domain", pack) as served:

        def post(**options: object) -> None:
            answer = urllib3.request("POST", f"{served[0]}/api/ask", timeout=60, **options)
            assert answer.status == 200

        bodies = [{"domain": pack.name, "text": entry.text} for entry in typed]
        rows = [row("Typed, by HTTP", [timed(post, json=body) for body in bodies], 0.1)]
        forms = [{"domain": pack.name, "file": ("a", each.path.read_bytes())} for each in spoken]
        rows.append(row("A recording, by HTTP", [timed(post, fields=form) for form in forms]))
        found = (list(find_segments(decode(entry.path))) for entry in entries[:SPOKEN])
        address = f"{served[0].replace('http', 'ws')}/api/live"
        # One at a time, as a person waits for the answer.
        clips = ([own[0].samples] for own in found if len(own) == 1)
        waits = [
            stream(address, each, False, store=False, domain=pack.name)[0][0] for each in clips
        ]
        rows.append(row("Live, from the end of speech", waits, 1.2))
    command = [sys.executable, "-m", "tingzhun", "ask", pack, "--text"]
    runs = ([*command, entry.text] for entry in typed[:3])
    seconds = [timed(subprocess.run, each, check=True, capture_output=True) for each in runs]
    print_table(("", "Median", "95th percentile"), [*rows, row("Typed, as a command", seconds)])


if __name__ == "__main__":
    main()
