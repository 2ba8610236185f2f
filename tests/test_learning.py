"""Speakers, words, topics and groups, mostly through the commands. The speech is synthetic."""

import json
import shutil
import zipfile

import numpy as np
import pytest
from docx import Document
from sounds import TERM_AUDIO, joined, path_of, save

from tingzhun import Guidance, Recognizer, Workspace
from tingzhun.formats.tables.manifests import read_manifest
from tingzhun.learning.adaptation import adapt, verbatim_among
from tingzhun.learning.lessons import is_verbatim, place_text, proposed_syllables

NAMES = "cartridge mohe washing supermarket temple reasonable river lijiang route wrong right duty"
ENTRIES = [e for e in read_manifest(TERM_AUDIO / "manifest.tsv") if e.path.stem in NAMES.split()]
AGENDA = "项目周会\n一、进度汇报（章雯博）\n二、Linux 迁移\n"


def manifest(path, extra=""):
    rows = [f"{entry.path}\t{entry.text}\t{extra}" for entry in ENTRIES]
    path.write_text("\n".join(["path\ttext\taccent\tgender", *rows]), "utf-8")
    return path


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


@pytest.fixture(scope="module")
def taught(tmp_path_factory, recognizer):
    """A workspace that has learned one speaker from a manifest."""
    folder = tmp_path_factory.mktemp("taught")
    with Workspace(folder, recognizer) as workspace:
        workspace.speakers.learn("小林", [type(e)(e.path, e.text) for e in ENTRIES])
    return folder


def test_a_session_on_the_command_line(tingzhun, recognised, home):
    shutil.copytree(recognised, home)
    assert "0 of 5 confirmed\tmeeting.flac" in tingzhun("recordings", "list").out
    assert "[3]" in tingzhun("recordings", "show", 1, "--candidates").out
    assert tingzhun("edit", "pick", 1, 3, "章").out.startswith("1\t")
    tingzhun("edit", "type", 1, "下面请章雯博介绍项目进度。")
    changes = [line.split("\t") for line in tingzhun("edit", "confirm", 1).out.splitlines()]
    assert [(row[0], row[3]) for row in changes] == [("1", "confirmed"), ("3", "changed")]
    assert tingzhun("words").out == "章雯博\t1\n"
    tingzhun("edit", "speaker", 3, "小林")
    exported = json.loads(tingzhun("recordings", "export", 1, "--format", "json").out)
    assert (exported["utterances"][2]["speaker"], exported["text"].count("章雯博")) == ("小林", 2)
    assert "no utterance 9" in tingzhun("edit", "confirm", 9).err


def test_transcribe_reads_a_workspace_only_when_told_and_stores_nothing(tingzhun, home, tmp_path):
    assert "章雯博" not in tingzhun("transcribe", path_of("duty")).out
    assert not home.exists()
    assert "no workspace" in tingzhun("transcribe", path_of("duty"), "--speaker", "小林").err

    (tmp_path / "words.txt").write_text("章雯博\n", "gbk")
    assert "Added 1 words" in tingzhun("words", "import", tmp_path / "words.txt").err
    before = everything_in(home)
    assert "章雯博" not in tingzhun("transcribe", path_of("duty")).out
    assert "章雯博" in tingzhun("transcribe", path_of("duty"), "--workspace", home).out
    assert "no speaker 小林" in tingzhun("transcribe", path_of("duty"), "--speaker", "小林").err
    assert everything_in(home) == before


