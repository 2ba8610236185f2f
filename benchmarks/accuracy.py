"""Error rates and candidate quality on whole manifests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from doubts import describe_doubts
from peer import Peer
from rapidfuzz.distance import LCSseq, Levenshtein
from tables import interval, judged, print_table
from tqdm import tqdm

from tingzhun import Recognizer, Transcript
from tingzhun.core.transcript import join_text
from tingzhun.evaluation.metrics import Counts, normalise
from tingzhun.evaluation.scoring import hear, score
from tingzhun.formats.tables.manifests import Entry, read_manifest

POOLED = "read, pooled"
PEER_STEPS = {"small": 1, "turbo": 3}  # the slow peer hears only every third recording
# The maximum ratio of our errors to the peer's, by system and peer: on read and on other speech.
MAX_RATIOS = {
    ("turbo", "small"): (0.33, 0.70),
    ("turbo", "turbo"): (0.50, 0.90),
    ("small", "small"): (0.50, 0.90),
}
MIN_FIXED_PER_BROKEN = 2.5
MIN_COVERAGE, MAX_RANK = 0.975, 1.2


@dataclass(frozen=True)
class Result:
    entry: Entry
    place: int  # in its manifest
    transcript: Transcript
    decoded: str  # the decoder's text, before the search

    @property
    def reference(self) -> str:
        return normalise(self.entry.text)

    @property
    def text(self) -> str:
        return normalise(self.transcript.text)


Results = dict[str, dict[str, list[Result]]]  # by system and set


def compare_accuracy(
    read: Sequence[Path], hard: Sequence[Path], talk: Sequence[Path], cache: Path, threads: int
) -> None:
    results = _recognise([*read, *hard, *talk], threads)
    labelled: Results = {}
    for system, sets in results.items():
        pooled = [result for path in read for result in sets[_name(path)]]
        labelled[system] = {_name(path): sets[_name(path)] for path in read} | {POOLED: pooled}
        labelled[system] |= {_name(path): sets[_name(path)] for path in hard}
    for size in PEER_STEPS:
        peer = Peer(cache, size, threads)
        _print_errors(labelled, list(map(_name, hard)), peer, size)
        for name in map(_name, talk):
            _print_missed({system: sets[name] for system, sets in results.items()}, peer, size)
    _print_search_gain({system: results[system] for system in ("turbo", "small")}, talk)
    for header, describe in (
        (
            "Sentences right|10-best|95% interval|Average rank|Redundancy|Columns a character",
            _ranks,
        ),
        ("Errors caught|95% interval|NCE|The page's marks: right|Errors that they catch", _doubts),
    ):
        rows = [
            (system, name, *describe(own, (system, name) == ("turbo", POOLED)))
            for system, sets in labelled.items()
            for name, own in sets.items()
            if own
        ]
        print_table(("System", "Set", *header.split("|")), rows)


def _name(manifest: Path) -> str:
    return manifest.parent.name if manifest.stem == "manifest" else manifest.stem


def _recognise(manifests: Sequence[Path], threads: int) -> Results:
    """Fast mode is small's evidence without the decoder's text."""
    results: Results = {"turbo": {}, "small": {}, "fast": {}}
    for size in ("turbo", "small"):
        recognizer = Recognizer(whisper=size, threads=threads)
        for name, path in zip(map(_name, manifests), manifests, strict=True):
            for place, entry in enumerate(tqdm(read_manifest(path), name, disable=None)):
                heard = {size: hear(recognizer, entry).utterances}
                if size == "small":
                    heard["fast"] = [
                        replace(each, evidence=replace(each.evidence, proposal=None))
                        for each in heard[size]
                    ]
                for system, own in heard.items():
                    decoded = join_text(
                        token.text + token.mark for h in own for token in h.evidence.proposal or ()
                    )
                    found = Transcript(tuple(recognizer.search_all(own)))
                    result = Result(entry, place, found, normalise(decoded))
                    results[system].setdefault(name, []).append(result)
    return results


def _beside(results: Sequence[Result], peer: Peer, size: str) -> list[tuple[str, str, str]]:
    """Return the reference, our text and the peer's, for each recording that the peer hears."""
    return [
        (each.reference, each.text, normalise(peer.cached_transcript(each.entry.path)))
        for each in results
        if each.place % PEER_STEPS[size] == 0
    ]


