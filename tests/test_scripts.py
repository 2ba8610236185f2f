import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sounds import RATE, joined, save

from tingzhun import Workspace
from tingzhun.formats.transcripts.script_files import read_script
from tingzhun.text_alignment.pairing import pair_up

PARTS = 2.0, "meeting", 0.2, "weather", 1.0, "profit", 1.5, "travel", 1.0, "yes", 1.0, "manager"
SCRIPT = """会议记录

甲：今天下午3点半开会，討論2027年的預算。明天的天气很好，适合出门散步。
乙：这一整句话从头到尾都没有人说过。
甲：我们先坐汽车去南昌，再坐飞机去上海。
（掌声）
乙：好！下面请章雯博介绍项目进度。
"""


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return save(tmp_path_factory.mktemp("aligned") / "a.wav", joined(*PARTS))


def test_a_script_is_timed_and_its_disagreements_listed(tingzhun, recording, tmp_path, recognizer):
    (script := tmp_path / "稿.txt").write_text(SCRIPT, "gb18030")
    result = json.loads(tingzhun("align", recording, script, "--format", "json", "--store").out)
    starts = [len(joined(*PARTS[:place])) / RATE for place in (1, 3, 7, 9, 11)]
    assert [each["start"] for each in result["utterances"]] == pytest.approx(starts, abs=0.2)
    assert result["utterances"][0]["text"] == "今天下午3点半开会，討論2027年的預算。"
    assert [each["speaker"] for each in result["utterances"]] == [*"甲甲甲乙乙"]
    assert [
        (each["kind"], each["script"][:4], each["heard"][:4]) for each in result["disagreements"]
    ] == [
        ("not spoken", "会议记录", ""),
        ("not spoken", "这一整句", ""),
        ("not in the script", "", "公司今年"),
        ("differs", "我们先坐", "我们先坐"),
    ]
    with Workspace(recognizer=recognizer) as workspace:
        drafts = workspace.utterances(1)
        assert "北京" in drafts[2].suggested_text
        assert workspace.edit.pick(drafts[-1], 0, "下").text == "下面请章雯博介绍项目进度。"


def test_a_script_for_another_recording_is_refused(tingzhun, recording, tmp_path):
    (script := tmp_path / "other.md").write_text(
        "床前明月光，疑是地上霜。\n举头望明月，低头思故乡。", "utf-8"
    )
    result = tingzhun("align", recording, script, "--output", tmp_path / "out.srt")
    assert result.status == 1
    assert "almost none of the script" in result.err
    assert not (tmp_path / "out.srt").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "1\r\n00:00:01,000 --> 00:00:02,000\r\n"
        "<i>你好</i>\r\nHello\r\n\r\n\r\n2\r\n00:00:03,000 --> 00:00:04,000\r\n再见\r\n",
        "1\n0:00:01.0->0:00:02.0\n{\\an8}你好\n2\n00:00:03,000 --> 00:00:04,000\n再\n见",
        "WEBVTT\n\nNOTE 注释\n\n开头\n00:01.000 --> 00:02.000 align:start\n"
        "<v 甲>你好\n\n00:03.000 --> 00:04.000\n- 再见\n",
    ],
)
def test_subtitles_as_they_are_saved(tmp_path, text, encoding):
    (tmp_path / "a.SRT").write_bytes(text.encode(encoding))
    assert [each.text for each in read_script(tmp_path / "a.SRT")] == ["你好", "再见"]


@given(
    st.lists(
        st.tuples(st.sampled_from(["both", "script", "heard"]), st.integers(12, 40)), max_size=8
    )
)
def test_passages_that_both_sides_have_are_paired(passages):
    script, heard, right = [], [], {}
    for number, (side, length) in enumerate(passages):
        for step in range(length):
            right |= {len(script): len(heard)} if side == "both" else {}
            script += [(number, step)] * (side != "heard")
            heard += [(number, step)] * (side != "script")
    assert pair_up(script, heard) == right
