"""Numbers, between their spoken and their written form."""

import re
from decimal import Decimal

import pytest
from cn2an import cn2an
from hypothesis import given, settings
from hypothesis import strategies as st

from tingzhun import Candidate, Column, written_form
from tingzhun.core.transcript import join_text
from tingzhun.language.numbers.readings import number_readings
from tingzhun.language.tokens import split_marked
from tingzhun.language.written_form import write_words


def write(spoken, lexicon, pause_before=99, in_digits=()):
    tokens = split_marked(spoken)
    starts = (n + (n >= pause_before) for n in range(len(tokens)))
    columns = [
        Column(start, start + 1, (Candidate(token, 1),))
        for start, (token, _) in zip(starts, tokens, strict=True)
    ]
    marks = {n: mark for n, (_, mark) in enumerate(tokens) if mark}
    return write_words(columns, marks, lexicon, in_digits=in_digits)


def text_of(words):
    return join_text(word.text for word in words)


@pytest.mark.parametrize(
    ("spoken", "written"),
    [
        ("二零一四年三月五日", "2014年3月5日"),
        ("十月一日", "10月1日"),
        ("两千零一十四个人", "2014个人"),
        ("电话是幺三八零零幺三八零零零", "电话是13800138000"),
        ("三十五块五", "35块5"),
        ("五块钱", "5块钱"),
        ("三百五", "350"),
        ("增长了百分之三点五", "增长了3.5%"),
        ("下午三点二十分", "下午3点20分"),
        ("晚上八点", "晚上8点"),
        ("再加上二十个", "再加上20个"),
        ("八点零五分", "8点05分"),
        ("等十分钟", "等10分钟"),
        ("一点五亿元", "1.5亿元"),
        ("一千五百万", "1500万"),
        ("第三十二届", "第32届"),
        ("零下五度", "零下5度"),
        ("五G网络", "5G网络"),
        ("二十，三十", "20，30"),
        ("投资一亿两千万元", "投资1.2亿元"),
        ("八到十二个人", "8到12个人"),
        ("百分之十到十五", "10%到15%"),
        ("三月八号到十号", "3月8号到10号"),
        ("下午两点到四点", "下午2点到4点"),
        ("百分之百分之五", "百分之5%"),
        ("PM二点五", "PM2.5"),
        ("用A四纸", "用A4纸"),
        ("坐G一零二次", "坐G102次"),
        ("版本三点十二", "版本3.12"),
        ("幺九二点幺六八点零点一", "192.168.0.1"),
        ("五号楼二单元三零一室", "5号楼2单元301室"),
        ("身高一米七五", "身高1米75"),
    ],
)
def test_numbers_get_digits(lexicon, spoken, written):
    assert text_of(write(spoken, lexicon)) == written_form(spoken) == written


@pytest.mark.parametrize(
    "spoken",
    "一起 万一 三心二意 十分好 李四 零食 九寨沟 七星公园 千万不要 一五一十 十万火急 乱七八糟 "
    "七八个人 三四十岁 十几个 一点一点 快一点 一块去 五一劳动节 五分之一 三个人 "
    "十三陵 数十人 这一点三个人都同意 一亿五 星期三 一模一样 "
    "百分之五六 三元桥 一二三线城市 两到三千 百分之十几 五棵松 二七广场 农历八月十五 "
    "便宜一点五十块 六亿二千 初三十五班 三到五个".split(),
)
def test_other_numerals_stay(lexicon, spoken):
    assert text_of(write(spoken, lexicon)) == spoken


def test_a_pause_parts_two_numbers_unless_the_decoder_heard_one(lexicon):
    assert text_of(write("二十五个", lexicon)) == "25个"
    assert text_of(write("二十五个", lexicon, pause_before=2)) == "二十五个"
    assert text_of(write("二十五个", lexicon, pause_before=2, in_digits=range(3))) == "25个"


def test_the_decoders_digits_settle_a_doubt(lexicon):
    assert text_of(write("他考了九八", lexicon)) == "他考了九八"
    assert text_of(write("他考了九五", lexicon, in_digits=(3, 4))) == "他考了95"


def test_all_else_in_a_text_stays_as_it_is():
    assert written_form("共計兩千五百萬元。\n 3 x (一起) 😀") == "共計2500萬元。\n 3 x (一起) 😀"


@pytest.mark.parametrize(
    ("number", "reading"),
    [
        ("2014", "二零一四"),
        ("2014", "两千零一十四"),
        ("110", "幺幺零"),
        ("2", "两"),
        ("1,200", "一千二"),
        ("3.5%", "百分之三点五"),
        ("10:30", "十点半"),
        ("3:2", "三比二"),
        ("1/3", "三分之一"),
        ("-5°C", "零下五度"),
        ("$20", "二十美元"),
    ],
)
def test_readings_of_digits(number, reading):
    assert reading in number_readings(number)


@given(st.integers(11, 99_999).filter(lambda number: number % 10_000))
def test_a_spoken_price_comes_back_as_its_digits(lexicon, number):
    words = write(f"价格是{number_readings(str(number))[0]}元", lexicon)
    assert text_of(words) == f"价格是{number}元"


PARTS = [*"零一二两三五六八九十百千万亿点到第年月个元块米", "百分之", "十", "二十", "一百"]


@settings(max_examples=3000)
@given(st.lists(st.sampled_from(PARTS), max_size=7).map("".join))
def test_digits_read_back_as_what_was_said(lexicon, spoken):
    for word in write(spoken, lexicon):
        said = spoken[slice(*word.columns)]
        if word.text.endswith("%"):
            assert reads_as(word.text[:-1], re.sub("^百$", "一百", said.removeprefix("百分之")))
        else:
            assert word.text == said or reads_as(word.text, said)


def reads_as(written, said):
    """A number is either read digit by digit, or has the value that another library finds."""
    said = said.replace("两", "二")
    if said == written.translate(str.maketrans("0123456789.", "零一二三四五六七八九点")):
        return True
    if "点" in said:
        return all(map(reads_as, written.split("."), said.split("点")))
    digits = written.rstrip("万亿")
    value = Decimal(digits) * 10 ** (4 * ("万" in written) + 8 * ("亿" in written))
    return value == cn2an(said, "normal")


@given(st.text("零一二两三十百千万亿点分之负第年月块幺的，A", max_size=12))
def test_words_cover_every_column_once(lexicon, spoken):
    covered = [index for word in write(spoken, lexicon) for index in range(*word.columns)]
    assert covered == list(range(len(split_marked(spoken))))


@given(st.text("0123456789.,:/-%$年 ", max_size=25))
def test_any_digits_can_be_said(lexicon, text):
    for number, _ in split_marked(text):
        if number != "年":
            readings = number_readings(number)
            assert readings
            assert all(reading and all(map(lexicon.readings_of, reading)) for reading in readings)
