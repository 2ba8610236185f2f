"""Write the sentences and packs of the domain benchmarks, ready for tools/synthesise.py.

    python benchmarks/questions.py DATA FOLDER

DATA holds the tables that docs/figures.md names. Dev and test share no sentence and no drawn name.
"""

import argparse
import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, cycle
from pathlib import Path
from random import Random

from pypinyin import Style, lazy_pinyin

import tingzhun

YUNNAN = Path(tingzhun.__file__).parent / "domain/packs/yunnan-tourism"
# The other two of Kokoro's Chinese voices speak dialects.
VOICES = "zf_xiaoxiao zm_yunxi zf_xiaoyi zm_yunyang zm_yunjian zm_yunxia".split()
SIZES = {  # dev, test
    "yunnan": (90, 110),
    "turns": (50, 110),
    "homophones": (24, 60),
    "unlisted": (40, 100),
    "medicine": (0, 60),
    "names": (60, 190),
}
MAX_QUESTION_LENGTH = 15
MAX_TURN_SECONDS = 22
PLACE_ENDINGS = "有什么好玩的？ 怎么走？ 有哪些特产？ 天气怎么样？".split()
MEDICAL_PATTERNS = "医生说这可能是{}。 请问{}要注意什么？ 病历上写的是{}。 我想咨询一下{}。".split()
PERSON_PATTERNS = (
    "下面请{}发言。 这件事由{}负责。 我昨天见到{}了。 {}的意见很重要。 报告是{}写的。".split()
)
TOWN_PATTERNS = "我们明天去{}调研。 {}的路已经修好了。 他老家在{}。 去年{}的收成不错。".split()
REGION_SUFFIX = re.compile("(?<=..)(?:(?:..?.?族)*自治[州县]|[省市县区])$")

Row = dict[str, str]
Sentence = tuple[str, Sequence[str], str]  # text, the names in it, its type


