"""One spelling for a name throughout a recording. The speech is synthetic."""

from itertools import cycle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sounds import joined, save

from tingzhun import Guidance, Workspace
from tingzhun.core.transcript import Candidate, Column
from tingzhun.jobs.destinations import Nowhere
from tingzhun.search.result import SearchResult

# The line between them keeps the first spelling out of the last one's preceding text.
LINES = (
    "下面请张雯博介绍项目进度。",
    "今天下午三点半开会，讨论二零二七年的预算。",
    "这个问题以后由张文博负责，他明天会来。",
)


@pytest.fixture
def wavering(recognizer):
    """A recogniser that writes one name in two ways. The search is surer of the commoner 文."""
    lines = cycle(LINES)
    return recognizer.with_proposer(lambda _: next(lines))


def both(pause=1.0):
    return joined("manager", 1.0, "meeting", pause, "duty")


def middles(utterances):
    return "".join(each.text[each.text.index("博") - 1] for each in utterances if "博" in each.text)


def test_each_line_alone_has_a_spelling_of_its_own(wavering):
    assert middles(map(wavering.search, wavering.listen(both()))) == "雯文"


def test_a_later_and_surer_spelling_wins_in_a_file(wavering):
    first, _, second = wavering.transcribe(both()).utterances
    assert middles([first, second]) == "文文"
    assert [each.text for each in first.columns[4].candidates[:2]] == ["文", "雯"]


def test_a_name_that_has_been_delivered_keeps_its_spelling(wavering):
    assert middles(wavering.stream([both()])) == "雯雯"
    destination, texts = Nowhere(lambda: wavering, Guidance), []
    for heard in wavering.listen(both()):
        destination.keep(heard, found := destination.search(heard))
        texts.append(wavering.write(found, None))
    assert middles(texts) == "雯雯"


def test_a_workspace_mends_an_earlier_line_however_far_back(wavering, home, tmp_path):
    with Workspace(home, wavering) as workspace:
        workspace.add(save(tmp_path / "a.wav", both(pause=130.0)))
        workspace.background.wait()
        assert middles(workspace.utterances(1)) == "文文"
        workspace.background.refresh(workspace.utterances(1))
        workspace.background.wait()
        assert middles(workspace.utterances(1)) == "文文"


def test_the_operators_pick_outweighs_the_rest_of_the_recording(wavering, home, tmp_path):
    with Workspace(home, wavering) as workspace:
        workspace.add(save(tmp_path / "a.wav", both()))
        workspace.background.wait()
        workspace.edit.confirm(workspace.edit.pick(workspace.utterance(1), 4, "雯"))
        workspace.background.wait()
        assert middles(workspace.utterances(1)) == "雯雯"


def result(text, **doubts):
    """Each of the `doubts` is a character of the text, with a rival and its probability."""
    columns = []
    for place, token in enumerate(text):
        rival, share = doubts.get(token, ("", 0))
        candidates = Candidate(token, 1 - share), Candidate(rival, share)
        columns.append(Column(place, place + 1, candidates))
    return SearchResult(tuple(columns), {}, None)


def settled(speller, found, other):
    names = speller.names(other.columns)
    assert names
    found = speller.settle(
        found, lambda name: (each for each in names if speller.pattern(name).fullmatch(each.text))
    )
    return found.columns


@pytest.mark.parametrize(
    ("text", "doubts", "other", "expected"),
    [
        ("下面请李明发言", {"明": ("敏", 0.01)}, "这件事由李敏负责", "下面请李明发言"),
        ("下面请李明发言", {"明": ("敏", 0.3)}, "这件事由李敏负责", "下面请李敏发言"),
        ("他老家在陕西", {"陕": ("山", 0.01)}, "我们明天去山西调研", "他老家在陕西"),
        ("他已经被警方拘留", {"被": ("北", 0.3)}, "我们明天去北京调研", "他已经被警方拘留"),
    ],
)
def test_names_that_differ_in_sound_and_ordinary_words_stay_apart(
    recognizer, text, doubts, other, expected
):
    columns = settled(recognizer.searcher.speller, result(text, **doubts), result(other))
    assert "".join(column.best for column in columns) == expected


@given(*[st.floats(0, 0.49)] * 2)
def test_two_occurrences_agree_and_keep_their_candidates_in_order(recognizer, one, other):
    results = (
        result("下面请张文博发言", 文=("雯", one)),
        result("这件事由张雯博负责", 雯=("文", other)),
    )
    first = settled(recognizer.searcher.speller, *results)[4]
    second = settled(recognizer.searcher.speller, *results[::-1])[5]
    assert first.best == second.best
    for column in (first, second):
        shares = [each.probability for each in column.candidates]
        assert shares == sorted(shares, reverse=True)
        assert sum(shares) == pytest.approx(1)
