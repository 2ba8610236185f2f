"""Searching the stored text, by letters and by sound."""

import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tingzhun import WorkspaceError


def found(workspace, words, **options):
    return [
        (hit.utterance, *(hit.text[slice(*span)] for span in hit.spans))
        for hit in workspace.search(words, **options)
    ]


@pytest.mark.parametrize(
    ("words", "hits"),
    [
        ("预算", [(2, "预算")]),
        ("預算", [(2, "预算")]),
        ("开会讨论", [(2, "开会，讨论")]),
        ("“开会。讨论”", [(2, "开会，讨论")]),
        ("ｗｉｎＤＯＷＳ", [(4, "Windows")]),
        ("负责 张文博", [(3, "张文博", "负责")]),
        ("项目进度今天", [(1, "项目进度。今天")]),
        ("进度 预算", [(1, "进度", "预算")]),
        ("三十五元", [(5, "35元")]),
        ("书", [(5, "书")]),
        ("进度 电脑", []),
        ("火车", []),
    ],
)
def test_words_are_found_however_they_are_written(workspace, words, hits):
    assert found(workspace, words) == hits


def test_a_misheard_name_is_found_by_its_sound_and_marked(workspace):
    workspace.edit.type(workspace.utterance(3), "这个问题以后由章雯博负责，他明天会来。")
    workspace.mark_played(workspace.utterance(1))
    hits = workspace.search("彰闻搏")
    assert {(hit.utterance, hit.is_by_sound) for hit in hits} == {(1, True), (3, True)}
    assert workspace.search("彰闻搏", by_sound=False) == []
    first = workspace.search("章雯博")[0]
    assert (first.utterance, first.is_by_sound) == (3, False)
    assert first.start == workspace.utterance(3).columns[7].start


def test_the_index_follows_edits_undoing_and_the_trash(workspace):
    workspace.edit.type(workspace.utterance(5), "这本字典35元。")
    assert found(workspace, "字典") == [(5, "字典")]
    assert found(workspace, "去年") == []
    workspace.edit.undo(1)
    assert found(workspace, "字典") == []
    merged = workspace.edit.merge(workspace.utterance(4))
    assert found(workspace, "去年") == [(merged.id, "去年")]
    workspace.recordings.delete(1)
    assert found(workspace, "去年") == []
    workspace.recordings.restore(1)
    assert len(found(workspace, "去年")) == 1
    workspace.recordings.delete(1)
    workspace.empty_trash()
    with closing(sqlite3.connect(workspace.folder / "workspace.sqlite")) as database:
        assert database.execute("SELECT * FROM search_index").fetchall() == []


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_any_stretch_of_a_line_finds_that_line(workspace, data):
    draft = data.draw(st.sampled_from(workspace.utterances(1)))
    start = data.draw(st.integers(0, len(draft.text) - 3))
    words = draft.text[start : start + data.draw(st.integers(2, 12))]
    assert draft.id in [hit.utterance for hit in workspace.search(words, by_sound=False)]


@pytest.mark.parametrize(
    "words", ['"预算" OR', "letters: 预算", "NEAR(预算", "预算* -x", "𠮷野家 ^"]
)
def test_a_query_is_only_text(workspace, words):
    assert workspace.search(words) == []


@pytest.mark.parametrize("words", ["", "，。", "好" * 201, " ".join("abcdefghijk")])
def test_no_words_or_too_many_are_refused(workspace, words):
    with pytest.raises(WorkspaceError, match="from 1 to 10 words"):
        workspace.search(words)


def test_the_command_and_the_api_give_the_same(server, tingzhun):
    hits = server.call("GET", "search", {"words": "章雯博"})
    assert json.loads(tingzhun("search", "章雯博", "--format", "json").out) == hits
    assert tingzhun("search", "章雯博", "介绍").out == (
        "1\tmeeting.flac\t00:00:00.6\t\tby sound\t下面请张文博介绍项目进度。\n"
    )
    assert "Nothing found" in tingzhun("search", "火车").err
