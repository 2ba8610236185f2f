"""Write the packs and the labelled turns of benchmarks/asking.py.

    python benchmarks/asking_sets.py DATA FOLDER

The Guangxi pack has real names with made-up facts, and no example but those that `domain build`
writes. Its questions (guangxi_questions.tsv) are model-written. The Beijing pack has the knowledge
bases of CrossWOZ and KdConv, and six of their dev turns for each type. People wrote those turns,
and their types (turn_types.tsv) are model-labelled.
"""

import argparse
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

from questions import VOICES, Row, read, write

from tingzhun.cli.main import main as tingzhun

HERE = Path(__file__).parent
HEADER = "name voice speed text terms type before case"
TYPES = {"地址": "位置", "酒店类型": "等级", "酒店设施": "设施"}  # as `domain build` names them
EXAMPLES = 6
SHORT_SHARE = 0.3
SUFFIX = re.compile("(?<=...)(?:生态)?(?:风景区|旅游度假区|旅游景区|旅游区|景区)$")


def made_up(row: Row, random: Random) -> list[str]:
    facts = [
        f"{random.randrange(20, 200, 5)}",
        f"{random.randint(7, 9)}:00-{random.randint(17, 21)}:30",
        f"0770-555{random.randint(1000, 9999)}",
        f"{random.randint(1, 6)}小时",
        f"乘{random.randint(1, 99)}路公交车",
        f"{row['city']}的一处景点",
    ]
    return [row["name"], row["city"], "广西", *(each * (random.random() > 0.1) for each in facts)]


def said(row: Row, everyone: list[Row], random: Random) -> str:
    """Return its name, now and then without its city or suffix if that still names only it."""
    short = SUFFIX.sub("", row["name"].removeprefix(row["city"]))
    is_clear = len(short) > 1 and sum(short in each["name"] for each in everyone) == 1
    return short if is_clear and random.random() < SHORT_SHARE else row["name"]


def guangxi(data: Path, folder: Path, random: Random) -> Iterator[tuple[str, list[str]]]:
    rows = read(data / "attractions.tsv")
    local = [row for row in rows if row["province"] == "广西"]
    columns = "名称 城市 省 门票 开放时间 电话 建议游玩时间 交通 简介"
    write(folder / "guangxi.tsv", columns, (made_up(row, random) for row in local))
    build(folder / "packs/guangxi", folder / "guangxi.tsv", "--kind", "景点")
    usable = [row for row in local if re.fullmatch("[一-鿿]{2,8}", row["name"])]
    cities = sorted({row["city"] for row in local})
    stems = {row["name"].removeprefix(row["city"])[:2] for row in local} | {*cities}
    strangers = [
        row["name"]
        for row in rows
        if re.fullmatch("[一-鿿]{2,6}", row["name"]) and not any(s in row["name"] for s in stems)
    ]
    for row in read(HERE / "guangxi_questions.tsv"):
        one, other = random.sample(usable, 2)
        city = random.choice([each for each in cities if each != one["city"]])
        entities = {"景点": one["name"], "景点2": other["name"], "地区": one["city"], "地区2": city}
        names = entities | {"景点": said(one, local, random), "景点2": said(other, local, random)}
        asked = [each.split(":") for each in row["questions"].split("|") if each]
        text, before = (row[each].format(**names) for each in ("pattern", "before"))
        labels = "|".join(entities[name] for _, name in asked), "|".join(kind for kind, _ in asked)
        yield row["set"], [text, *labels, before, row["case"]]
        if row["case"] == "plain" and re.findall("{.+?}", row["pattern"]) == ["{景点}"]:
            text = row["pattern"].format(景点=random.choice(strangers))
            yield (
                f"unknown-{row['set']}",
                [text, "", asked[0][0], f"{names['景点']}在哪里？", "unknown"],
            )


def beijing(data: Path, folder: Path) -> Iterator[tuple[str, list[str]]]:
    labels = {row["id"]: row["questions"] for row in read(HERE / "turn_types.tsv")}
    examples, counts = [], Counter()
    for name in ("crosswoz_user_turns.tsv", "kdconv_travel_turns.tsv"):
        for row in (row for row in read(data / name) if row["id"] in labels):
            asked = [each.split(":") for each in labels[row["id"]].split("|")]
            asked = [(TYPES.get(kind, kind), n) for kind, n in asked if kind != "其他"]
            if not all(n for _, n in asked):
                continue  # it is about an earlier turn, which the tables lack
            entities = [row["entities"].split("|")[int(n)] for _, n in asked]
            is_test, types = row["id"].startswith("test"), "|".join(kind for kind, _ in asked)
            counts[types] += not is_test
            if not is_test and len(asked) == 1 and counts[types] <= EXAMPLES:
                examples.append((row["text"], types))
            else:
                case = "two" if asked[1:] else "plain" if asked else "other"
                yield (
                    "test" if is_test else "dev",
                    [row["text"], "|".join(entities), types, "", case],
                )
    write(folder / "beijing.tsv", "问题 类型", examples)
    tables = data / "crosswoz_kb.tsv", data / "kdconv_travel_kb.tsv", folder / "beijing.tsv"
    build(folder / "packs/beijing-answers", *tables, "--kind", "attraction")


def build(pack: Path, *arguments: object) -> None:
    shutil.rmtree(pack, ignore_errors=True)
    *tables, option, kind = map(str, arguments)
    if tingzhun(["domain", "build", *tables, str(pack), option, kind]):
        raise SystemExit(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    data, folder, random = arguments.data, arguments.folder, Random(0)
    sources = {"guangxi": guangxi(data, folder, random), "beijing": beijing(data, folder)}
    for name, source in sources.items():
        turns = list(source)
        for split in dict.fromkeys(own for own, _ in turns):
            own = (cells for each, cells in turns if each == split)
            rows = (
                (n, random.choice(VOICES), random.choice((0.9, 1, 1.1)), *cells)
                for n, cells in enumerate(own)
            )
            write(folder / f"{name}-{split}.tsv", HEADER, rows)


if __name__ == "__main__":
    main()
