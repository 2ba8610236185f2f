"""Copy recordings into a room, into noise, or as a telephone would carry them.

    python benchmarks/spoil.py room|noise|telephone FOLDER MANIFEST... --sounds SOUNDS [--every 1]

SOUNDS has impulse responses in rooms/, and noise in its other folders. A room has noise in it too.
With --by-speaker, each speaker stays in one room, with one noise.
"""

import argparse
from pathlib import Path

import av
import numpy as np

from tingzhun.audio.decoding import decode_whole
from tingzhun.core.units import SAMPLE_RATE
from tingzhun.formats.tables.manifests import read_manifest
from tingzhun.training.augmentation import telephone
from tingzhun.training.surroundings import (
    MAX_ROOM_DECAY,
    Surroundings,
    decay_time,
    looped,
    reverberate,
    with_noise,
)

ENCODINGS = {
    "noise": ("pcm_s16le", SAMPLE_RATE),
    "room": ("pcm_s16le", SAMPLE_RATE),
    "telephone": ("pcm_mulaw", 8000),
}


def choose_noise(sounds: Surroundings, random) -> np.ndarray:
    noises = [noise for kind in sounds.noises for noise in kind]
    # A long recording is a place's own sound, and so counts for more than a clip of one event.
    lengths = np.array(list(map(len, noises)))
    return noises[random.choice(len(noises), p=lengths / lengths.sum())]


def choose_room(sounds: Surroundings, random) -> np.ndarray:
    rooms = [each for each in sounds.responses if decay_time(each) <= MAX_ROOM_DECAY]
    return rooms[random.integers(len(rooms))]


def save(path: Path, samples: np.ndarray, codec: str, rate: int) -> None:
    samples = (samples * 0.7 / np.abs(samples).max()).astype(np.float32)
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
        frame.sample_rate, frame.pts = SAMPLE_RATE, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("how", choices=ENCODINGS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("manifests", nargs="+", type=Path)
    parser.add_argument("--sounds", type=Path, required=True)
    parser.add_argument("--decibels", type=float, default=10, help="of speech over the noise")
    parser.add_argument("--every", type=int, default=1, help="copy only every Nth recording")
    parser.add_argument("--by-speaker", action="store_true")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    sounds = Surroundings.load(arguments.sounds)
    entries = [entry for path in arguments.manifests for entry in read_manifest(path)]
    rows = ["path\ttext\tspeaker\tterms\ttype\n"]
    for seed, entry in enumerate(entries[:: arguments.every]):
        samples = decode_whole(entry.path).mean(axis=1)
        if arguments.how == "telephone":
            samples = telephone(samples)
        else:
            place = random = np.random.default_rng(seed)
            if arguments.by_speaker:
                place = np.random.default_rng(list((entry.speaker or "").encode()))
            if arguments.how == "room":
                samples = reverberate(samples, choose_room(sounds, place))
            noise = looped(choose_noise(sounds, place), len(samples), random)
            samples = with_noise(samples, noise, arguments.decibels)
        path = arguments.folder / f"{seed}-{entry.path.stem}.wav"
        save(path, samples, *ENCODINGS[arguments.how])
        cells = path.name, entry.text, entry.speaker, "|".join(entry.terms), entry.type
        rows.append("\t".join(cells) + "\n")
    (arguments.folder / "manifest.tsv").write_text("".join(rows), "utf-8")


if __name__ == "__main__":
    main()
