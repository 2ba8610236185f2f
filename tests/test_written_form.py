"""Numbers, between their spoken and their written form."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tingzhun import Candidate, Column
from tingzhun.core.transcript import join_text
from tingzhun.language.numerals import number_readings
from tingzhun.language.tokens import split_marked
from tingzhun.language.written_form import write_words


def write(spoken, lexicon):
    tokens = split_marked(spoken)
    columns = [Column(n, n + 1, (Candidate(token, 1),)) for n, (token, _) in enumerate(tokens)]
    return write_words(columns, {n: mark for n, (_, mark) in enumerate(tokens) if mark}, lexicon)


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
    ],
)
def test_numbers_get_digits(lexicon, spoken, written):
    assert join_text(word.text for word in write(spoken, lexicon)) == written


@pytest.mark.parametrize(
    "spoken",
    "一起 万一 三心二意 十分好 李四 零食 九寨沟 七星公园 千万不要 一五一十 十万火急 乱七八糟 "
    "七八个人 三四十岁 十几个 一点一点 快一点 一块去 五一劳动节 五分之一 三个人 "
    "十三陵 数十人 这一点三个人都同意 一亿五 星期三 一模一样".split(),
)
def test_other_numerals_stay(lexicon, spoken):
    assert join_text(word.text for word in write(spoken, lexicon)) == spoken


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
    assert join_text(word.text for word in words) == f"价格是{number}元"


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
