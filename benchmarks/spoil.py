"""Copy a manifest's recordings with noise, in a room, or as a telephone would carry them.

python benchmarks/spoil.py MANIFEST noise|room|telephone FOLDER [--decibels 15] [--every 1]
"""

import argparse
from pathlib import Path

import av
import numpy as np

from tingzhun.audio.decoding import decode_whole
from tingzhun.core.units import SAMPLE_RATE
from tingzhun.formats.manifest import read_manifest
from tingzhun.training.augmentation import reverberate
from tingzhun.training.noises import any_noise, equalise

REVERBERATION = 0.6  # seconds to fall by 60 dB
DIRECT_TO_REVERBERANT = 0  # decibels
HERTZ = np.geomspace(32, SAMPLE_RATE / 2, 128)
TELEPHONE_BAND = np.where((HERTZ > 300) & (HERTZ < 3400), 0.0, -60.0)
ENCODINGS = {
    "noise": ("pcm_s16le", SAMPLE_RATE),
    "room": ("pcm_s16le", SAMPLE_RATE),
    "telephone": ("pcm_mulaw", 8000),
}


def save(path: Path, samples: np.ndarray, codec: str, rate: int) -> None:
    samples = (samples * 0.7 / np.abs(samples).max()).astype(np.float32)
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
        frame.sample_rate, frame.pts = SAMPLE_RATE, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifest", type=Path)
    parser.add_argument("how", choices=ENCODINGS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--decibels", type=float, default=15, help="of speech over the noise")
    parser.add_argument("--every", type=int, default=1, help="copy only every Nth recording")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    rows = ["path\ttext\tspeaker\tterms\ttype\n"]
    for seed, entry in enumerate(read_manifest(arguments.manifest)[:: arguments.every]):
        samples = decode_whole(entry.path).mean(axis=1)
        random = np.random.default_rng(seed)
        if arguments.how == "room":
            samples = reverberate(samples, REVERBERATION, DIRECT_TO_REVERBERANT, random)
        elif arguments.how == "noise":
            noise = any_noise(len(samples), random)
            samples = samples + noise / noise.std() * samples.std() / 10 ** (
                arguments.decibels / 20
            )
        else:
            samples = equalise(samples, TELEPHONE_BAND)
        path = arguments.folder / f"{entry.path.stem}.wav"
        save(path, samples, *ENCODINGS[arguments.how])
        cells = path.name, entry.text, entry.speaker, "|".join(entry.terms), entry.type
        rows.append("\t".join(cells) + "\n")
    (arguments.folder / "manifest.tsv").write_text("".join(rows), "utf-8")


if __name__ == "__main__":
    main()
