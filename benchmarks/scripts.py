"""`align`, on one long recording that is put together from sentences with known offsets.

    python benchmarks/scripts.py MANIFEST... [--mode fast]

Runs of sentences are left out of the script, and others out of the sound. Some have a word changed.
A sentence truly starts 0.05 s before its clip's first vowel: the first 80 ms that are periodic, and
within 20 dB of the loudest. Clicks and breaths, which many clips begin with, are not periodic.
A start counts as clear if that vowel is also the first loud sound, and speech goes on after it.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from tables import judged, print_table

from tingzhun import Recognizer
from tingzhun.audio.decoding import decode
from tingzhun.audio.segmentation import find_segments
from tingzhun.core.units import SAMPLE_RATE, to_samples
from tingzhun.formats.tables.manifests import read_manifest
from tingzhun.formats.transcripts.script_files import ScriptSentence
from tingzhun.text_alignment.alignment import align_script

MIN_ON_TIME = 0.98
TOLERANCE = 0.2  # seconds


def onset(samples: np.ndarray) -> tuple[float, bool]:
    frames = np.lib.stride_tricks.sliding_window_view(samples, 640)[::160]
    spectra = np.abs(np.fft.rfft(frames - frames.mean(axis=1, keepdims=True), 2048)) ** 2
    spectra[:, :10] = 0  # rumble
    echoes = np.fft.irfft(spectra)
    is_periodic = echoes[:, 35:230].max(axis=1) > 0.45 * echoes[:, 0]
    is_vowel = is_periodic & (echoes[:, 0] > echoes[:, 0].max() / 100)
    first = int(np.argmax(np.convolve(is_vowel, np.ones(5), "valid") == 5))
    is_loud = echoes[:, 0] > echoes[:, 0].max() / 100
    is_clear = not is_loud[: max(first - 20, 0)].any() and is_vowel[first : first + 60].mean() > 0.4
    return first * 0.01 + 0.02 - 0.05, is_clear


def assemble(entries: list) -> tuple[np.ndarray, list[ScriptSentence], list[tuple]]:
    """The sound, the script, and each entry's fate with its start, end and clearness."""
    random, parts, script, truth, fate, length = np.random.default_rng(0), [], [], [], "kept", 0
    for number, entry in enumerate(entries):
        if fate == "kept" or random.random() < 0.4:
            fate = random.choice(["kept", "not spoken", "not in the script"], p=[0.94, 0.03, 0.03])
        text, own = entry.text, fate
        if fate == "kept" and len(text) > 12 and random.random() < 0.08:
            text, own = text[:6] + "非常" + text[8:], "differs"
        if fate != "not in the script":
            script.append(ScriptSentence(text, str(number)))
        start, end, is_clear = length / SAMPLE_RATE, 0.0, False
        if fate != "not spoken":
            speech = np.concatenate([each.samples for each in find_segments(decode(entry.path))])
            parts += [
                speech / speech.std() / 20,
                np.zeros(to_samples(random.uniform(0, 1)), np.float32),
            ]
            lead, is_clear = onset(speech)
            start, end = start + lead, start + len(speech) / SAMPLE_RATE
            length += len(parts[-2]) + len(parts[-1])
        truth.append((own, start, end, is_clear))
    return np.concatenate(parts), script, truth


def report(result, truth: list[tuple]) -> None:
    starts = {int(each.speaker): each.start for each in result.transcript.utterances}
    spoken = [n for n, (fate, *_) in enumerate(truth) if fate in ("kept", "differs")]
    errors = np.array([starts.get(n, np.inf) - truth[n][1] for n in spoken])
    for name, own in (("All", errors), ("Clear", errors[[truth[n][3] for n in spoken]])):
        share = (np.abs(own) <= TOLERANCE).mean()
        figure = judged(f"{share:.1%}", share >= MIN_ON_TIME)
        print(f"{name} starts within {TOLERANCE} s: {figure} of {len(own)}")
    print(f"Median error: {np.median(np.abs(errors)):.2f} s\n")

    def is_listed(number: int, kind: str) -> bool:
        middle = sum(truth[number][1:3]) / 2
        if kind == "not spoken":
            return number not in starts
        return any(d.kind == kind and d.start <= middle <= d.end for d in result.disagreements)

    rows = []
    for kind in ("not spoken", "not in the script", "differs"):
        own = [is_listed(n, kind) for n, (fate, *_) in enumerate(truth) if fate == kind]
        others = [is_listed(n, kind) for n, (fate, *_) in enumerate(truth) if fate == "kept"]
        rows.append([kind, f"{sum(own)} of {len(own)}", f"{sum(others)} of {len(others)}"])
    print_table(("Sentences", "Listed", "Right ones listed so"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifests", nargs="+", type=Path)
    parser.add_argument("--mode", default="fast")
    arguments = parser.parse_args()
    sound, script, truth = assemble(
        [e for path in arguments.manifests for e in read_manifest(path)]
    )
    recognizer, started = Recognizer(mode=arguments.mode), time.perf_counter()
    result = align_script(script, recognizer.listen(sound), recognizer.searcher)
    print(f"{len(sound) / SAMPLE_RATE / 60:.0f} minutes in {time.perf_counter() - started:.0f} s")
    report(result, truth)


if __name__ == "__main__":
    main()