def _print_errors(results: Results, hard: Sequence[str], peer: Peer, size: str) -> None:
    rows = []
    for system, sets in results.items():
        for name, own in sets.items() if size in (system, "small") else ():
            if not (texts := _beside(own, peer, size)):
                continue
            ours, theirs = ([Levenshtein.distance(t[0], t[n]) for t in texts] for n in (1, 2))
            length, ratio = sum(len(each[0]) for each in texts), sum(ours) / max(sum(theirs), 1)
            limit = MAX_RATIOS.get((system, size), (np.inf, np.inf))[name in hard]
            rows.append(
                [
                    system,
                    name,
                    f"{sum(theirs) / length:.2%}",
                    f"{sum(ours) / length:.2%}",
                    judged(f"{ratio:.2f}", ratio <= limit or name not in (POOLED, *hard)),
                    "{:.2f} to {:.2f}".format(*interval(ours, theirs)),
                    *map(str, _fixed_and_broken(texts)),
                ]
            )
    header = f"System|Set|faster-whisper {size}|Tingzhun|Ratio|95% interval|Fixed|Broken"
    print_table(header.split("|"), rows)


def _print_missed(results: dict[str, list[Result]], peer: Peer, size: str) -> None:
    """Talk has loose labels, so count only the characters missed, for each speaker group apart."""
    rows = []
    for system, own in results.items():
        if size not in (system, "small"):
            continue
        ratios = []
        for group in sorted({each.entry.speaker for each in own}):
            texts = _beside([each for each in own if each.entry.speaker == group], peer, size)
            ours, theirs = ([len(_missed(t[0], t[n])) for t in texts] for n in (1, 2))
            length, *lengths = (sum(map(len, column)) for column in zip(*texts, strict=True))
            ratios.append(sum(ours) / max(sum(theirs), 1))
            rows.append(
                [
                    system,
                    group,
                    f"{sum(theirs) / length:.1%} ({lengths[1] / length:.2f})",
                    f"{sum(ours) / length:.1%} ({lengths[0] / length:.2f})",
                    f"{ratios[-1]:.2f}",
                    "{:.2f} to {:.2f}".format(*interval(ours, theirs)),
                ]
            )
        mean, limit = np.mean(ratios), MAX_RATIOS.get((system, size), (np.inf, np.inf))[1]
        rows.append([system, "mean", "", "", judged(f"{mean:.2f}", mean <= limit), ""])
    header = f"System|Group|faster-whisper {size} missed (length)|Tingzhun|Ratio|95% interval"
    print_table(header.split("|"), rows)


def _print_search_gain(results: Results, talk: Sequence[Path]) -> None:
    rows = []
    for system, sets in results.items():
        for name, own in sets.items():
            fixed, broken = _fixed_and_broken([(r.reference, r.text, r.decoded) for r in own])
            ratio, has_target = (
                fixed / max(broken, 1),
                system == "turbo" and name in map(_name, talk),
            )
            shown = judged(f"{ratio:.1f}", ratio >= MIN_FIXED_PER_BROKEN or not has_target)
            rows.append([system, name, str(fixed), str(broken), shown])
    print_table(("System", "Set", "The decoder's characters fixed", "Broken", "Ratio"), rows)


def _fixed_and_broken(texts: Sequence[tuple[str, str, str]]) -> tuple[int, int]:
    """Count the reference's characters that only the other text misses, and that only ours does."""
    missed = [(_missed(right, ours), _missed(right, other)) for right, ours, other in texts]
    return sum(len(b - a) for a, b in missed), sum(len(a - b) for a, b in missed)


def _missed(reference: str, text: str) -> set[int]:
    return {edit.src_pos for edit in LCSseq.editops(reference, text) if edit.tag == "delete"}


def _ranks(results: Sequence[Result], has_target: bool) -> list[str]:
    counts = [score(each.entry.text, each.transcript) for each in results]
    measures = sum(counts, Counts()).measures()
    coverage, rank = measures["ten_best_coverage"], measures["average_rank"]
    return [
        f"{measures['sentence_accuracy']:.1%}",
        judged(f"{coverage:.1%}", coverage >= MIN_COVERAGE or not has_target),
        "{:.1%} to {:.1%}".format(
            *interval([c.covered for c in counts], [c.characters for c in counts])
        ),
        judged(f"{rank:.2f}", rank < MAX_RANK or not has_target),
        f"{measures['redundancy']:.1%}",
        f"{measures['columns_per_character']:.3f}",
    ]


def _doubts(results: Sequence[Result], has_target: bool) -> list[str]:
    columns = ([c for u in each.transcript.utterances for c in u.columns] for each in results)
    return describe_doubts([each.entry.text for each in results], list(columns), has_target)
