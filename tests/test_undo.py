"""Undo is one's own, and exact. The speech is synthetic."""

import threading
from dataclasses import replace

import pytest

from tingzhun import Workspace, WorkspaceError

RIGHT = "下面请章雯博介绍项目进度。"


def settled(workspace, number):
    workspace.background.wait()
    return workspace.utterance(number)


def test_each_author_undoes_her_own(workspace):
    one, other = workspace.edit.signed("one"), workspace.edit.signed("other")
    other.replace(one.replace(workspace.utterance(1), 0, 2, "现在"), 10, 12, "情况")
    assert one.undo(1)[0].text == "下面请张文博介绍项目情况。"
    with pytest.raises(WorkspaceError, match="nothing to undo"):
        one.undo(1)
    other.undo(1)
    one.insert(workspace.utterance(2), 0, "好")
    assert other.redo(1)[0].text == "下面请张文博介绍项目情况。"


def test_undo_leaves_what_another_has_typed_over_it(server):
    server.edit("replace", server.utterances()[0], start=0, stop=2, text="现在")
    server.edit("replace", server.utterances()[0], author="two", start=0, stop=2, text="首先")
    assert server.edit("undo").json()["edited"] == []
    assert server.texts()[0].startswith("首先请")


def test_the_command_undoes_a_tabs_edit_only_if_told_to(workspace, tingzhun):
    before = workspace.utterance(1)
    workspace.edit.signed("a tab").replace(before, 0, 2, "现在")
    assert "nothing to undo" in tingzhun("edit", "undo", 1).err
    assert tingzhun("edit", "undo", 1, "--anyone").status == 0
    assert workspace.utterance(1).text == before.text


@pytest.mark.parametrize("is_named", [False, True])
def test_undoing_a_merge_gives_each_line_its_speaker_back(workspace, is_named):
    for number in (1, 2):
        draft = workspace.utterance(number)
        if is_named:
            workspace.edit.set_speaker(draft, f"第{number}位")
        else:
            workspace.storage.utterances.save(replace(draft, guess=f"speaker {number}"))
    before = [each.speaker for each in workspace.export(1).utterances]
    workspace.edit.merge(settled(workspace, 1))
    workspace.edit.undo(1)
    assert [each.speaker for each in workspace.export(1).utterances] == before
    assert before[0] != before[1]


def test_a_picks_late_search_does_not_reverse_its_undo(workspace, recognizer):
    released = threading.Event()

    def held_up():
        released.wait(60)
        return recognizer

    before = workspace.utterance(1)
    with Workspace(workspace.folder, held_up) as slow:
        slow.edit.pick(before, 3, "章", wait=False)
        slow.edit.undo(1)
        released.set()
        assert settled(slow, 1).cells == before.cells


def test_undo_keeps_the_terms_that_were_loaded_since(workspace):
    workspace.edit.replace(workspace.utterance(1), 0, 2, "现在")
    workspace.edit.replace(workspace.utterance(3), 7, 10, "常文博")
    workspace.change_settings(1, terms="章雯博")
    workspace.background.wait()
    workspace.edit.undo(1)
    workspace.edit.undo(1)
    assert settled(workspace, 1).text == RIGHT
    assert "章雯博" in workspace.utterance(3).text


def test_the_same_terms_can_be_applied_again(workspace):
    before = workspace.utterance(1)
    workspace.change_settings(1, terms="章雯博")
    workspace.background.wait()
    workspace.storage.utterances.save(before)  # as if the search had been cut short
    workspace.change_settings(1, terms="章雯博")
    assert settled(workspace, 1).text == RIGHT


def test_a_forgotten_word_stays_forgotten_until_it_is_typed_again(workspace):
    edit = workspace.edit
    edit.confirm(edit.replace(workspace.utterance(1), 3, 6, "章雯博"))
    workspace.words.forget("章雯博")
    edit.delete(workspace.utterance(1), 0, 1)
    edit.undo(1)
    assert workspace.words.all() == []
    edit.replace(workspace.utterance(1), 3, 6, "张文博")
    edit.replace(workspace.utterance(1), 3, 6, "章雯博")
    assert [word.text for word in workspace.words.all()] == ["章雯博"]


def test_undoing_a_confirmation_takes_its_suggestion_back(workspace):
    workspace.mark_played(workspace.utterance(3))
    workspace.edit.confirm(workspace.edit.replace(workspace.utterance(1), 3, 6, "章雯博"))
    assert "章雯博" in settled(workspace, 3).suggested_text
    workspace.edit.undo(1)
    assert settled(workspace, 3).suggested_text is None
