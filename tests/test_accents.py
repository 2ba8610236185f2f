"""Accents, voices and the preceding text. The speech is synthetic, and so are its accents."""

import pytest
from browsing import press, saved
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect
from rapidfuzz.distance import Levenshtein
from serving import until
from sounds import ACCENT_AUDIO, bare, joined, path_of, save

from tingzhun import FormatError, Guidance, Workspace
from tingzhun.domain.guidance import Wording
from tingzhun.domain.passages import Passages
from tingzhun.formats.tables.manifests import read_manifest
from tingzhun.language.accents import merged_syllables, mergers_of
from tingzhun.language.pinyin import parse_pinyin
from tingzhun.language.syllables import INITIALS

ENTRIES = read_manifest(ACCENT_AUDIO / "manifest.tsv")
FLAT = [each for each in ENTRIES if each.path.stem.startswith("flat")]
TONAL = [each for each in ENTRIES if each.path.stem.startswith("tonal")]


def errors(recognizer, entries, *guidances):
    heard = [list(recognizer.listen(each.path)) for each in entries]

    def count(guidance):
        texts = ("".join(u.spoken for u in recognizer.search_all(own, guidance)) for own in heard)
        return sum(map(Levenshtein.distance, map(bare, texts), (bare(e.text) for e in entries)))

    return list(map(count, guidances))


@pytest.mark.parametrize(
    ("accent", "one", "other", "is_merged"),
    [
        ("south", "zhi", "zi", True),
        ("南方", "sheng", "sen", True),
        ("south", "nan", "lan", False),
        ("Southwest", "nan", "lan", True),
        ("taiwan", "fei", "hui", True),
        ("min", "feng", "hong", True),
        ("ｎ ＝ ｌ，l=r", "nan", "ran", True),
        ("ü=i", "yuan", "yan", True),
        ("north", "zhi", "zi", False),
    ],
)
def test_which_syllables_an_accent_merges(accent, one, other, is_merged):
    pair = tuple(parse_pinyin(each).base for each in (one, other))
    assert (pair in merged_syllables(accent)) is is_merged


@given(st.lists(st.tuples(*[st.sampled_from(INITIALS)] * 2), min_size=1, max_size=3))
def test_the_order_of_pairs_does_not_matter(pairs):
    ways = pairs, [pair[::-1] for pair in reversed(pairs)]
    one, other = (set(merged_syllables(" ".join(map("=".join, way)))) for way in ways)
    assert one == other


@pytest.mark.parametrize("accent", ["z=", "z=an", "z=zh=j", "zz=z", "z=zh south"])
def test_a_bad_pair_is_refused(accent, tingzhun):
    with pytest.raises(FormatError, match="two initials or two finals"):
        mergers_of(accent)
    assert tingzhun("transcribe", path_of("yes"), "--accent", accent).status == 1


def test_naming_the_accent_removes_errors(recognizer):
    plain, named = errors(recognizer, FLAT, None, Guidance(accent="southwest"))
    assert named < plain


def test_a_voice_learns_shifted_tones(recognizer, home):
    with Workspace(home, recognizer) as workspace:
        result = workspace.speakers.learn("小林", TONAL[:-4])
        voice = Guidance(voice=workspace.guidance("小林").voice)
    assert result.errors_after < result.errors_before
    plain, adapted = errors(recognizer, TONAL[-4:], None, voice)
    assert adapted < plain


def test_the_page_suggests_an_accent_and_takes_ones_own(server, workspace, tabs):
    for number, said in (
        (1, "下面亲脏文博介扫项目京度。"),
        (3, "仄个问题以后由脏文博负哲，他民天会来。"),
    ):
        draft = workspace.edit.set_speaker(workspace.utterance(number), "小林")
        assert workspace.speakers.suggested_accent("小林") == (None if number == 1 else "south")
        workspace.edit.confirm(workspace.edit.type(draft, said))
    page = tabs(server)
    page.get_by_role("button", name="Speakers").click()
    page.get_by_role("button", name="Try South").dblclick()
    until(lambda: page.wait_for_timeout(20) or workspace.speakers.all()[0].accent == "south")
    assert server.call("GET", "speakers")[0]["suggested_accent"] is None
    select = page.locator("dialog .accent select").first
    for typed, kept in (("z=an", "south"), ("n=l", "n=l")):
        select.select_option("=")
        page.keyboard.type(typed)
        press(page, "Enter")
        expect(select).to_have_value(kept)
        saved(page)
        assert workspace.speakers.all()[0].accent == kept


def test_a_new_accent_applies_to_what_was_recognised(recognizer, home, tmp_path):
    parts = [part for each in FLAT for part in (each.path.stem, 1.0)]
    right = bare("".join(each.text for each in FLAT))
    with Workspace(home, recognizer) as workspace:
        workspace.add(save(tmp_path / "a.wav", joined(*parts)), speaker="小林")

        def wrong():
            workspace.background.wait()
            columns = (column for draft in workspace.utterances(1) for column in draft.columns)
            return Levenshtein.distance("".join(column.best for column in columns), right)

        before = wrong()
        workspace.speakers.declare("小林", "southwest", recording=1)
        assert wrong() < before


def test_the_preceding_text_settles_a_homophone(fast_recognizer):
    [heard] = fast_recognizer.listen(path_of("homophone"))
    for before, word in (
        ("这是一道数学题，要用到一个定理。", "公式"),
        ("敌军已经集结，战斗就要打响。", "攻势"),
    ):
        found = fast_recognizer.searcher.search(heard, Guidance(), tuple(before))
        assert word in "".join(column.best for column in found.columns)


def test_a_correction_has_the_next_utterance_searched_again(fast_recognizer, home, tmp_path):
    with Workspace(home, fast_recognizer) as workspace:
        workspace.add(save(tmp_path / "a.wav", joined("weather", 1.0, "homophone")))
        for before, word in (
            ("这是一道数学题，要用到一个定理。", "公式"),
            ("敌军已经集结，战斗就要打响。", "攻势"),
        ):
            workspace.edit.confirm(workspace.edit.type(workspace.utterance(1), before))
            workspace.background.wait()
            assert word in workspace.utterance(2).text


def test_the_topics_nearest_passage_settles_a_homophone(recognizer):
    [heard] = recognizer.listen(path_of("homophone"))
    topic = "今天的天气很好。\n敌军的这个攻势太凶猛了。\n请大家按时交作业。"
    empty = Wording.of([], recognizer.searcher.lexicon)
    only_passages = Wording(empty.phrases, Guidance().with_topic(topic).wording[0].passages)
    assert "公式" in recognizer.search(heard, Guidance(wording=(empty,))).text
    assert "攻势" in recognizer.search(heard, Guidance(wording=(only_passages,))).text


@given(st.lists(st.text("公式攻势很厉害，。A1 ", max_size=60)), st.text("公式很厉害A"))
def test_a_passage_is_a_short_part_of_some_text(lexicon, texts, said):
    likeness, passage = Passages(texts, lexicon).nearest(said)
    assert len(passage) <= 24
    assert not likeness or any(passage in text for text in texts)
