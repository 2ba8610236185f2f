"""Clean text, which leaves out fillers and stutters."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tingzhun.language.disfluencies import disfluencies


def cleaned(text, lexicon):
    gone = disfluencies(text, lexicon)
    return "".join(each for offset, each in enumerate(text) if offset not in gone)


@pytest.mark.parametrize(
    ("said", "clean"),
    [
        ("嗯，我我觉得呃可以。", "我觉得可以。"),
        ("就是就是价格太高了。", "就是价格太高了。"),
        ("那个，我们先看预算。", "我们先看预算。"),
        ("我们需要我们需要一个场地。", "我们需要一个场地。"),
        ("这个方案，呃，不行。", "这个方案，不行。"),
        ("先这样，嗯。", "先这样。"),
        ("要考考虑成本。", "要考虑成本。"),
        ("你可可以先问一下。", "你可以先问一下。"),
        ("但是我，我不同意。", "但是我不同意。"),
        ("嗯嗯。", ""),
        ("这个方案，额还可以。", "这个方案，还可以。"),
        ("然后我们就是说先把场地定下来。", "然后我们先把场地定下来。"),
        ("嗯，咱们可以就是先做一个问卷。", "咱们可以先做一个问卷。"),
        ("这个办法挺挺好的。", "这个办法挺好的。"),
    ],
)
def test_fillers_and_stutters_go_with_their_marks(lexicon, said, clean):
    assert cleaned(said, lexicon) == clean


@pytest.mark.parametrize(
    "said",
    "对对对，没错。 你看看这个。 一个一个来。 把那个杯子给我。 我要那个。 "
    "我们研究研究。 公司司机到了。 "
    "好不好？ 他会不会不来？ 你帮我我帮你。 非常非常重要。 额度不够。 "
    "这就是我的意思。 好啊。 编号是一一二二。 "
    "就是他。 问题就是没钱。 不是你就是我。 他的成就是有目共睹的。 也就是说不行。 "
    "多多少少有一点。 他是朋友的朋友的同事。".split(),
)
def test_what_is_meant_stays(lexicon, said):
    assert cleaned(said, lexicon) == said


WORDS = [*"嗯呃啊我的看对不，。？", "那个", "就是", "预算", "35", "OK"]


@given(st.lists(st.sampled_from(WORDS), max_size=12).map("".join))
def test_no_digit_or_letter_goes_and_no_word_goes_altogether(lexicon, said):
    clean = cleaned(said, lexicon)
    assert [c for c in clean if c.isascii()] == [c for c in said if c.isascii()]
    assert all((word in clean) == (word in said) for word in ("预算", "不", "我"))
