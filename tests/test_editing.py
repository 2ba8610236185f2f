"""The operator's operations, and what a correction does elsewhere. The speech is synthetic."""

import shutil
import threading
from contextlib import suppress
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tingzhun import EditConflictError, Workspace, WorkspaceError
from tingzhun.language.new_words import word_around

RIGHT = "下面请章雯博介绍项目进度。"


def texts(workspace):
    workspace.background.wait()
    return [draft.text for draft in workspace.utterances(1)]


def learned(workspace):
    return [word.text for word in workspace.words.all()]


def correct_name(workspace):
    return workspace.edit.confirm(workspace.edit.type(workspace.utterance(1), RIGHT))


def test_stored_text_is_what_transcribe_gives(workspace, misspelling):
    found = misspelling.transcribe(workspace.recordings.get(1).audio).utterances
    assert texts(workspace) == [utterance.text for utterance in found]


def test_one_correction_fixes_the_rest_and_undo_takes_it_back(workspace, lexicon):
    before = texts(workspace)
    assert "章雯博" not in before[2]
    correct_name(workspace)
    after = texts(workspace)
    assert after == [RIGHT, before[1], "这个问题以后由章雯博负责，他明天会来。", *before[3:]]
    assert learned(workspace) == ["章雯博"]
    changed = [cell.written for cell in workspace.utterance(3).cells if cell.state == "changed"]
    assert "章雯博" in [
        word.text for word in workspace.utterance(1).as_utterance(lexicon, ["章雯博"]).words
    ]
    assert {"章", "雯"} <= set(changed) <= set("章雯博")

    workspace.edit.undo(1)
    assert (texts(workspace)[1:], learned(workspace)) == (before[1:], [])
    workspace.edit.undo(1)
    assert texts(workspace) == before
    with pytest.raises(WorkspaceError, match="nothing to undo"):
        workspace.edit.undo(1)
    workspace.edit.redo(1)
    workspace.edit.redo(1)
    assert texts(workspace) == after


def test_a_new_edit_ends_redo(workspace):
    correct_name(workspace)
    workspace.edit.undo(1)
    workspace.edit.confirm(workspace.utterance(2))
    with pytest.raises(WorkspaceError, match="nothing to redo"):
        workspace.edit.redo(1)


def test_the_whole_name_is_learned_from_one_character(workspace):
    draft = workspace.utterance(1)
    workspace.edit.confirm(workspace.edit.pick(draft, 3, "章"))
    assert learned(workspace) == [workspace.utterance(1).text[3:6]]


@pytest.mark.parametrize(
    ("text", "place", "word"),
    [
        ("下面请章雯博介绍", 4, "章雯博"),
        ("记者付敬懿报道", 4, "付敬懿"),
        ("门头沟区雁翅镇的村民", 4, "雁翅镇"),
        ("去年的基数很大", 3, "基数"),
        ("由邓国强负责", 2, "邓国强"),
    ],
)
def test_which_word_a_character_belongs_to(lexicon, text, place, word):
    found = word_around(text, place, lexicon)
    assert text[found.start : found.stop] == word


def test_the_rest_of_a_name_follows_a_pick(workspace, tmp_path):
    (tmp_path / "names.txt").write_text("章雯博\n彰闻伯\n", "utf-8")
    added = workspace.add(workspace.recordings.get(1).audio, term_files=[tmp_path / "names.txt"])
    draft = workspace.utterances(added.id)[0]
    other = "彰闻伯" if "章雯博" in draft.text else "章雯博"
    assert other in workspace.edit.pick(draft, 3, other[0]).text
    assert workspace.edit.undo(added.id)[0].text == draft.text
    assert other in workspace.edit.redo(added.id)[0].text


def test_the_machine_leaves_the_operators_text_alone(workspace):
    third = workspace.utterance(3)
    typed = workspace.edit.type(third, "这个问题，以后由张闻伯负责！")
    correct_name(workspace)
    workspace.background.wait()
    draft = workspace.utterance(3)
    assert draft.text == typed.text
    draft = workspace.edit.pick(draft, 0, draft.columns[0].best)
    assert draft.text == typed.text