def test_words_move_between_workspaces_and_are_forgotten(tingzhun, home, tmp_path):
    (tmp_path / "in.csv").write_text("term,sounds like\n章雯博,\n=Tesla,特斯拉\n", "utf-8")
    tingzhun("words", "import", tmp_path / "in.csv")
    assert tingzhun("words", "export", tmp_path / "out.tsv").status == 0
    assert "'=Tesla" in (tmp_path / "out.tsv").read_text("utf-8")
    tingzhun("words", "--workspace", tmp_path / "other", "import", tmp_path / "out.tsv")
    with Workspace(home) as one, Workspace(tmp_path / "other") as other:
        assert one.words.all() == other.words.all()
        assert other.words.all()[1].sounds_like == ("特斯拉",)
    assert tingzhun("words", "forget", "章雯博").status == 0
    assert "章雯博".encode() not in everything_in(home)
    assert "not among" in tingzhun("words", "forget", "章雯博").err


@pytest.mark.parametrize("suffix", ["txt", "md", "docx"])
def test_a_topic_teaches_its_names(recognizer, tmp_path, suffix):
    path = tmp_path / f"agenda.{suffix}"
    if suffix == "docx":
        document = Document()
        document.add_table(1, 1).cell(0, 0).text = AGENDA
        document.save(str(path))
    else:
        path.write_text(
            AGENDA.replace("章雯博", "**章雯博**" if suffix == "md" else "章雯博"), "gbk"
        )
    assert (
        "章雯博" in recognizer.transcribe(path_of("duty"), guidance=Guidance.load(topic=path)).text
    )


def test_the_topic_can_be_switched_between_utterances(workspace, recognizer, tmp_path):
    guidances = iter([None, Guidance().with_topic(AGENDA)])
    both = joined("manager", 1.0, "duty")
    found = recognizer.stream([both], guidance=lambda _: next(guidances))
    assert ["章雯博" in utterance.text for utterance in found] == [False, True]

    (tmp_path / "agenda.txt").write_text(AGENDA, "utf-8")
    workspace.edit.set_topic(workspace.utterance(2), tmp_path / "agenda.txt")
    workspace.background.wait()
    assert ["章雯博" in d.text for d in workspace.utterances(1)[:3]] == [False, False, True]


def test_a_speaker_is_learned_exported_imported_and_forgotten(tingzhun, taught, home, tmp_path):
    shutil.copytree(taught, home)
    listed = tingzhun("speakers").out
    assert listed == "小林\t\t\t12 confirmed\tadapted on 12\n"
    assert tingzhun("recordings", "list").out == ""
    assert "章雯博" in tingzhun("transcribe", path_of("manager"), "--speaker", "小林").out

    assert tingzhun("speakers", "export", "小林", tmp_path / "lin.zip").status == 0
    assert tingzhun("speakers", "forget", "小林").status == 0
    assert list((home / "audio").iterdir()) == []
    assert not any(text.encode() in everything_in(home) for text in ("小林", "章雯博", "墨"))

    assert "Adapted on" in tingzhun("speakers", "import", tmp_path / "lin.zip").err
    assert tingzhun("speakers").out.startswith("小林\t\t\t12 confirmed")


def test_learning_a_manifest_twice_stores_it_once(tingzhun, taught, home, tmp_path):
    shutil.copytree(taught, home)
    assert tingzhun("learn", manifest(tmp_path / "m.tsv"), "--speaker", "小林").status == 0
    assert "12 confirmed" in tingzhun("speakers", "list").out
    several = tingzhun("learn", TERM_AUDIO / "manifest.tsv", "--speaker", "小林")
    assert (several.status, "none of its 4 speakers" in several.err) == (1, True)


