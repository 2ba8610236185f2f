"""The operator owns all that she typed, and nothing else. The speech is synthetic."""

import pytest


def load_terms(workspace, terms, recording=1):
    workspace.change_settings(recording, terms=terms)
    workspace.background.wait()


def states(draft):
    return {cell.written: cell.state for cell in draft.cells if cell.written}


@pytest.mark.parametrize("whole", [False, True])
def test_a_typed_name_outlasts_a_list_with_its_homophone(workspace, whole):
    draft, edit = workspace.utterance(1), workspace.edit
    if whole:
        edit.type(draft, "下面请张雯博介绍项目进度。")
    else:
        edit.replace(draft, 3, 6, "张雯博")
    load_terms(workspace, "章雯博")
    assert workspace.utterance(1).text == "下面请张雯博介绍项目进度。"
    assert "章雯博" in workspace.utterance(3).text


def test_a_character_that_is_typed_again_is_no_longer_in_doubt(workspace):
    draft = workspace.utterance(1)
    [before] = (cell for cell in draft.cells if cell.written == "张")
    [after] = (c for c in workspace.edit.replace(draft, 3, 4, "张").cells if c.written == "张")
    assert before.column.candidates[0].probability < 1 == after.column.candidates[0].probability
    assert (after.state, after.column.start) == ("typed", before.column.start)


def test_a_typed_mark_leaves_its_neighbours_to_the_machine(workspace):
    workspace.edit.insert(workspace.utterance(1), 6, "，")
    load_terms(workspace, "章雯伯")
    assert workspace.utterance(1).text == "下面请章雯伯，介绍项目进度。"


def test_replacing_every_full_stop_fixes_no_character(workspace):
    changed = workspace.edit.replace_all(1, "。", "！")
    assert {state for draft in changed for state in states(draft).values()} == {"heard"}
    load_terms(workspace, "项目进渡")
    assert workspace.utterance(1).text.endswith("项目进渡！")


def test_a_deleted_mark_does_not_come_back(workspace):
    draft = workspace.utterance(3)
    place = draft.text.index("，")
    workspace.edit.delete(draft, place, place + 1)
    load_terms(workspace, "章雯博")
    assert workspace.utterance(3).text == "这个问题以后由章雯博负责他明天会来。"


def test_a_sign_before_a_number_keeps_the_number(workspace):
    draft = workspace.edit.insert(workspace.utterance(5), 3, "￥")
    assert (draft.text[:7], states(draft)["35"]) == ("这本书￥35元", "heard")


def test_a_suggestion_stays_while_its_own_characters_do(server, workspace):
    workspace.mark_played(workspace.utterance(3))
    load_terms(workspace, "章雯博")
    draft = workspace.edit.replace(workspace.utterance(3), 0, 2, "那些个")
    assert draft.suggested_text == "那些个问题以后由章雯博负责，他明天会来。"
    assert server.utterances()[2]["differences"] == [[8, 10, "章雯"]]
    first, second = workspace.edit.split(draft, 5)
    assert (first.suggested_text, second.suggested_text) == (None, "以后由章雯博负责，他明天会来。")
    assert workspace.edit.replace(second, 3, 4, "常").suggested_text is None


def test_edits_of_different_characters_merge(server):
    seen = server.utterances()[2]
    server.edit("replace", seen, author="two", by_cells=True, start=0, stop=0, text="负责方面")
    assert server.edit("replace", seen, by_cells=True, start=10, stop=12, text="主持").status == 200
    assert server.texts()[2] == "负责方面这个问题以后由张文博主持，他明天会来。"


@pytest.mark.parametrize("by_cells", [False, True])
def test_typing_finds_its_line_after_a_merge_and_after_a_split(server, by_cells):
    _, second, third, *_ = server.utterances()
    server.edit("merge", second, author="two")
    server.edit("replace", third, by_cells=by_cells, start=10, stop=12, text="主持")
    assert server.texts()[1] == second["text"] + "这个问题以后由张文博主持，他明天会来。"
    first = server.utterances()[0]
    server.edit("split", first, author="two", start=6)
    server.edit("replace", first, by_cells=by_cells, start=10, stop=12, text="情况")
    assert server.texts()[:2] == ["下面请张文博", "介绍项目情况。"]


def test_a_stale_confirmation_is_refused_even_after_setting_a_speaker(server):
    seen = server.utterances()[0]
    server.edit("replace", seen, author="two", start=0, stop=2, text="现在")
    assert server.edit("confirm", seen).status == 409
    assert server.edit("speaker", seen, text="主持人").status == 200
    assert server.edit("confirm", seen).status == 409
    assert server.texts()[0].startswith("现在")


def test_an_edit_that_overrules_changes_only_its_own_characters(server):
    seen = server.utterances()[0]
    server.edit("replace", seen, author="two", start=0, stop=3, text="现在让")
    mine = {"by_cells": True, "start": 0, "stop": 2, "text": "首先"}
    assert server.edit("replace", seen, **mine).status == 409
    server.edit("replace", seen, overrules=True, **mine)
    assert server.texts()[0].startswith("首先让")


@pytest.mark.parametrize("text", ["", "一半", "half", "30%"])
def test_a_number_before_a_mark_is_replaced_whole(workspace, text):
    draft = workspace.utterance(5)
    start = draft.text.index("20%")
    assert workspace.edit.replace(draft, start, start + 3, text).text == draft.text.replace(
        "20%", text
    )
