"""Viterbi alignment finds a path that was planted in noisy posteriors."""

import numpy as np
import pytest

from tingzhun.acoustic.alignment import align
from tingzhun.acoustic.phone_model import Posteriors
from tingzhun.language.pinyin import read
from tingzhun.language.syllables import BLANK, FINALS, INITIALS, UNIT_COUNT


def plant(text, seed=0):
    random = np.random.default_rng(seed)
    units, starts = [], []
    for syllable in read(text):
        initial, final = syllable.units
        units += [BLANK] * random.integers(0, 4)
        starts.append(len(units))
        units += [initial] * random.integers(1, 3) + [BLANK] * random.integers(0, 2) + [final]
    frames = 0.1 * random.dirichlet(np.ones(UNIT_COUNT), len(units))
    frames[np.arange(len(units)), units] += 0.9
    return Posteriors(frames.astype(np.float32)), starts


def syllables(text):
    return [syllable.base for syllable in read(text)]


def tokens(text):
    return [[[syllable]] for syllable in syllables(text)]


@pytest.mark.parametrize("seed", range(20))
def test_the_planted_path_comes_back(seed):
    phones, starts = plant("西双版纳对对对", seed)
    assert [placed.start for placed in align(phones, tokens("西双版纳对对对"))] == starts


def test_a_syllable_that_the_text_lacks_is_stepped_over():
    phones, starts = plant("玉龙雪山")
    placed = align(phones, tokens("玉龙山"))
    assert [(each.token, each.start) for each in placed] == list(
        zip([0, 1, -1, 2], starts, strict=True)
    )


def test_the_pronunciation_that_was_said_is_chosen():
    phones, _ = plant("两千零一十四")
    placed = align(phones, [[syllables("二零一四"), syllables("两千零一十四")]])
    assert [(each.pronunciation, each.syllable) for each in placed] == [(1, n) for n in range(6)]


def test_a_text_too_long_for_its_frames_loses_only_the_excess():
    phones, starts = plant("你好")
    placed = align(phones, tokens("你好" + "谢谢观看" * 5))
    assert [(each.token, each.start) for each in placed[:2]] == [(0, starts[0]), (1, starts[1])]


def test_the_units_are_the_papers():
    assert (len(INITIALS), len(FINALS)) == (27, 38)
    assert [str(syllable) for syllable in read("云南王安石子二欧衣")] == [
        "_v vn2", "n an2", "_u uang2", "_a an1", "sh i22", "z i13", "_e er4", "_o ou1", "_i i1",
    ]  # fmt: skip