def test_a_typed_name_stays_where_it_agrees_with_what_was_heard(workspace):
    third = workspace.utterance(3)
    start = third.text.index("张")
    typed = workspace.edit.replace(third, start, start + 3, "张雯博")
    correct_name(workspace)
    assert texts(workspace)[2] == typed.text


def test_confirmed_text_never_changes_even_when_merged(workspace):
    confirmed = workspace.edit.confirm(workspace.utterance(3))
    merged = workspace.edit.merge(workspace.utterance(2))
    assert not merged.is_confirmed
    correct_name(workspace)
    assert texts(workspace)[1].endswith(confirmed.text)


@pytest.mark.parametrize("how", ["played", "exported"])
def test_delivered_text_gets_only_a_suggestion(workspace, how):
    before = workspace.utterance(3)
    workspace.mark_played(before) if how == "played" else workspace.export(1)
    correct_name(workspace)
    assert texts(workspace)[2] == before.text
    draft = workspace.utterance(3)
    assert "章雯博" in draft.suggested_text
    assert workspace.edit.accept(draft).text == draft.suggested_text


def test_pronouns_do_not_spread(workspace):
    third = workspace.utterance(3)
    typed = workspace.edit.type(third, third.text.replace("他", "她"))
    assert typed.text != third.text
    workspace.edit.confirm(typed)
    assert learned(workspace) == []


def test_spreading_can_be_cancelled(recognised, tmp_path, recognizer):
    released = threading.Event()

    def held_up():  # keeps the background thread busy with the job before the one that spreads
        released.wait(60)
        return recognizer

    with Workspace(shutil.copytree(recognised, tmp_path / "copy"), held_up) as workspace:
        before = texts(workspace)
        workspace.edit.confirm(workspace.utterance(2))
        correct_name(workspace)
        workspace.background.cancel()
        released.set()
        assert (texts(workspace)[1:], learned(workspace)) == (before[1:], ["章雯博"])


def test_columns_and_times_follow_the_typed_text(workspace):
    draft = workspace.utterance(5)
    assert "35元" in draft.text
    deleted = workspace.edit.type(draft, draft.text.replace("35元", "元").replace("去年", ""))
    restored = workspace.edit.type(deleted, draft.text)
    spoken = [[c for c in each.columns if c.best] for each in (draft, restored)]
    assert [column.best for column in spoken[0]] == [column.best for column in spoken[1]]
    for old, new in zip(*spoken, strict=True):
        assert new.start == pytest.approx(old.start, abs=0.09)


def test_a_pick_inside_a_number_rewrites_it(workspace):
    draft = workspace.utterance(5)
    place = [column.best for column in draft.columns].index("五")
    typed = workspace.edit.type(draft, draft.text.replace("35", "36"))
    assert typed.columns[place].best == "六"
    assert "35元" in workspace.edit.pick(typed, place, "五").text


def test_split_and_merge(workspace):
    before = texts(workspace)
    first, second = workspace.edit.split(workspace.utterance(2), before[1].index("，"))
    assert (first.text[-1], first.text + second.text, first.end) == ("，", before[1], second.start)
    assert workspace.edit.pick(second, 0, second.columns[0].best).text == second.text
    workspace.edit.merge(first)
    assert texts(workspace) == before
    workspace.edit.undo(1)
    assert len(texts(workspace)) == len(before) + 1


def test_only_another_edit_of_the_same_characters_is_a_conflict(workspace):
    seen = workspace.utterance(3)
    correct_name(workspace)
    spread = texts(workspace)[2]
    assert workspace.edit.insert(seen, 0, "好，").text == f"好，{spread}" != f"好，{seen.text}"
    assert workspace.edit.replace(seen, 0, 1, "那").text == f"好，那{spread[1:]}"
    with pytest.raises(EditConflictError, match="edited elsewhere, and reads 好，那"):
        workspace.edit.delete(seen, 0, 1)
    with pytest.raises(EditConflictError):
        workspace.edit.type(seen, "都不要了。")


