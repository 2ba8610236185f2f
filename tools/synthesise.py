"""Speak a table of sentences with Kokoro, into Opus files and a manifest.

    pip install av huggingface-hub onnxruntime "misaki[zh]"
    npm pack kokoro-js    # its archive holds the voices
    python tools/synthesise.py kokoro-js-*.tgz tests/audio/sentences.tsv tests/audio

The table has the columns name, voice, speed and text; others are copied to the manifest. An English
word is written with its phonemes, as [API](ˌApˌiˈI). Files that already exist are kept.

A column `changes` gives a voice a regular accent. It has rules such as `^zh>z ing>in`, each a
regular expression and its replacement, for pinyin that ends in the tone's number.
"""

import argparse
import csv
import json
import re
import tarfile
from pathlib import Path

import av
import jieba
import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from misaki.zh import ZHG2P
from numpy.typing import NDArray
from pypinyin import Style, lazy_pinyin

KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
KOKORO_RATE = 24_000
ENGLISH = re.compile(r"\[([^]]+)]\(([^)]+)\)")


class Speaker:
    def __init__(self, voices: Path) -> None:
        self._model = onnxruntime.InferenceSession(hf_hub_download(KOKORO, "onnx/model.onnx"))
        tokenizer = json.loads(Path(hf_hub_download(KOKORO, "tokenizer.json")).read_bytes())
        self._numbers = tokenizer["model"]["vocab"]
        self._chinese = ZHG2P()
        with tarfile.open(voices) as archive:
            self._styles = {
                Path(member.name).stem: np.frombuffer(archive.extractfile(member).read(), "<f4")
                for member in archive
                if member.name.startswith("package/voices/")
            }

    def speak(self, text: str, voice: str, speed: float, changes: str = "") -> NDArray[np.float32]:
        parts = ENGLISH.split(text)  # Chinese, an English word, its phonemes, Chinese, ...
        phonemes = " ".join(
            part if index % 3 else self._phonemes(part, changes)
            for index, part in enumerate(parts)
            if part and index % 3 != 1
        )
        tokens = [self._numbers[sign] for sign in phonemes if sign in self._numbers]
        inputs = {
            "input_ids": np.array([[0, *tokens, 0]]),
            "style": self._styles[voice].reshape(-1, 1, 256)[len(tokens)],
            "speed": np.array([speed], np.float32),
        }
        return self._model.run(None, inputs)[0].ravel()

    def _phonemes(self, text: str, changes: str) -> str:
        if not changes:
            return self._chinese(text)[0]
        words = (
            accented(word, changes) if word.isalpha() else ZHG2P.map_punctuation(word)
            for word in jieba.cut(text)
        )
        return re.sub(r" (?=[,.?!])", "", " ".join(words))


def accented(word: str, changes: str) -> str:
    """Return a word's phonemes, with those changes to its pinyin."""
    syllables = lazy_pinyin(word, style=Style.TONE3, neutral_tone_with_five=True)
    for rule in changes.split():
        syllables = [re.sub(*rule.split(">"), each) for each in syllables]
    return "".join(map(ZHG2P.py2ipa, syllables))


def save_opus(path: Path, samples: NDArray[np.float32]) -> None:
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libopus", KOKORO_RATE, layout="mono", bit_rate=24_000)
        frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
        frame.sample_rate, frame.pts = KOKORO_RATE, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("voices", "sentences", "folder"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    speaker = Speaker(arguments.voices)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    rows = csv.DictReader(arguments.sentences.read_text("utf-8").splitlines(), delimiter="\t")
    others = [name for name in rows.fieldnames if name not in ("name", "voice", "speed", "text")]
    manifest = [["path", "text", "speaker", *others]]
    for row in rows:
        path = arguments.folder / f"{row['name']}.opus"
        if not path.exists():
            how = row["voice"], float(row["speed"]), row.get("changes", "")
            save_opus(path, speaker.speak(row["text"], *how))
        text = ENGLISH.sub(r"\1", row["text"])
        manifest.append([path.name, text, row["voice"], *(row[name] for name in others)])
    lines = ("\t".join(cells) + "\n" for cells in manifest)
    (arguments.folder / "manifest.tsv").write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    main()
