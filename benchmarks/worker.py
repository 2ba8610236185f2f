"""One system on some files, in its own process, so that memory and start-up are its alone."""

import json
import sys
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path


def load(system: dict, cache: Path, threads: int, long: bool) -> Callable[[Path], str]:
    if "peer" in system:
        sys.modules["torch"] = sys.modules["transformers"] = None  # only its converter needs them
        from peer import Peer

        peer = Peer(cache, system["peer"], threads)
        _ = peer.model
        return lambda path: peer.transcribe(path, long=long, is_batched="is_batched" in system)

    from tingzhun import Recognizer

    recognizer = Recognizer(**system, threads=threads)
    return lambda path: recognizer.transcribe(path).text


def main() -> None:
    job = json.load(sys.stdin)
    transcribe = load(job["system"], Path(job["cache"]), job["threads"], job["long"])
    texts, times = [], [time.perf_counter()]
    for path in job["paths"]:
        texts.append(transcribe(Path(path)))
        times.append(time.perf_counter())
    print(json.dumps({"texts": texts, "seconds": [b - a for a, b in pairwise(times)]}))


if __name__ == "__main__":
    main()
