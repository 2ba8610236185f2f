"""Error rates and candidate quality on whole manifests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from doubts import describe_doubts
from peer import Peer
from rapidfuzz.distance import Levenshtein
from tables import interval, judged, print_table
from tqdm import tqdm

from tingzhun import Recognizer, Transcript
from tingzhun.core.metrics import Counts, count
from tingzhun.evaluation.normalising import normalise
from tingzhun.evaluation.scoring import score
from tingzhun.formats.manifest import Entry, read_manifest

HALVED_SETS = ("aishell-test", "cv-test")
MOST_CER_RATIO, MOST_OTHER_RATIO = 0.50, 0.70
LEAST_COVERAGE, MOST_RANK = 0.975, 1.2


@dataclass(frozen=True)
class Result:
    entry: Entry
    transcript: Transcript
    counts: Counts


def compare_accuracy(manifests: Sequence[Path], cache: Path, threads: int) -> None:
    peer, recognizer = Peer(cache, threads), Recognizer(threads=threads)
    modes: dict[str, dict[str, list[Result]]] = {"Accurate": {}, "Fast": {}}
    for path in manifests:
        name = path.parent.name if path.stem == "manifest" else path.stem
        for entry in tqdm(read_manifest(path), name, disable=None):
            heard = list(recognizer.listen(entry.path))
            unproposed = [replace(h, evidence=replace(h.evidence, proposal=None)) for h in heard]
            for sets, own in zip(modes.values(), (heard, unproposed), strict=True):
                found = Transcript(tuple(recognizer.search_all(own)))
                sets.setdefault(name, []).append(Result(entry, found, score(entry.text, found)))
    rows = [
        (mode, name, results)
        for mode, sets in modes.items()
        for name, results in (*sets.items(), ("pooled", [r for own in sets.values() for r in own]))
    ]
    for header, describe in (
        ("faster-whisper CER|Tingzhun CER|Ratio|95% interval|Characters fixed|Broken", _beside),
        (
            "Sentences right|10-best|95% interval|Average rank|Redundancy|Columns a character",
            _ranks,
        ),
        ("Errors caught|95% interval|NCE|The page's marks: right|Errors that they catch", _doubts),
    ):
        cells = [
            (mode, name, *describe(own, name if mode == "Accurate" else "", peer))
            for mode, name, own in rows
        ]
        print_table(("Mode", "Set", *header.split("|")), cells)


def _beside(results: Sequence[Result], target: str, peer: Peer) -> list[str]:
    ours, theirs, fixed, broken = [each.counts.errors for each in results], [], 0, 0
    for each in results:
        reference = normalise(each.entry.text)
        peer_text = normalise(peer.cached_transcript(each.entry.path))
        theirs.append(count(reference, peer_text).errors)
        we_missed = _missed(reference, normalise(each.transcript.text))
        fixed += len(_missed(reference, peer_text) - we_missed)
        broken += len(we_missed - _missed(reference, peer_text))
    characters, ratio = (
        sum(each.counts.characters for each in results),
        sum(ours) / max(sum(theirs), 1),
    )
    most = MOST_CER_RATIO if target in HALVED_SETS else MOST_OTHER_RATIO
    return [
        f"{sum(theirs) / characters:.2%}",
        f"{sum(ours) / characters:.2%}",
        judged(f"{ratio:.2f}", ratio <= most or not target),
        "{:.2f} to {:.2f}".format(*interval(ours, theirs)),
        str(fixed),
        str(broken),
    ]


def _missed(reference: str, text: str) -> set[int]:
    return {edit.src_pos for edit in Levenshtein.editops(reference, text) if edit.tag != "insert"}


def _ranks(results: Sequence[Result], target: str, _: Peer) -> list[str]:
    counts = [each.counts for each in results]
    measures, is_free = sum(counts, Counts()).measures(), target not in HALVED_SETS
    coverage, rank = measures["ten_best_coverage"], measures["average_rank"]
    return [
        f"{measures['sentence_accuracy']:.1%}",
        judged(f"{coverage:.1%}", is_free or coverage >= LEAST_COVERAGE),
        "{:.1%} to {:.1%}".format(
            *interval([c.covered for c in counts], [c.characters for c in counts])
        ),
        judged(f"{rank:.2f}", is_free or rank < MOST_RANK),
        f"{measures['redundancy']:.1%}",
        f"{measures['columns_per_character']:.3f}",
    ]


def _doubts(results: Sequence[Result], target: str, _: Peer) -> list[str]:
    columns = ([c for u in each.transcript.utterances for c in u.columns] for each in results)
    return describe_doubts([each.entry.text for each in results], list(columns), bool(target))
