"""Workspaces that released versions made open whole. Their speech is synthetic."""

import shutil
from pathlib import Path

import pytest

from tingzhun import Workspace


@pytest.fixture
def released(tmp_path, recognizer):
    def open_copy(version):
        folder = Path(__file__).with_name(f"workspace-{version}")
        return Workspace(shutil.copytree(folder, tmp_path / "old"), recognizer)

    return open_copy


def test_format_1(released):
    with released(1) as workspace:
        [recording] = workspace.recordings.all()
        first, second, third = workspace.utterances(recording.id)
        assert (first.text, first.speaker, first.is_confirmed) == (
            "下面请章雯博介绍项目进度。",
            "主持人",
            True,
        )
        assert (second.is_delivered, second.text + third.text) == (
            True,
            "这个问题以后由张文博负责，他明天会来。",
        )
        assert second.suggested_text == "这个问题以后由章雯博负责，"
        assert [word.text for word in workspace.words.all()] == ["章雯博"]
        assert [(s.name, s.accent) for s in workspace.speakers.all()] == [("主持人", "north")]
        assert workspace.recordings.all(containing="请章雯博介绍") == [recording]
        assert len(workspace.recordings.all(trashed=True)) == 1
        assert workspace.edit.redo(recording.id)[0].text == "她明天会来。"
        # It has no cache, so this listens to its audio again.
        assert "章雯博" in workspace.edit.pick(second, 0, "这").text


def test_format_1_can_be_undone_to_its_start(released):
    with released(1) as workspace:
        [recording] = workspace.recordings.all()
        while workspace.utterances(recording.id)[0].is_confirmed:
            workspace.edit.undo(recording.id)
        assert workspace.words.all() == []


def test_format_2(released):
    with released(2) as workspace:
        [recording] = workspace.recordings.all()
        drafts = workspace.utterances(recording.id)
        assert [(each.label, each.text) for each in drafts] == [
            ("主持人", "下面请章雯博介绍项目进度。"),
            ("speaker 2", "今天下午3点半开会，讨论2027年的预算。"),
            ("speaker 1", "这个问题以后由张文博负责，他明天会来。"),
            ("speaker 1", "我们先坐火车去北京，"),
            ("speaker 1", "再坐飞机去上海。"),
            ("speaker 2", "这本书35元，比去年贵了20%。"),
        ]
        assert [each.is_confirmed for each in drafts] == [True] + [False] * 5
        assert drafts[2].suggested_text == "这个问题以后由章雯博负责，他明天会来。"
        assert [each.kind for each in drafts[1].cue_edits] == ["break"]
        assert workspace.recordings.text(recording.terms) == "预算\n北京"
        assert workspace.recordings.text(recording.topic) == "项目周会\n年度预算\n"
        assert workspace.edit.has_receipt("k1")
        hits = workspace.search("章雯博")
        assert [(hit.utterance, hit.is_by_sound) for hit in hits] == [
            (drafts[0].id, False),
            (drafts[2].id, True),
        ]
        assert [word.text for word in workspace.words.all()] == ["章雯博"]
        assert [(s.name, s.accent) for s in workspace.speakers.all()] == [("主持人", "north")]
        assert len(workspace.recordings.all(trashed=True)) == 1
        assert workspace.edit.redo(recording.id)[0].text == "这本书36元，比去年贵了20%。"
        assert "章雯博" in workspace.edit.pick(drafts[2], 0, "这").text
        for _ in range(5):  # the pick, the price, a speaker, the split and the cue
            workspace.edit.undo(recording.id)
        assert len(workspace.utterances(recording.id)) == 5
        assert workspace.utterance(drafts[1].id).cue_edits == ()


def test_a_workspace_that_retyping_has_swollen_shrinks(tmp_path, recognizer):
    shutil.unpack_archive(Path(__file__).with_name("workspace-2-retyped.zip"), tmp_path / "old")

    def megabytes():
        return sum(path.stat().st_size for path in tmp_path.glob("old/workspace.*")) / 10**6

    assert megabytes() > 70
    with Workspace(tmp_path / "old", recognizer) as workspace:
        assert megabytes() < 1
        wordings = [
            "下面请章雯博介绍项目进度。",
            "好的，那就开始吧。",
            "现在我们有请王经理给大家讲一讲最近的情况。",
        ]
        texts = [workspace.utterance(1).text, *(workspace.edit.undo(1)[0].text for _ in range(7))]
        assert texts == [*wordings, *wordings, wordings[0], "下面请张文博介绍项目进度。"]
