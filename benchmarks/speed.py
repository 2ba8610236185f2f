"""Speed, memory and start-up, on a fixed sample of speech: as single utterances and as one file."""

import contextlib
import json
import random
import subprocess
import sys
import tempfile
import time
import wave
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil
from peer import convert
from tables import interval, judged, print_table

from tingzhun.audio.containers import stated_length
from tingzhun.audio.decoding import decode
from tingzhun.core.options import WHISPERS
from tingzhun.core.units import SAMPLE_RATE
from tingzhun.evaluation.metrics import count_errors, normalise
from tingzhun.formats.tables.manifests import Entry, read_manifest

TURBO_PEER, SMALL_PEER = "faster-whisper turbo", "faster-whisper small"
BATCHED = "faster-whisper small, batched and greedy"
SYSTEMS = {
    TURBO_PEER: {"peer": "turbo"},
    SMALL_PEER: {"peer": "small"},
    BATCHED: {"peer": "small", "is_batched": True},
    "turbo": {},
    "small": {"whisper": "small"},
    "fast": {"mode": "fast"},
}
# By system and whether the file is long: beside which, and how many times faster.
TARGETS = {
    ("turbo", False): (TURBO_PEER, 9),
    ("turbo", True): (TURBO_PEER, 4.7),
    ("small", False): (SMALL_PEER, 6),
    ("small", True): (SMALL_PEER, 2.5),
    ("fast", False): (SMALL_PEER, 0),
    ("fast", True): (BATCHED, 2),
}
MAX_START_UP, MAX_HELP = 2.5, 0.3  # seconds, of which the first is for small
MAX_BYTES = 2e9


@dataclass(frozen=True)
class Run:
    text: str
    seconds: list[float]  # recognising each file, with the models loaded
    process_seconds: float
    peak_bytes: int


def compare_speed(manifests: Sequence[Path], seconds: float, cache: Path, threads: int) -> None:
    for size in WHISPERS:
        convert(cache, size)
    entries = _fixed_sample([entry for path in manifests for entry in read_manifest(path)], seconds)
    reference = normalise("".join(entry.text for entry in entries))
    clip = min(entries, key=lambda entry: abs(stated_length(entry.path) - 5)).path
    _compare_start_up(clip, cache, threads)
    with tempfile.TemporaryDirectory() as folder:
        joined = Path(folder) / "long.wav"
        length = _join(entries, joined)
        for long, paths in ((False, [entry.path for entry in entries]), (True, [joined])):
            systems = [system for system in SYSTEMS if long or system != BATCHED]
            runs = {system: _run(system, paths, long, cache, threads) for system in systems}
            rows = [
                [
                    system,
                    f"{count_errors(reference, normalise(run.text)).measures()['cer']:.1%}",
                    f"{sum(run.seconds) / length:.3f}",
                    *_speed_and_memory(system, long, runs),
                ]
                for system, run in runs.items()
            ]
            title = f"One file of {length:.0f} s" if long else f"{len(paths)} single utterances"
            print_table((title, "CER", "RTF", "Speed", "Peak memory"), rows)


def _speed_and_memory(system: str, long: bool, runs: dict[str, Run]) -> list[str]:
    run, memory = runs[system], f"{runs[system].peak_bytes / 1e9:.2f} GB"
    if (system, long) not in TARGETS:
        return ["", memory]
    rival, target = TARGETS[system, long]
    theirs = runs[rival].seconds
    speedup = sum(theirs) / sum(run.seconds)
    spread = "" if long else " ({:.1f} to {:.1f})".format(*interval(theirs, run.seconds))
    return [
        judged(f"{speedup:.1f}× {rival}{spread}", speedup >= target),
        judged(memory, run.peak_bytes <= MAX_BYTES),
    ]


def _compare_start_up(clip: Path, cache: Path, threads: int) -> None:
    def command(*arguments: object) -> float:
        started = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "tingzhun", *map(str, arguments)],
            capture_output=True,
            check=True,
        )
        return time.perf_counter() - started

    peers = {
        peer: min(_run(peer, [clip], False, cache, threads).process_seconds for _ in range(3))
        for peer in (TURBO_PEER, SMALL_PEER)
    }
    rows = [[peer, f"{seconds:.2f}"] for peer, seconds in peers.items()]
    for arguments, limit in (
        (["transcribe", clip], peers[TURBO_PEER]),
        (["transcribe", clip, "--whisper", "small"], min(MAX_START_UP, peers[SMALL_PEER])),
        (["transcribe", clip, "--mode", "fast"], MAX_START_UP),
        (["--help"], MAX_HELP),
    ):
        name = " ".join(each for each in arguments if each != clip)
        seconds = min(command(*arguments) for _ in range(3))
        rows.append([f"`tingzhun {name}`", judged(f"{seconds:.2f}", seconds < limit)])
    print_table(("Whole process on a 5 s clip, best of three", "Seconds"), rows)


def _fixed_sample(entries: list[Entry], seconds: float) -> list[Entry]:
    """The same draw every time, in the manifests' order, which keeps a speaker's turns together."""
    chosen, total = [], 0.0
    for index in random.Random(0).sample(range(len(entries)), len(entries)):
        if total < seconds:
            chosen.append(index)
            total += stated_length(entries[index].path)
    return [entries[index] for index in sorted(chosen)]


def _join(entries: Sequence[Entry], path: Path) -> float:
    samples = np.concatenate(
        [chunk.mean(axis=1) for entry in entries for chunk in decode(entry.path)]
    )
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return len(samples) / SAMPLE_RATE


def _run(system: str, paths: Sequence[Path], long: bool, cache: Path, threads: int) -> Run:
    job = {
        "system": SYSTEMS[system],
        "paths": list(map(str, paths)),
        "long": long,
        "cache": str(cache),
        "threads": threads,
    }
    output, elapsed, peak = watch([Path(__file__).with_name("worker.py")], json.dumps(job).encode())
    result = json.loads(output)
    return Run("".join(result["texts"]), result["seconds"], elapsed, peak)


def watch(arguments: Sequence[str | Path], given: bytes = b"") -> tuple[bytes, float, int]:
    """Run Python, and give its output, its seconds and its peak memory."""
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as output:
        worker = psutil.Popen([sys.executable, *arguments], stdin=subprocess.PIPE, stdout=output)
        with worker.stdin:
            worker.stdin.write(given)
        while worker.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                peak = max(peak, worker.memory_info().rss)
            time.sleep(0.05)
        elapsed = time.perf_counter() - started
        if worker.returncode:
            raise SystemExit(f"{arguments} failed")
        output.seek(0)
        return output.read(), elapsed, peak
