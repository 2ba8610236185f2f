"""Who spoke, on meetings that are put together from read sentences.

    python benchmarks/meetings.py MANIFEST... --sounds SOUNDS [--meetings 15] [--whisper turbo]

Each meeting has two to six voices in quick turns, and one real room and noise over all of them.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from spoil import choose_noise, choose_room
from tables import interval, judged, print_table

from tingzhun import Recognizer, Utterance
from tingzhun.audio.decoding import decode
from tingzhun.audio.segmentation import find_segments
from tingzhun.core.units import SAMPLE_RATE, to_samples
from tingzhun.diarization.turns import by_speaker, speech_of
from tingzhun.formats.tables.manifests import Entry, read_manifest
from tingzhun.training.surroundings import Surroundings, looped, reverberate, with_noise

TURNS_A_VOICE = 6
DECIBELS = 20  # of the speech over the noise
MIN_RIGHT = {"Count given": 0.92, "Count not given": 0.85}
MAX_ADDED_TIME = 0.15


@dataclass(frozen=True)
class Meeting:
    samples: np.ndarray
    starts: list[float]  # of the turns
    voices: list[int]


def assemble(entries: Sequence[Entry], sounds: Surroundings, number: int) -> Meeting:
    random, by_name = np.random.default_rng(number), defaultdict(list)
    for entry in entries:
        by_name[entry.speaker].append(entry)
    names = [name for name, own in by_name.items() if len(own) >= 4]
    chosen = random.choice(names, 2 + number % 5, replace=False)
    left = [list(_turns(by_name[name], random)) for name in chosen]
    parts, starts, voices = [], [], []
    while open_to := [n for n, own in enumerate(left) if own and [n] != voices[-1:]]:
        voices.append(int(random.choice(open_to)))
        starts.append(sum(map(len, parts)) / SAMPLE_RATE)
        parts += [left[voices[-1]].pop(), np.zeros(to_samples(random.uniform(0, 0.6)), np.float32)]
    heard = reverberate(np.concatenate(parts), choose_room(sounds, random))
    noise = looped(choose_noise(sounds, random), len(heard), random)
    return Meeting(with_noise(heard, noise, DECIBELS), starts, voices)


def _turns(entries: Sequence[Entry], random: np.random.Generator) -> Iterator[np.ndarray]:
    """A third of them are cut to a second or two. Each has its own level, within 3 dB."""
    for index in random.permutation(len(entries))[:TURNS_A_VOICE]:
        speech = np.concatenate([s.samples for s in find_segments(decode(entries[index].path))])
        speech = speech[to_samples(0.2) : -to_samples(0.2)]
        if random.random() < 1 / 3:
            speech = speech[: to_samples(random.uniform(1, 2))]
        yield speech / speech.std() * 0.05 * 10 ** random.uniform(-0.15, 0.15)


def right_characters(meeting: Meeting, utterances: Sequence[Utterance]) -> tuple[int, int]:
    """Under the best pairing of found and true voices; and how many characters there are."""
    table = np.zeros((max(meeting.voices) + 1, 30), int)
    for utterance in utterances:
        for column in (each for each in utterance.columns if each.best):
            turn = max(np.searchsorted(meeting.starts, column.moment + 0.05) - 1, 0)
            table[meeting.voices[turn], int(utterance.speaker.split()[-1])] += 1
    return table[linear_sum_assignment(-table)].sum(), table.sum()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifests", nargs="+", type=Path)
    parser.add_argument("--meetings", type=int, default=15)
    parser.add_argument("--sounds", type=Path, required=True)
    parser.add_argument("--whisper", default="turbo")
    arguments = parser.parse_args()
    entries = [entry for path in arguments.manifests for entry in read_manifest(path)]
    recognizer, sounds = Recognizer(whisper=arguments.whisper), Surroundings.load(arguments.sounds)
    model, spent = recognizer.acoustic_model.speaker_model, []

    def timed(work, *given):
        started = time.perf_counter()
        result = work(*given)
        spent.append(time.perf_counter() - started)
        return result

    model.track = partial(timed, model.track)
    counts, recognising, length = defaultdict(list), 0.0, 0.0
    for number in range(arguments.meetings):
        meeting, started = assemble(entries, sounds, number), time.perf_counter()
        heard = [(recognizer.search(each), each) for each in recognizer.listen(meeting.samples)]
        recognising += time.perf_counter() - started
        length += len(meeting.samples) / SAMPLE_RATE
        found = [(own, timed(speech_of, own.words, [each])) for own, each in heard if own]
        true = len(set(meeting.voices))
        for name, turns in zip(
            MIN_RIGHT,
            (list(by_speaker(found, true)), timed(list, by_speaker(found, None))),
            strict=True,
        ):
            counts[name].append(
                (*right_characters(meeting, turns), len({each.speaker for each in turns}) == true)
            )
    rows = []
    for name, own in counts.items():
        right, total, exact = np.array(own).T
        share = right.sum() / total.sum()
        rows.append(
            [
                name,
                judged(f"{share:.1%}", share >= MIN_RIGHT[name]),
                "{:.1%} to {:.1%}".format(*interval(right, total)),
                f"{exact.sum()} of {len(own)}",
            ]
        )
    print_table(
        (
            f"{length / 60:.0f} minutes",
            "Characters right",
            "95% interval",
            "Meetings with the right count",
        ),
        rows,
    )
    added = sum(spent) / recognising
    print("Time added:", judged(f"{added:.1%}", added <= MAX_ADDED_TIME))


if __name__ == "__main__":
    main()
