"""Train the speaker model of one Whisper, and write it into src/tingzhun/acoustic/shipped.

    pip install -e ".[train]"
    python tools/train_speaker_model.py MANIFEST turbo|small --sounds SOUNDS

The manifest needs a `speaker` column. The encoded clips, 2 GB on turbo, are kept in the cache.
"""

import argparse
from pathlib import Path

import numpy as np
import torch

from tingzhun.acoustic.heads import SHIPPED, dump_head
from tingzhun.acoustic.whisper.encoder import Encoder, open_whisper
from tingzhun.core.options import WHISPERS
from tingzhun.formats.files import write_whole
from tingzhun.runtime.checkpoint import WEIGHTS_FILE
from tingzhun.training.speaker_model import load_speaker_clips, train_speaker_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifest", type=Path)
    parser.add_argument("whisper", choices=WHISPERS)
    parser.add_argument("--sounds", type=Path, required=True, help="recorded rooms and noise")
    parser.add_argument("--steps", type=int, default=2000)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    encoder = Encoder(open_whisper(arguments.whisper), threads=1)
    clips = load_speaker_clips(arguments.manifest, arguments.sounds, encoder)
    network = train_speaker_model(clips, arguments.steps, np.random.default_rng(0))
    path = SHIPPED / arguments.whisper / "speaker_model" / WEIGHTS_FILE
    write_whole(path, dump_head(network.export(), encoder))


if __name__ == "__main__":
    main()
