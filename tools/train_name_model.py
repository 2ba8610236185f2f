"""Train the shipped head that finds where names begin and end.

    python tools/train_name_model.py train.tsv MEETINGS.txt PLACES.tsv TERMS.tsv...

`names/labels.tsv` has the model-labelled names of the manifest's sentences. `names/frames.txt` has
model-written sentences with slots, which are filled with made-up people, with `names/brands.txt`
and with the first column of the tables. Meetings give talk that has no names.
"""

import argparse
import logging
import random
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from tingzhun.core.options import BERT
from tingzhun.formats.files import read_text, write_whole
from tingzhun.formats.tables.manifests import read_manifest
from tingzhun.language.masked_lm import MaskedLM
from tingzhun.language.name_model import FIRST, INNER, LAST, NAME_HEAD, OUTSIDE
from tingzhun.language.new_words import SURNAMES
from tingzhun.language.tokens import is_han, spoken_tokens
from tingzhun.runtime.checkpoint import WEIGHTS_FILE, Checkpoint
from tingzhun.training.tagger import Passage, encode, train_tagger

DATA = Path(__file__).with_name("names")
SLOT = re.compile(r"\{([PLO])}")  # a person, a place, or any other name
FILLS = 7  # of each frame
CLAUSES = 600  # of the meetings
EPOCHS, HIDDEN = 8, 48

Frame = tuple[str, list[str]]  # a text with slots, and the name in each


def labelled(manifest: Path) -> Iterator[Frame]:
    """Yield the manifest's sentences. A label such as P3-6 has a kind and a span of characters."""
    labels = dict(line.split("\t") for line in read_text(DATA / "labels.tsv").splitlines())
    for entry in read_manifest(manifest):
        text, names = entry.text, []
        for kind, start, stop in re.findall(r"(.)(\d+)-(\d+)", labels.get(entry.path.stem, ""))[
            ::-1
        ]:
            names.insert(0, text[int(start) : int(stop)])
            text = f"{text[: int(start)]}{{{kind}}}{text[int(stop) :]}"
        yield text, names


def passage(text: str, names: list[str]) -> Passage:
    tokens, tags = [], []
    for between, name in zip(SLOT.split(text)[::2], [*names, ""], strict=True):
        outside, own = spoken_tokens(between), spoken_tokens(name)
        tokens += [*outside, *own]
        tags += [OUTSIDE] * len(outside)
        tags += [FIRST, *[INNER] * (len(own) - 2), LAST] if own[1:] else [OUTSIDE] * len(own)
    return Passage(tokens, tags)


def first_column(path: Path) -> list[str]:
    cells = (line.split("\t")[0].strip() for line in read_text(path).splitlines()[1:])
    return [each for each in cells if is_han(each) and 2 <= len(each) <= 6]


def name_maker(
    real: list[Frame], places: list[str], terms: list[str], chance: random.Random
) -> Callable[[str], str]:
    """Return a function that draws a name of a kind. Most are new, so none is memorised."""
    seen: dict[str, list[str]] = {kind: [] for kind in "PLO"}
    for text, names in real:
        for kind, name in zip(SLOT.findall(text), names, strict=True):
            seen[kind].append(name)
    brands, pick = read_text(DATA / "brands.txt").split(), chance.choice
    given = "".join(name[1:] for name in seen["P"] if len(name) <= 3 and name[0] in SURNAMES)
    ways = {
        "P": [lambda: pick(SURNAMES) + pick(given) + pick(given)] * 4
        + [lambda: pick(SURNAMES) + pick(given)] * 2
        + [lambda: pick(seen["P"])],
        "L": [lambda: pick(places), lambda: pick(seen["L"])],
        "O": [lambda: pick(brands)] * 3
        + [lambda: pick(brands)[0] + pick(brands)[-1]] * 2
        + [lambda: pick(terms)],
    }
    return lambda kind: pick(ways[kind])()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("manifest", "meetings", "places"):
        parser.add_argument(name, type=Path)
    parser.add_argument("terms", nargs="+", type=Path)
    parser.add_argument("--threads", type=int, default=0)
    arguments, chance = parser.parse_args(), random.Random(0)
    logging.basicConfig(level=logging.INFO)
    real = list(labelled(arguments.manifest))
    # The lists begin with everyday words.
    terms = [term for own in map(first_column, arguments.terms) for term in own[len(own) // 2 :]]
    draw = name_maker(real, first_column(arguments.places), terms, chance)
    frames = read_text(DATA / "frames.txt").split() * FILLS
    made_up = [(text, [*map(draw, SLOT.findall(text))]) for text in frames]
    clauses = re.findall("[一-鿿]{10,24}", read_text(arguments.meetings))
    talk: list[Frame] = [(text, []) for text in chance.sample(clauses, CLAUSES)]
    masked_lm = MaskedLM(Checkpoint(BERT), arguments.threads)
    passages = ([passage(*each) for each in own] for own in (real, made_up, talk))
    examples = [each for own in passages for each in encode(own, masked_lm)]
    write_whole(NAME_HEAD / WEIGHTS_FILE, train_tagger(examples, masked_lm, EPOCHS, HIDDEN))


if __name__ == "__main__":
    main()
