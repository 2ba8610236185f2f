"""Time and memory against a recording's length, through the command line.

    python benchmarks/length.py MANIFEST... [--minutes 18 180] [-- OPTIONS OF transcribe]

Each recording is the manifests' speech, over and over.
"""

import argparse
import sys
import tempfile
from itertools import cycle
from pathlib import Path

from speed import watch
from tables import print_table

from tingzhun.audio.decoding import decode_whole
from tingzhun.audio.wave_files import GrowingWave
from tingzhun.formats.tables.manifests import read_manifest


def main() -> None:
    own = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifests", nargs="+", type=Path)
    parser.add_argument("--minutes", nargs="+", type=int, default=[18, 180])
    arguments, rows = parser.parse_args(sys.argv[1:own]), []
    entries = cycle(entry for path in arguments.manifests for entry in read_manifest(path))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "long.wav")
        for minutes in sorted(arguments.minutes):
            wave = GrowingWave(path)
            while wave.length < 60 * minutes:
                wave.append(decode_whole(next(entries).path).mean(axis=1))
            wave.close()
            _, seconds, peak = watch(["-m", "tingzhun", "transcribe", path, *sys.argv[own + 1 :]])
            rows.append(
                [
                    str(minutes),
                    f"{seconds:.0f}",
                    f"{seconds / wave.length:.3f}",
                    f"{peak / 1e9:.2f} GB",
                ]
            )
    print_table(("Minutes", "Seconds", "RTF", "Peak memory"), rows)


if __name__ == "__main__":
    main()