def test_an_imported_speaker_cannot_name_other_files(tingzhun, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("manifest.tsv", f"path\ttext\tspeaker\n{path_of('yes')}\t好\t某人\n")
    assert "outside it" in tingzhun("speakers", "import", tmp_path / "a.zip").err


def test_online_adaptation_needs_a_speaker_and_is_undone_with_its_text(home, recognizer, tmp_path):
    parts = [part for entry in ENTRIES for part in (entry.path.stem, 1.0)]
    with Workspace(home, recognizer) as workspace:
        workspace.configure(adapt_every=10)
        drafts = workspace.utterances(workspace.add(save(tmp_path / "a.wav", joined(*parts))).id)
        drafts = [workspace.edit.confirm(draft) for draft in drafts]
        workspace.background.wait()
        assert workspace.speakers.all() == []
        for draft in drafts[:10]:
            workspace.edit.set_speaker(draft, "小林")
        workspace.background.wait()
        assert workspace.speakers.all()[0].taught == 10
        assert workspace.guidance("小林") != workspace.guidance()
        workspace.edit.undo(1)
        workspace.background.wait()
        assert workspace.guidance("小林") == workspace.guidance()


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("打印机的墨盒用完了需要换一个", True),
        ("打印鸡的漠河用王了需要换一个", True),
        ("打印机的墨盒用完了得赶紧补上", False),
        ("墨盒用完了", False),
    ],
)
def test_a_rewording_teaches_nothing_acoustic(recognizer, text, verdict):
    searcher = recognizer.searcher
    [heard] = recognizer.listen(path_of("cartridge"))
    [lesson] = place_text(text, [heard.evidence], searcher)
    phones = searcher.phone_model.posteriors(heard.evidence.hidden)
    written = proposed_syllables(lesson, phones, searcher.lexicon)
    assert is_verbatim(lesson, phones, written) is verdict


def test_an_update_that_is_worse_on_held_back_text_is_not_kept(fast_recognizer):
    """It is told the wrong initials wherever it learns, but not where it is tried."""
    searcher = fast_recognizer.searcher
    [heard] = fast_recognizer.listen(path_of("reasonable"))
    right, wrong = (
        next(place_text(text, [heard.evidence], searcher))
        for text in ("你说的很有道理我同意", "米郭特门有高米我空意")
    )
    lessons = [wrong] * 120 + [right] * 30
    result = adapt(verbatim_among(lessons, searcher, Guidance()), searcher, Guidance())
    assert result.errors_after > result.errors_before
    assert result.voice is None
    assert (
        adapt(verbatim_among([right] * 10, searcher, Guidance()), searcher, Guidance()).voice
        is not None
    )


def test_group_layers_are_fitted_for_any_name_and_compose(tingzhun, tmp_path):
    folder, listed = tmp_path / "model", manifest(tmp_path / "m.tsv", "川渝\tFemale")
    assert tingzhun("train", listed, "--groups-only", "--output-dir", folder).status == 0
    model = Recognizer(mode="fast", phone_model=folder).searcher.phone_model
    assert set(model.groups) == {"accent/川渝", "gender/female"}
    both = model.group_layer("川渝", "女")
    assert np.any(both)
    assert np.allclose(both, model.group_layer("川渝", None) + model.group_layer(None, "female"))

    transcribe = "transcribe", path_of("weather"), "--phone-model", folder
    assert "No layer" not in tingzhun(*transcribe, "--accent", "川渝").err
    missing = tingzhun(*transcribe, "--accent", "东北")
    assert "No layer for the accent 东北: using the general model" in missing.err
    assert missing.out == tingzhun(*transcribe).out
    table = tingzhun("experiment", "groups", listed, "--phone-model", folder).out
    assert [row.split("|")[1].strip() for row in table.splitlines()[2:]] == [
        "general", "female", "川渝", "川渝 female",
    ]  # fmt: skip


def test_the_adaptation_experiment(tingzhun, tmp_path):
    rows = (("manager", "下面请章雯博介绍项目进度"), ("duty", "这个问题以后由章雯博负责他明天会来"))
    lines = ["path\ttext", *(f"{path_of(name)}\t{text}" for name, text in rows)]
    (tmp_path / "m.tsv").write_text("\n".join(lines), "utf-8")
    result = tingzhun("experiment", "adaptation", tmp_path / "m.tsv", "--plot", tmp_path / "a.svg")
    assert result.out.endswith("| 0.00% | 100.00% | 100.00% | 100.00% |\n")
    assert (tmp_path / "a.svg").exists()