def read(path: Path) -> list[Row]:
    lines = path.read_text("utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def write(path: Path, header: str, rows: Iterable[Sequence[object]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = ("\t".join(map(str, row)) + "\n" for row in [header.split(), *rows])
    path.write_text("".join(lines), "utf-8")


def short(region: str) -> str:
    return REGION_SUFFIX.sub("", region)


def yunnan(random: Random) -> Iterator[Sentence]:
    terms = read(YUNNAN / "terms.tsv")
    homes = {row["名称"]: (row["所在地"] or "").split("|")[0] for row in terms}
    examples = {row["问题"] for row in read(YUNNAN / "questions.tsv")}
    by_kind = defaultdict(list)
    for row in random.sample(terms, len(terms)):
        if (
            homes.get(homes[row["名称"]]) not in (None, "", "中国")
            or homes[row["名称"]] == "云南省"
        ):
            by_kind[row["类别"]].append(row["名称"])
    for row in cycle(read(Path(__file__).with_name("question_patterns.tsv"))):
        kinds = re.findall("{(.+?)}", row["pattern"])
        name = by_kind[kinds[-1]].pop()
        names = {"地区": short(homes[name]), kinds[-1]: short(name) if kinds == ["地区"] else name}
        text = row["pattern"].format(**names)
        if len(text) - 1 <= MAX_QUESTION_LENGTH and text[:-1] not in examples:
            yield text, [names[kind] for kind in kinds], row["type"]


def unlisted(data: Path, random: Random) -> Iterator[Sentence]:
    """Real attractions that hold no name of the pack, every other one from Yunnan itself."""
    listed = {
        short(name)[:3]
        for row in read(YUNNAN / "terms.tsv")
        for name in (row["名称"], *(row["别名"] or "").split("|"))
        if name
    }
    rows = [
        row
        for row in read(data / "attractions.tsv")
        if re.fullmatch("[一-鿿]{3,6}", row["name"]) and not any(n in row["name"] for n in listed)
    ]
    random.shuffle(rows)
    local = [row for row in rows if row["province"] == "云南"]
    others = [row for row in rows if row["province"] != "云南"]
    mixed = [row for pair in zip(local, others, strict=False) for row in pair]
    patterns = read(Path(__file__).with_name("question_patterns.tsv"))
    usable = [row for row in patterns if re.findall("{(.+?)}", row["pattern"]) == ["景点"]]
    for row, pattern in zip([*mixed, *others[len(local) :]], cycle(usable)):
        yield pattern["pattern"].format(景点=row["name"]), [], ""


def turns(data: Path, split: str, random: Random) -> list[Sentence]:
    rows = [
        row
        for name in ("crosswoz_user_turns.tsv", "kdconv_travel_turns.tsv")
        for row in read(data / name)
        if row["is_question"] == "1"
        and row["entities"]
        and int(row["chars"]) <= MAX_TURN_SECONDS
        and row["id"].startswith("test") == (split == "test")
        and not re.search("[A-Za-z]", row["text"])  # the voices cannot say letters
    ]
    unique = {row["text"]: (row["text"], row["entities"].split("|"), "") for row in rows}
    return random.sample(list(unique.values()), len(unique))


def write_beijing(data: Path, folder: Path, examples: Iterable[Sentence]) -> None:
    kinds = {row["entity"]: "attraction" for row in read(data / "kdconv_travel_kb.tsv")}
    kinds |= {row["entity"]: row["type"] for row in read(data / "crosswoz_kb.tsv")}
    rows = [("北京", "city", ""), *((name, kind, "北京") for name, kind in kinds.items())]
    write(folder / "terms.tsv", "term kind place", rows)
    write(folder / "questions.tsv", "question", [(text,) for text, _, _ in examples])


def homophones(data: Path, folder: Path, random: Random) -> Iterator[Sentence]:
    """Write a pack of places, and yield both members of each pair that only the facts can part."""
    places = set()
    for row in read(data / "divisions.tsv"):
        city = row["province"] if re.search("辖|^县$", row["city"]) else row["city"]
        places |= {(city, row["province"]), (row["county"], city)}
    places |= {(row["township"], row["county"]) for row in read(data / "townships_yunnan.tsv")}
    rows = sorted((name, home) for name, home in places if name != home)
    write(folder / "terms.tsv", "term kind place", [(name, "地区", home) for name, home in rows])
    by_sound = defaultdict(dict)
    for name, home in rows:
        by_sound[tuple(lazy_pinyin(name, Style.TONE3))][name] = home
    pairs = [
        pair
        for homes in by_sound.values()
        for pair in list(combinations(homes.items(), 2))[:1]
        if pair[0][1] != pair[1][1]
    ]
    for pair, ending in zip(random.sample(pairs, len(pairs)), cycle(PLACE_ENDINGS)):
        for name, home in pair:
            yield f"{short(home)}的{name}{ending}", [name], ""


def medicine(data: Path, random: Random) -> Iterator[Sentence]:
    names = [row["term"] for row in read(data / "terms/thuocl_medical.tsv")]
    ailments = [name for name in names if re.fullmatch("[一-鿿]{2,7}[炎症病瘤癌疹]", name)]
    for name, pattern in zip(random.sample(ailments, len(ailments)), cycle(MEDICAL_PATTERNS)):
        yield pattern.format(name), [name], ""


def name_pairs(data: Path, random: Random) -> Iterator[Sentence]:
    """People and townships in turn, each in two different sentences."""
    rows = read(data / "terms/thuocl_historical_figures.tsv")
    people = [row["term"] for row in rows[len(rows) // 2 :] if len(row["term"]) == 3]
    towns = sorted({row["township"] for row in read(data / "townships_yunnan.tsv")})
    towns = [town for town in towns if len(town) <= 4]
    for pair in zip(random.sample(people, 200), random.sample(towns, 200), strict=True):
        for name, patterns in zip(pair, (PERSON_PATTERNS, TOWN_PATTERNS), strict=True):
            yield from ((each.format(name), [name], "") for each in random.sample(patterns, 2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    data, folder, random = arguments.data, arguments.folder, Random(0)
    people = {split: turns(data, split, random) for split in ("dev", "test")}
    spoken = {text for text, _, _ in people["test"]}
    spare = [turn for turn in people["dev"] if turn[0] not in spoken]
    write_beijing(data, folder / "packs/beijing", spare[SIZES["turns"][0] :])
    sources = {
        "yunnan": yunnan(random),
        "turns": iter([*spare[: SIZES["turns"][0]], *people["test"]]),
        "homophones": homophones(data, folder / "packs/places", random),
        "unlisted": unlisted(data, random),
        "medicine": medicine(data, random),
        "names": name_pairs(data, Random(1)),
    }
    for name, source in sources.items():
        for split, size in zip(("dev", "test"), SIZES[name], strict=True):
            rows = [
                (
                    n,
                    random.choice(VOICES),
                    random.choice((0.9, 1, 1.1)),
                    text,
                    "|".join(names),
                    kind,
                )
                for n, (text, names, kind) in zip(range(size), source, strict=False)
            ]
            if rows:
                write(folder / f"{name}-{split}.tsv", "name voice speed text terms type", rows)


if __name__ == "__main__":
    main()
