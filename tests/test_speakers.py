"""Who spoke. The voices are synthetic."""

import json
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from serving import serving
from sounds import bare, joined, save

from tingzhun.diarization.clustering import Speech, find_voices

WOMAN = "meeting", "price", "together", "hair"


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    """The man's first turn follows the woman's with no pause to cut at."""
    parts = "meeting", 0.15, "travel", 1.0, "price", 1.0, "scenery", 1.0, "together"
    return save(tmp_path_factory.mktemp("talk") / "talk.wav", joined(*parts))


@pytest.mark.parametrize("speakers", ["auto", 2])
def test_an_utterance_is_split_where_the_voice_changes(recognizer, talk, speakers):
    plain, found = (recognizer.transcribe(talk, speakers=each) for each in (None, speakers))
    assert len(plain.utterances) == 4
    assert [each.speaker[-1] for each in found.utterances] == [*"12121"]
    assert found.text == plain.text
    second = found.utterances[1]
    assert second.text.startswith("我们")
    first, stop = second.words[-1].columns
    assert "".join(each.best for each in second.columns[first:stop]) == bare(second.words[-1].text)


def test_one_voice_stays_one_and_silence_has_none(recognizer):
    sound = joined(*(part for name in WOMAN for part in (name, 1.0)))
    assert {each.speaker for each in recognizer.transcribe(sound, speakers="auto").utterances} == {
        "speaker 1"
    }
    assert recognizer.transcribe(joined(2.0), speakers=3).utterances == ()


def test_the_command_line(tingzhun, talk, recognizer):
    result = tingzhun("transcribe", talk, "--speakers", "2", "--format", "json")
    assert len({each["speaker"] for each in json.loads(result.out)["utterances"]}) == 2
    with pytest.raises(ValueError, match="by channel or by voice"):
        recognizer.transcribe(talk, speakers=2, channels="split")


def test_a_speaker_is_named_once_and_known_the_next_time(workspace, talk, tmp_path):
    first = workspace.add(talk, speakers="auto").id
    assert [each.label[-1] for each in workspace.utterances(first)] == [*"12121"]
    assert workspace.edit.set_speaker(workspace.utterances(first)[0], "speaker 2").label[-1] == "2"
    assert workspace.speakers.all() == []  # the next recording's second speaker is someone else
    workspace.edit.undo(first)
    workspace.edit.name_speaker(first, "speaker 1", "主持人")
    later = save(
        tmp_path / "later.wav", joined("travel", 1.0, "scenery", 1.0, "hair", 1.0, "phone")
    )
    labels = [each.label for each in workspace.utterances(workspace.add(later, speakers=2).id)]
    assert labels == ["speaker 1", "speaker 1", "主持人", "主持人"]
    workspace.edit.name_speaker(first, "speaker 2", "主持人")
    assert {each.label for each in workspace.utterances(first)} == {"主持人"}
    workspace.edit.undo(first)
    assert workspace.utterances(first)[1].label == "speaker 2"


def test_an_edit_follows_a_split_that_its_author_has_not_seen(workspace, talk):
    with serving(workspace) as server:
        number = server.upload(talk, speakers="off")
        seen = server.finished(number)[0]
        server.call("PATCH", f"recordings/{number}", json={"speakers": 2})
        assert len(server.texts(number)) == 5
        place = seen["text"].index("上海")
        server.edit("replace", seen, number, start=place, stop=place + 2, text="商海")
        assert "".join(server.texts(number)[:2]) == seen["text"].replace("上海", "商海")
        assert len(server.texts(number)) == 5


@given(st.lists(st.integers(0, 3), min_size=1, max_size=12), st.integers(0, 99))
def test_planted_voices_are_found(turns, seed):
    random = np.random.default_rng(seed)
    embeddings = (20 * np.eye(16)[[voice] * 20] + random.normal(0, 2, (20, 16)) for voice in turns)
    speech = [
        Speech(each.astype(np.float32), np.full(20, 0.4), np.r_[0, np.full(19, 3.0)])
        for each in embeddings
    ]
    for count in (None, len(set(turns))):
        pairs = {
            (voice, label)
            for voice, own in zip(turns, find_voices(speech, count), strict=True)
            for label in own
        }
        assert len(pairs) == len({label for _, label in pairs}) == len(set(turns))


def test_a_corrected_name_keeps_its_traits_and_leaves_no_ghost(workspace):
    def known():
        return [(each.name, each.accent) for each in workspace.speakers.all()]

    workspace.edit.name_speaker(1, None, "王经里")
    workspace.speakers.declare("王经里", "south")
    workspace.edit.name_speaker(1, "王经里", "王经理")
    assert known() == [("王经理", "south")]
    workspace.edit.undo(1)
    assert known() == [("王经里", "south")]
    workspace.edit.undo(1)
    assert known() == []
    assert workspace.edit.redo(1)[0].speaker == "王经里"


def test_speakers_are_told_apart_again_after_naming(server, talk):
    number = server.upload(talk, speakers=1)
    server.finished(number)
    server.edit("name_speaker", recording=number, old=None, text="主持人")
    server.edit("tell_speakers", recording=number, speakers=2)
    labels = [each["label"] for each in server.utterances(number)]
    assert labels == ["主持人", "speaker 2", "主持人", "speaker 2", "主持人"]
    server.edit("undo", recording=number)
    assert {each["label"] for each in server.utterances(number)} == {"主持人"}


def test_voices_are_told_apart_after_an_upload_by_channel(server, talk, tmp_path):
    assert [u["label"][-1] for u in server.finished(server.upload(talk, channels="split"))] == [
        *"12121"
    ]
    sound = joined("meeting", 1.0, "travel")
    path = save(tmp_path / "two.wav", np.stack([sound, 0 * sound], axis=1))
    number = server.upload(path, channels="split")
    assert {each["label"] for each in server.finished(number)} == {"channel 1"}
    server.edit("tell_speakers", recording=number, speakers=2)
    assert [each["label"] for each in server.utterances(number)] == ["speaker 1", "speaker 2"]


def test_an_early_export_stops_no_split_and_says_that_it_is_partial(workspace, talk, tingzhun):
    options = {"channels": "mix", "speakers": 2}
    recording = workspace.recordings.insert("talk.wav", [talk.read_bytes()], options)
    with closing(workspace.ingest.steps(recording)) as steps:
        next(steps)
    assert "has not finished" in tingzhun("export", recording.id).err
    workspace.resume(recording.id)
    assert [each.label[-1] for each in workspace.utterances(recording.id)] == [*"12121"]
