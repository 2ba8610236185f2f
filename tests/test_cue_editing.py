"""Cues are the subtitler's once she touches them. The speech is synthetic."""

import io
import random
from itertools import pairwise

import av
import numpy as np
import pytest
from sounds import save_video, speech

WIDTH = 8


def cues(server, **query):
    found = server.call("GET", "recordings/1/cues", {"line_width": WIDTH, **query})
    return [(each["text"], each["start"], each["end"]) for each in found]


def words(server):
    return [text for text, *_ in cues(server)]


def change(server, row, character, kind, to=0):
    line = server.utterances()[row]
    start, end, *_ = next(cell for cell in line["cells"] if cell[2] == character)
    return server.edit("cue", line, kind=kind, at=(start + end) / 2, to=to, line_width=WIDTH)


def test_a_join_that_is_too_wide_takes_two_lines_and_moves_nothing_else(server):
    before = words(server)
    place = before.index("他明天会来。")
    assert len(before[place - 1] + before[place]) > WIDTH
    change(server, 2, "他", "toggle")
    assert words(server) == [
        *before[: place - 1],
        f"{before[place - 1]}\n他明天会来。",
        *before[place + 1 :],
    ]
    change(server, 2, "他", "toggle")
    assert words(server) == before


def test_a_break_changes_only_its_own_cue(server):
    before = cues(server)
    change(server, 2, "问", "break")
    after = cues(server)
    [whole] = [each for each in before if each not in after]
    first, second = (each for each in after if each not in before)
    assert (first[0], first[0] + second[0]) == ("这个", whole[0])


@pytest.mark.parametrize(("place", "wanted"), [(12, "项目进度吧。"), (13, "项目进度。好")])
def test_a_word_that_is_added_joins_the_cue_whose_end_was_moved(server, place, wanted):
    change(server, 0, "度", "end", 2.9)
    count, text = len(cues(server)), wanted.replace("项目进度", "").replace("。", "")
    server.edit("replace", server.utterances()[0], start=place, stop=place, text=text)
    [(said, _, end)] = (each for each in cues(server) if "进度" in each[0])
    assert (said.replace("\n", "").endswith(wanted), end, len(cues(server))) == (True, 2.9, count)


def test_an_edge_pushes_its_neighbour_but_leaves_it_time_to_be_read(server):
    place = next(n for n, text in enumerate(words(server)) if "进度" in text)
    _, _, last = cues(server)[place + 1]
    change(server, 0, "度", "end", 9)
    (*_, end), (_, start, same) = cues(server)[place : place + 2]
    assert (end, start, same) == pytest.approx((last - 0.5, last - 0.5, last))
    change(server, 1, "今", "start", 2.5)
    assert [each[1 + n] for n, each in zip((1, 0), cues(server)[place:], strict=False)] == [2.5] * 2
    server.edit("undo")
    assert cues(server)[place][2] == end


def test_no_end_passes_the_recordings(server):
    change(server, 4, "20%", "end", 500)
    length = server.call("GET", "recordings/1")["length"]
    assert (
        cues(server)[-1][2]
        == cues(server, least_duration=9)[-1][2]
        == pytest.approx(length, abs=0.002)
    )


def test_cues_of_two_utterances_are_joined_after_a_merge(server):
    change(server, 0, "度", "end", 2.6)
    before = cues(server)
    assert change(server, 1, "今", "toggle").json()["error"]["code"] == "merge_first"
    server.edit("merge", server.utterances()[0])
    assert cues(server) == before
    change(server, 0, "今", "toggle")
    assert len(cues(server)) == len(before) - 1


@pytest.mark.parametrize("seed", range(3))
def test_any_edits_leave_cues_that_can_be_read_and_touch_only_neighbours(server, seed):
    chance, text = random.Random(seed), "".join(server.texts())
    for _ in range(40):
        before, line = cues(server), chance.choice(server.utterances())
        start, end, *_ = chance.choice([cell for cell in line["cells"] if cell[2]])
        kind, at = chance.choice(["toggle", "toggle", "start", "end"]), (start + end) / 2
        to = max(at + chance.uniform(-3, 3), 0)
        answer = server.edit("cue", line, kind=kind, at=at, to=to, line_width=WIDTH)
        after = cues(server)
        assert answer.status == 200 or after == before
        assert "".join(each[0] for each in after).replace("\n", "") == text
        assert all(end - start > 0.495 for _, start, end in after)
        assert all(one[2] <= other[1] for one, other in pairwise(after))
        assert len(set(before) - set(after)) <= 2


def test_the_preview_is_what_is_exported(server):
    server.call("PATCH", "recordings/1", json={"speakers": 2})
    server.edit("speaker", server.utterances()[0], text="赖经理")
    query = {"script": "traditional", "speakers": "true", "lang": "zh", "line_width": WIDTH}
    srt = server.request("GET", "/api/recordings/1/export", query | {"format": "srt"}).data.decode()
    exported = [each.split("\n", 2)[2] for each in srt.strip().split("\n\n")]
    assert exported == [text for text, *_ in cues(server, **query)]
    assert exported[0].startswith("[賴經理]\n下面請")
    assert any(each.startswith("[說話人 ") for each in exported)


def test_traditional_text_is_kept_as_she_types_it(server, workspace):
    server.edit("replace", server.utterances()[0], start=3, stop=6, text="赖岳谦")
    assert server.utterances()[0]["traditional"].startswith("下面請賴嶽謙")
    server.edit(
        "replace", server.utterances()[0], start=3, stop=6, text="赖岳謙", script="traditional"
    )
    assert server.texts()[0].startswith("下面请赖岳谦")
    server.call("PATCH", "recordings/1", json={"terms": "项目进渡"})
    workspace.background.wait()
    assert workspace.export(1, "traditional").text.startswith("下面請賴岳謙介紹")


def test_a_portrait_video_is_converted_upright(server, tmp_path):
    picture = np.zeros((32, 64, 3), np.uint8)
    picture[:, :32] = 255  # a phone's top is at the left of what it stores
    path = save_video(tmp_path / "phone.mov", [(0, speech("yes"))], 2, picture, rotation=-90)
    piece = server.request(
        "GET", f"/api/recordings/{server.upload(path)}/video-piece", {"start": 0}
    )
    with av.open(io.BytesIO(piece.data)) as container:
        shown = next(container.decode(video=0)).to_ndarray(format="gray")
    assert shown.shape == (64, 32)
    assert shown[:28].min() > 200 > 50 > shown[36:].max()


def test_a_split_after_one_character_leaves_it_time_to_be_read(server):
    server.edit("split", server.utterances()[0], start=1)
    (text, start, end), (_, following, _), *_ = cues(server)
    assert (text, end - start, following) == ("下", pytest.approx(0.54), end)
