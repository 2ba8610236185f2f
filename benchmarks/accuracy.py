"""Error rates and candidate quality on whole manifests."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from peer import Peer
from rapidfuzz.distance import Levenshtein
from tables import judged, print_table
from tqdm import tqdm

from tingzhun import Recognizer
from tingzhun.core.metrics import count
from tingzhun.evaluation.normalising import normalise
from tingzhun.evaluation.scoring import Scored, score_entry, summarise
from tingzhun.formats.manifest import read_manifest

MOST_CER_RATIO = 0.70
LEAST_COVERAGE = 0.95
MOST_COLUMNS = 1.15


def compare_accuracy(manifests: Sequence[Path], cache: Path, threads: int) -> None:
    peer = Peer(cache, threads)
    for mode in ("accurate", "fast"):
        recognizer = Recognizer(mode=mode, threads=threads)
        sets = {
            path.stem: [
                score_entry(recognizer, e)
                for e in tqdm(read_manifest(path), path.stem, disable=None)
            ]
            for path in manifests
        }
        sets["pooled"] = [each for results in sets.values() for each in results]
        has_targets = mode == "accurate"
        print(f"Mode: {mode}\n")
        print_table(
            (
                "Set",
                "faster-whisper CER",
                "Tingzhun CER",
                "Ratio",
                "95% interval",
                "Characters fixed",
                "Broken",
            ),
            [(name, *_beside_peer(results, peer, has_targets)) for name, results in sets.items()],
        )
        print_table(
            (
                "Set",
                "Sentences right",
                "1-best",
                "10-best",
                "Average rank",
                "Redundancy",
                "Columns a character",
            ),
            [(name, *_candidates(results, has_targets)) for name, results in sets.items()],
        )


def _beside_peer(results: Sequence[Scored], peer: Peer, has_targets: bool) -> list[str]:
    ours, theirs, fixed, broken = [], [], 0, 0
    for each in results:
        reference = normalise(each.entry.text)
        peer_text = normalise(peer.cached_transcript(each.entry.path))
        ours.append(each.counts.errors)
        theirs.append(count(reference, peer_text).errors)
        we_missed, peer_missed = (
            _missed(reference, normalise(each.text)),
            _missed(reference, peer_text),
        )
        fixed += len(peer_missed - we_missed)
        broken += len(we_missed - peer_missed)
    characters = sum(each.counts.characters for each in results)
    draws = np.random.default_rng(0).integers(
        len(ours), size=(5000, len(ours))
    )  # a paired bootstrap
    ratios = np.array(ours)[draws].sum(axis=1) / np.array(theirs)[draws].sum(axis=1).clip(min=1)
    ratio = sum(ours) / max(sum(theirs), 1)
    return [
        f"{sum(theirs) / characters:.2%}",
        f"{sum(ours) / characters:.2%}",
        judged(f"{ratio:.2f}", ratio <= MOST_CER_RATIO or not has_targets),
        "{:.2f} to {:.2f}".format(*np.percentile(ratios, [2.5, 97.5])),
        str(fixed),
        str(broken),
    ]


def _missed(reference: str, text: str) -> set[int]:
    return {edit.src_pos for edit in Levenshtein.editops(reference, text) if edit.tag != "insert"}


def _candidates(results: Sequence[Scored], has_targets: bool) -> list[str]:
    measures = summarise(results)
    coverage, columns = measures["ten_best_coverage"], measures["columns_per_character"]
    return [
        f"{measures['sentence_accuracy']:.1%}",
        f"{measures['one_best_accuracy']:.1%}",
        judged(f"{coverage:.1%}", coverage >= LEAST_COVERAGE or not has_targets),
        f"{measures['average_rank']:.2f}",
        f"{measures['redundancy']:.1%}",
        judged(f"{columns:.3f}", columns <= MOST_COLUMNS),
    ]
