"""The masked language model: what fits a blank in a sentence."""

import json
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from tingzhun.core.units import Floats, Ints
from tingzhun.runtime.checkpoint import Checkpoint
from tingzhun.runtime.session import Session

# What stands at one place in a sentence: tokens with their shares, which add up to 1.
Blend = Mapping[str, float]
BLANK: Blend = {"[MASK]": 1.0}

_MOST_ROWS = 512  # in one call, to bound its memory


class MaskedLM:
    def __init__(self, bert: Checkpoint, threads: int = 0) -> None:
        folder = bert.converted("bert-1", "tingzhun.language.bert_graph:convert_bert")
        self._session = Session(folder / "bert.onnx", threads)
        self._embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        vocabulary = json.loads((folder / "vocabulary.json").read_bytes())
        self._numbers: dict[str, int] = {
            token: number for number, token in enumerate(vocabulary["tokens"])
        }
        self._numbers["幺"] = self._numbers["一"]  # said for 1, but hardly ever written
        self._predicted: int = vocabulary["predicted"]
        self.unknown = self._numbers["[UNK]"]

    def numbers(self, tokens: Iterable[str]) -> Ints:
        """Where to look up characters and marks in a prediction."""
        numbers = np.array([self._numbers.get(token, self.unknown) for token in tokens], np.int32)
        return np.where(numbers < self._predicted, numbers, np.int32(self.unknown))

    def predict(self, sentence: Sequence[Blend], passes: Sequence[Sequence[int]]) -> list[Floats]:
        """For each pass, blank its places together, and give log probabilities [place, token]."""
        rows = np.array([self._embed(blend) for blend in ({"[CLS]": 1}, *sentence, {"[SEP]": 1})])
        predictions: list[Floats] = []
        step = max(_MOST_ROWS // len(rows), 1)
        for group in (passes[first : first + step] for first in range(0, len(passes), step)):
            batch = np.tile(rows, (len(group), 1))
            wanted = [
                n * len(rows) + place + 1 for n, places in enumerate(group) for place in places
            ]
            batch[wanted] = self._embed(BLANK)
            [scores] = self._session.run(
                rows=batch.reshape(len(group), len(rows), -1), wanted=np.array(wanted)
            )
            predictions += np.split(
                scores, np.cumsum([len(places) for places in group[:-1]], dtype=int)
            )
        return predictions

    def _embed(self, blend: Blend) -> Floats:
        numbers = [
            self._numbers.get(t) or self._numbers.get(t.lower(), self.unknown) for t in blend
        ]
        shares = np.array(list(blend.values()), np.float32)
        embedded: Floats = (self._embeddings[numbers] * shares[:, None]).sum(axis=0)
        return embedded
