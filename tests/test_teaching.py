"""What a correction teaches, and how the operator puts that right. The speech is synthetic."""

from dataclasses import replace

import pytest
from browsing import press, saved, text
from playwright.sync_api import expect
from serving import serving, until
from sounds import joined, save

from tingzhun import Workspace, WorkspaceError
from tingzhun.core.errors import ModelError
from tingzhun.core.evidence import ProposedToken
from tingzhun.core.transcript import Candidate, Column
from tingzhun.language.tokens import split_marked
from tingzhun.workspace.editing.cells import Cell

RIGHT = "下面请章雯博介绍项目进度。"


def heard_as(workspace, number, written):
    """Make an utterance the machine's text."""
    draft, marked = workspace.utterance(number), list(split_marked(written))
    step = (draft.end - draft.start) / len(marked)
    cells = []
    for place, (token, mark) in enumerate(marked):
        candidates = (Candidate(token, 0.9),)
        start = draft.start + place * step
        cells.append(Cell(Column(start, start + step, candidates), token, mark))
    with workspace.storage.transaction():
        return workspace.storage.utterances.save(replace(draft, cells=tuple(cells)))


def taught(workspace, written, wrong, right, number=1):
    """Type over a part of a text, confirm it, and return what that taught."""
    draft, start = heard_as(workspace, number, written), written.index(wrong)
    workspace.edit.confirm(workspace.edit.replace(draft, start, start + len(wrong), right))
    return workspace.words.taught_by(number)


def learned(workspace):
    return [word.text for word in workspace.words.all()]


@pytest.mark.parametrize(
    ("written", "wrong", "right", "words"),
    [
        ("美之压缩机的销量很好。", "之", "芝", ["美芝"]),
        ("总裁向未明表示同意。", "向未明", "向为民", ["向为民"]),
        ("记者付敬意报道。", "意", "懿", ["付敬懿"]),
        ("我们和美地签了合同。", "地", "的", ["美的"]),
        ("多美地风景啊。", "地", "的", []),
        ("医生开了奥美拉做肠溶胶囊。", "做", "唑", ["奥美拉唑"]),
        ("总共是三十一元。", "一", "亿", []),
        ("去年的技术很大。", "技术", "基数", ["基数"]),
        ("这个功能叫分屏协作。", "分屏协作", "分屏写作", ["分屏写作"]),
    ],
)
def test_a_word_is_learned_whole(workspace, written, wrong, right, words):
    assert [word.text for word in taught(workspace, written, wrong, right)] == words


@pytest.mark.parametrize(
    ("written", "wrong", "right", "word", "sounds_like"),
    [
        ("V0电机上市了。", "V0", "威灵", "威灵", ("V0",)),
        ("我们用Grafuna看监控。", "Grafuna", "Grafana", "Grafana", ("Grafuna",)),
        ("我们用Grafuna看监控。", "Grafuna", "Zabbix", "Zabbix", ()),
        ("我们用apple看监控。", "apple", "Appel", "Appel", ()),
    ],
)
def test_a_misspelling_in_letters_is_remembered_but_no_rewording(
    workspace, written, wrong, right, word, sounds_like
):
    [term] = taught(workspace, written, wrong, right)
    assert (term.text, term.sounds_like) == (word, sounds_like)


def test_a_latin_name_is_learned_with_all_its_words(workspace):
    draft = workspace.edit.type(workspace.utterance(4), "这台电脑装了Windows Server和Linux。")
    workspace.edit.confirm(draft)
    assert learned(workspace) == ["Windows Server"]


def test_a_name_in_letters_is_right_the_next_time(planted, home, tmp_path):
    lines = "下面请ZWB介绍项目进度。", "这个问题以后由ZWB负责，他明天会来。"
    proposals = ([ProposedToken(t, {t: 0.95}, m) for t, m in split_marked(e)] for e in lines)
    with Workspace(home, planted(*proposals)) as workspace:
        workspace.add(save(tmp_path / "a.wav", joined("manager", 1.0, "duty")))
        first, second = workspace.utterances(1)
        assert (first.text, second.text) == lines
        workspace.edit.confirm(workspace.edit.replace(first, 3, 6, "章雯博"))
        workspace.background.wait()
        assert "由章雯博负责" in workspace.utterance(2).text


