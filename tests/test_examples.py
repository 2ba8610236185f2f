"""Hearing a doubtful utterance again, after examples of its speaker. The speech is synthetic."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein
from sounds import ACCENT_AUDIO, RATE, TEXTS, bare, joined, path_of, save, speech

from tingzhun import Guidance, Workspace
from tingzhun.acoustic.examples import Example, Examples
from tingzhun.core.transcript import Candidate, Column
from tingzhun.formats.tables.manifests import read_manifest
from tingzhun.workspace.examples import are_helpful

TONAL = [e for e in read_manifest(ACCENT_AUDIO / "manifest.tsv") if e.path.stem.startswith("tonal")]
# So few examples have the syllables that are needed only if the speaker repeats herself.
TAUGHT, LATER = TONAL[11:15] * 2, TONAL[13:15]


def recording(entries, path):
    return save(path, joined(*(part for each in entries for part in (each.path.stem, 1.0))))


def errors(texts, entries):
    return Levenshtein.distance(bare("".join(texts)), bare("".join(e.text for e in entries)))


@pytest.fixture(scope="module")
def taught(tmp_path_factory, recognizer):
    folder = tmp_path_factory.mktemp("taught")
    with Workspace(folder / "home", recognizer) as workspace:
        workspace.add(recording(TAUGHT, folder / "a.wav"), speaker="小林")
        for draft, entry in zip(workspace.utterances(1), TAUGHT, strict=True):
            workspace.edit.confirm(workspace.edit.type(draft, entry.text))
        assert workspace.speakers.learn("小林").uses_examples
    return folder / "home"


@pytest.fixture
def workspace(taught, home, recognizer):
    with Workspace(shutil.copytree(taught, home), recognizer) as workspace:
        yield workspace


def test_examples_alone_remove_errors_and_outlast_their_workspace(workspace, recognizer, tmp_path):
    guidance = Guidance(examples=workspace.guidance("小林").examples)
    workspace.close()
    path = recording(LATER, tmp_path / "b.wav")
    plain, led = (recognizer.transcribe(path, guidance=each).text for each in (None, guidance))
    assert errors(led, LATER) < errors(plain, LATER)


def test_what_is_doubtful_in_a_new_recording_is_heard_again(workspace, recognizer, tmp_path):
    path = save(tmp_path / "b.wav", joined("tonal6", 1.0, "weather"))
    workspace.add(path, speaker="小林")
    workspace.background.wait()
    first = [each.evidence.proposal for each in recognizer.listen(path)]
    kept = [workspace._evidence.of(d)[0].evidence.proposal for d in workspace.utterances(2)]
    assert [one != other for one, other in zip(first, kept, strict=True)] == [True, False]


def test_examples_stay_once_what_was_heard_with_them_is_confirmed(workspace, recognizer):
    drafts, examples = workspace.utterances(1), workspace.guidance("小林").examples
    cache, model = workspace._evidence, recognizer.acoustic_model
    for draft in drafts:
        twin = [e for e in examples.all if e.text == draft.text and e.source != draft.id]
        assert cache.update(
            draft, lambda h, d=draft, e=twin: model.listen_again(cache.with_audio(d, h), e)
        )
    assert are_helpful(Examples([], workspace.models.lexicon), drafts, cache, workspace.models)


def test_examples_are_cut_anew_when_the_cache_is_lost(workspace, recognizer):
    before = workspace.guidance("小林").examples.all
    workspace.close()
    shutil.rmtree(workspace.folder / "cache")
    with Workspace(workspace.folder, recognizer) as again:
        after = again.guidance("小林").examples.all
    assert [each.text for each in after] == [each.text for each in before]
    assert all(map(np.array_equal, *([e.samples for e in own] for own in (before, after))))


def test_a_deleted_recording_leaves_no_example_and_none_of_its_sound(workspace):
    workspace.recordings.delete(1)
    workspace.empty_trash()
    workspace.speakers.declare("小林")
    assert workspace.guidance("小林").examples is None
    assert not list((workspace.folder / "cache").rglob("*.npz"))


def test_examples_that_do_not_help_are_refused(workspace):
    drafts, right = workspace.utterances(1), workspace.guidance("小林").examples
    homophones = str.maketrans(
        "买菜时候记得带伞孩子操场跑步小王想辆旧车屋里灯坏盏",
        "麦材使侯级德逮散海紫曹厂刨布销网响亮酒彻巫李登怀展",
    )
    misspelt = (replace(each, text=each.text.translate(homophones)) for each in right.all)
    wrong = Examples(misspelt, workspace.models.lexicon)
    verdicts = [
        are_helpful(e, drafts, workspace._evidence, workspace.models) for e in (right, wrong)
    ]
    assert verdicts == [True, False]


def test_an_example_is_not_recited(recognizer):
    [heard] = recognizer.listen(path_of("yes"), keeps_audio=True)
    cut_short = Example(TEXTS["weather"][:3], speech("weather"))
    again = recognizer.acoustic_model.listen_again(heard, [cut_short])
    assert recognizer.search(again).spoken == "好"


@given(
    st.lists(st.tuples(st.text("今天很好吃饭", min_size=1), st.integers(1, 9))), st.floats(0.1, 1)
)
def test_only_doubt_gets_examples_and_they_are_few(lexicon, texts, sureness):
    examples = Examples((Example(text, np.zeros(n * RATE)) for text, n in texts), lexicon)
    chosen = examples.choose(
        [Column(0, 1, (Candidate(each, sureness),)) for each in "今天很好吃饭"]
    )
    assert len(set(chosen)) == len(chosen) <= 3
    assert sum(len(each.samples) for each in chosen) <= 7 * RATE
    assert bool(chosen) == (sureness < 0.7 and any(n <= 7 for _, n in texts))