@pytest.mark.parametrize(
    ("operation", "cause"),
    [
        (lambda edit, draft: edit.pick(draft, 99, "下"), "no column 99"),
        (lambda edit, draft: edit.pick(draft, 0, "鲸"), "not among"),
        (lambda edit, draft: edit.insert(draft, 99, "好"), "places from 0 to"),
        (lambda edit, draft: edit.type(draft, "好" * 2001), "at most 2,000"),
        (lambda edit, draft: edit.type(draft, "？！"), "no character"),
        (lambda edit, draft: edit.type(draft, "好\0"), "control character"),
        (lambda edit, draft: edit.split(draft, 0), "not between"),
        (lambda edit, draft: edit.set_speaker(draft, " "), "name has from 1"),
    ],
)
def test_a_bad_operation_changes_nothing(workspace, operation, cause):
    draft = workspace.utterance(1)
    with pytest.raises(WorkspaceError, match=cause):
        operation(workspace.edit, draft)
    assert workspace.utterance(1) == draft


@pytest.fixture(scope="module")
def lasting(recognised, tmp_path_factory, recognizer):
    folder = shutil.copytree(recognised, tmp_path_factory.mktemp("lasting") / "workspace")
    with Workspace(folder, recognizer) as workspace:
        yield workspace


PIECES = st.sampled_from([*"好的三十元，。“” 發", "35", "2.5%", "API", "Ｂ", "☺", ""])


@settings(max_examples=60)
@given(utterance=st.integers(1, 5), data=st.data())
def test_any_edits_give_exactly_the_typed_text_in_order(lasting, utterance, data):
    with suppress(WorkspaceError):  # Hypothesis may have dropped the last example halfway
        while True:
            lasting.edit.undo(1)
    first = draft = lasting.utterance(utterance)
    count = data.draw(st.integers(1, 3))
    for _ in range(count):
        start = data.draw(st.integers(1, len(draft.text)))
        stop = data.draw(st.integers(start, min(start + 4, len(draft.text))))
        middle = "".join(data.draw(st.lists(PIECES, max_size=4)))
        wanted = " ".join((draft.text[:start] + middle + draft.text[stop:]).split())
        if data.draw(st.booleans()):
            draft = lasting.edit.type(draft, wanted)
        else:
            draft = lasting.edit.replace(draft, start, stop, middle)
        assert draft.text == wanted
    spoken = [column for column in draft.columns if column.best]
    assert all(draft.start <= column.start <= column.end <= draft.end for column in spoken)
    assert all(one.end <= other.start for one, other in pairwise(spoken))
    assert (
        "".join(word.text for word in lasting.export(1).utterances[utterance - 1].words) == wanted
    )

    fixed = [(cell.written, cell.mark) for cell in draft.cells if cell.state == "typed"]
    if draft.cells[0].state == "heard":
        searched, count = lasting.edit.pick(draft, 0, draft.columns[0].best), count + 1
        assert [(c.written, c.mark) for c in searched.cells if c.state == "typed"] == fixed
    for _ in range(count):
        lasting.edit.undo(1)
    assert lasting.utterance(utterance).cells == first.cells


def test_a_topic_ends_where_another_begins(workspace, tmp_path):
    for name in ("first", "second"):
        (tmp_path / f"{name}.txt").write_text(f"议程 {name}", "utf-8")
    workspace.edit.set_topic(workspace.utterance(3), tmp_path / "second.txt")
    workspace.edit.set_topic(workspace.utterance(4), None)
    workspace.edit.set_topic(workspace.utterance(1), tmp_path / "first.txt")
    topics = [workspace.recordings.text(each.topic) for each in workspace.utterances(1)]
    assert topics == ["议程 first", "议程 first", "议程 second", "", ""]