def test_other_boundaries_stay_until_the_evidence_settles_them(workspace):
    [word] = taught(workspace, "这个问题向为明说过。", "明", "民")
    assert {word.text, *word.aliases} == {"向为民", "为民"}
    [word] = taught(workspace, "总裁向为明表示同意。", "明", "民", number=2)
    assert (word.text, word.aliases) == ("向为民", ())


def test_the_same_sounds_elsewhere_settle_a_boundary(workspace):
    heard_as(workspace, 2, "请项伟明发言。")
    [word] = taught(workspace, "这个问题向为明说过。", "明", "民")
    assert (word.text, word.aliases) == ("向为民", ())


def test_a_changed_word_outlasts_undo_and_later_edits(workspace):
    workspace.edit.confirm(workspace.edit.type(workspace.utterance(1), RIGHT))
    for _ in range(2):
        workspace.edit.change_word("章雯博", "雯博")
    workspace.edit.change_word("雯博", "章雯")
    assert learned(workspace) == ["章雯"]
    workspace.edit.undo(1)
    assert learned(workspace) == []
    workspace.edit.redo(1)
    workspace.edit.set_speaker(workspace.utterance(1), "小林")
    assert learned(workspace) == ["章雯"]
    for text_, to, cause in (
        ("章雯", "章", "from 2"),
        ("章雯", "！？", "no way to say"),
        ("无此词", "某词", "not among"),
    ):
        with pytest.raises(WorkspaceError, match=cause):
            workspace.edit.change_word(text_, to)
    assert learned(workspace) == ["章雯"]


def test_a_word_is_changed_on_the_command_line(tingzhun, tmp_path):
    (tmp_path / "words.txt").write_text("芝压缩机\n", "utf-8")
    tingzhun("words", "import", tmp_path / "words.txt")
    assert tingzhun("words", "change", "芝压缩机", "美芝").status == 0
    assert tingzhun("words").out == "美芝\t1\n"


def test_a_text_is_confirmed_while_the_models_are_out_of_reach(workspace):
    def unreachable():
        raise ModelError("no network")

    workspace.edit.replace(workspace.utterance(1), 3, 6, "章雯博")
    with Workspace(workspace.folder, unreachable) as offline:
        offline.background.on_fault = lambda _: None
        assert offline.edit.confirm(offline.utterance(1)).is_confirmed
        assert learned(offline) == ["章雯博"]


def test_the_page_tells_what_was_learned_and_a_key_changes_it(server, tabs):
    page = tabs(server)
    press(page, "Alt+l")
    expect(page.locator(".toast")).to_contain_text("No word has just been learned")
    press(page, *["ArrowRight"] * 3)
    page.keyboard.insert_text("章雯博")
    press(page, "Enter")
    expect(page.locator(".toast:has(.mend)")).to_contain_text("Learned: 章雯博")
    expect(text(page, 2)).to_contain_text("章雯博")
    press(page, "Alt+l")
    expect(page.locator("dialog input")).to_be_focused()
    page.locator("dialog input").fill("<b>雯博")
    press(page, "Enter")
    expect(page.locator("dialog")).to_have_count(0)
    saved(page)
    page.get_by_role("button", name="Learned").click()
    page.get_by_role("button", name="<b>雯博").click()
    page.locator("dialog .line:has(input)").get_by_role("button", name="Forget").dblclick()
    until(lambda: page.wait_for_timeout(20) or server.call("GET", "words") == [])
    expect(page.locator(".chip")).to_have_count(0)


def test_a_word_that_is_changed_while_the_server_is_down_reaches_every_tab(workspace, tabs):
    with serving(workspace) as server:
        page, other = tabs(server), tabs(server)
        press(page, *["ArrowRight"] * 3)
        page.keyboard.insert_text("章雯博")
        press(page, "Enter")
        expect(page.locator(".toast:has(.mend)")).to_contain_text("Learned: 章雯博")
    press(page, "Alt+l")
    page.locator("dialog input").fill("章雯")
    press(page, "Enter")
    expect(page.locator(".saved")).to_contain_text("Offline: 1")
    with serving(workspace, port=server.port):
        until(lambda: page.wait_for_timeout(20) or learned(workspace) == ["章雯"])
        other.get_by_role("button", name="Learned").click()
        expect(other.locator(".chip")).to_have_text(["章雯✕"])
