"""Terms in real speech: recall, precision, harm and time, beside two other ways of using a list.

python benchmarks/terms.py MANIFEST... --terms FILE... --distractors FILE...
"""

import argparse
import os
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from harm import print_harm
from platformdirs import user_cache_path
from pypinyin import lazy_pinyin
from tables import judged, print_table

from tingzhun import Guidance, Recognizer
from tingzhun.evaluation.domain_experiments import (
    distractors,
    error_counts,
    padded,
    read_texts,
    recognise,
)
from tingzhun.evaluation.metrics import TermCounter, normalise
from tingzhun.evaluation.scoring import hear
from tingzhun.formats.tables.manifests import Entry, read_manifest

RECALL_TARGETS = {5000: 0.97, 100_000: 0.90}
IRRELEVANT = 50_000
PEER_LIST = 30  # faster-whisper keeps only the first 223 tokens of its hotwords
HEADER = ["", "Recall", "Precision", "Recall of those missed with no list", "CER"]


def replace_by_pinyin(texts: Sequence[str], terms: Sequence[str]) -> list[str]:
    """What most tools do: any run of characters with a term's toneless pinyin becomes the term."""
    listed = set(terms)
    by_sound = {tuple(lazy_pinyin(term)): term for term in reversed(terms)}
    replaced = []
    for text in map(normalise, texts):
        sounds, parts, start = lazy_pinyin(text, errors=list), [], 0
        while start < len(text):
            stops = range(min(start + 20, len(text)), start + 1, -1)
            stop = next((s for s in stops if tuple(sounds[start:s]) in by_sound), start + 1)
            run = text[start:stop]
            parts.append(run if run in listed else by_sound.get(tuple(sounds[start:stop]), run))
            start = stop
        replaced.append("".join(parts))
    return replaced


def row(name, terms, references, texts, unguided, target=0.0) -> list[str]:
    counts = TermCounter(terms).count(references, texts, unguided)
    recall, precision, rescued = counts.measures().values()
    return [
        name,
        judged(f"{recall:.1%} of {counts.said}", recall >= target),
        f"{precision:.1%}",
        f"{rescued:.1%} of {counts.hard}",
        f"{error_counts(references, texts).measures()['cer']:.2%}",
    ]


def compare_accuracy(recognizer, entries, terms, others, peer_count, threads) -> None:
    references = [entry.text for entry in entries]
    lists = {size: padded(terms, others, size) for size in RECALL_TARGETS}
    guidances = [Guidance.load(terms=each) for each in (*lists.values(), others[:IRRELEVANT])]
    found = recognise(recognizer, [hear(recognizer, e) for e in entries], [None, *guidances])
    plain, *guided, irrelevant = ([transcript.text for transcript in own] for own in found)
    rows = [row("No list", lists[5000], references, plain, plain)]
    for (size, own), texts in zip(lists.items(), guided, strict=True):
        rows.append(row(f"{size:,} terms", own, references, texts, plain, RECALL_TARGETS[size]))
        replaced = replace_by_pinyin(plain, own)
        rows.append(row(f"{size:,} terms, replaced by pinyin", own, references, replaced, plain))
    print_table(HEADER, rows)
    print_harm(f"{IRRELEVANT:,} irrelevant terms", references, plain, irrelevant, 0.2)
    if peer_count:
        compare_peer(entries, terms, others, guided[0], peer_count, threads)


def compare_peer(entries, terms, others, ours, count, threads) -> None:
    """The peer cannot take a long list, so it gets each recording's own terms and a few more."""
    from peer import Peer

    peer = Peer(user_cache_path("tingzhun-benchmark"), "turbo", threads)
    counter = TermCounter(terms)
    having = [index for index, entry in enumerate(entries) if counter.find(entry.text)]
    chosen = having[:: max(len(having) // count, 1)][:count]
    plain, hinted = [], []
    for index in chosen:
        hotwords = padded(list(counter.find(entries[index].text)), others[index:], PEER_LIST)
        plain.append(peer.cached_transcript(entries[index].path))
        hinted.append(peer.cached_transcript(entries[index].path, " ".join(sorted(hotwords))))
    references, listed = [entries[index].text for index in chosen], padded(terms, others, 5000)
    results = {
        "faster-whisper": plain,
        f"faster-whisper, {PEER_LIST} hotwords": hinted,
        "Tingzhun, 5,000 terms": [ours[index] for index in chosen],
    }
    print_table(HEADER, [row(n, listed, references, texts, plain) for n, texts in results.items()])


def compare_time(recognizer: Recognizer, entries: Sequence[Entry], terms: Sequence[str]) -> None:
    """Each recording is recognised with and without the list in turn, so drift affects both."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "terms.txt")
        path.write_text("\n".join(terms), "utf-8")
        loads = []
        for _ in range(2):
            started = time.perf_counter()
            guidance = Guidance.load(term_files=[path])
            loads.append(time.perf_counter() - started)
    recognizer.transcribe(entries[0].path, guidance=guidance)
    totals = [0.0, 0.0]
    for number, entry in enumerate(entries):
        for which in (number % 2, 1 - number % 2):
            started = time.perf_counter()
            recognizer.transcribe(entry.path, guidance=guidance if which else None)
            totals[which] += time.perf_counter() - started
    added = totals[1] / totals[0] - 1
    print(
        f"{len(terms):,} terms add {judged(f'{added:.1%}', added <= 0.15)} to the time. "
        f"They compile in {loads[0]:.1f} s, "
        f"and then load in {judged(f'{loads[1]:.2f} s', loads[1] < 1)}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifests", nargs="+", type=Path)
    parser.add_argument("--terms", nargs="+", type=Path, required=True)
    parser.add_argument("--distractors", nargs="+", type=Path, required=True)
    parser.add_argument("--peer", type=int, default=0, help="recordings to give faster-whisper")
    parser.add_argument("--time", type=int, default=0, help="only time this many recordings")
    parser.add_argument("--mode", default="accurate")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    entries = [entry for path in arguments.manifests for entry in read_manifest(path)]
    terms = read_texts(arguments.terms)
    others = distractors(read_texts(arguments.distractors), (entry.text for entry in entries))
    recognizer = Recognizer(mode=arguments.mode, threads=arguments.threads)
    if arguments.time:
        some = entries[:: max(len(entries) // arguments.time, 1)]
        compare_time(recognizer, some, padded(terms, others, 100_000))
    else:
        compare_accuracy(recognizer, entries, terms, others, arguments.peer, arguments.threads)


if __name__ == "__main__":
    main()
