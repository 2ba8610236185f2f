"""The three constraints on candidate columns, on random lattices and on SLF files."""

import json
import math
import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tingzhun.core.errors import FormatError
from tingzhun.formats.lattices.slf import read_slf, write_slf
from tingzhun.search.columns import confusion_network
from tingzhun.search.split_votes import with_votes_joined

WORDS = st.text("丽漓江将的得湖", max_size=3)
SCORES = st.integers(-4, 0)


def slf(times, arcs, header=""):
    lines = [f"VERSION=1.0 {header}", f"N={len(times)} L={len(arcs)}"]
    lines += [f"I={node} t={time}" for node, time in enumerate(times)]
    lines += [f"J={n} S={s} E={e} W={w or '!NULL'} a={a}" for n, (s, e, w, a) in enumerate(arcs)]
    return "\n".join(lines)


def read(text):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "lattice.slf"
        path.write_text(text, "utf-8")
        return read_slf(path)


@st.composite
def lattices(draw):
    """Some nodes share a time, as they do in real lattices."""
    times = sorted(draw(st.lists(st.integers(0, 12), min_size=2, max_size=7)))
    pairs = [(a, b) for b in range(len(times)) for a in range(b)]
    ends = [*pairwise(range(len(times))), *draw(st.lists(st.sampled_from(pairs), max_size=8))]
    return read(slf([t / 10 for t in times], [(*pair, draw(WORDS), draw(SCORES)) for pair in ends]))


def paths(lattice, node=0):
    if node == len(lattice.times) - 1:
        yield [], 1.0
    for arc in (lattice.sources == node).nonzero()[0]:
        tokens = [token for token in lattice.arc_tokens[arc] if token >= 0]
        for rest, weight in paths(lattice, lattice.targets[arc]):
            yield tokens + rest, weight * math.exp(lattice.acoustic[arc] + lattice.language[arc])


def table(columns):
    return [{c.text: round(c.probability, 2) for c in column.candidates} for column in columns]


@given(lattices())
def test_every_path_crosses_the_columns_in_order(lexicon, lattice):
    network = confusion_network(lattice, lexicon)
    home = {token: index for index, tokens in enumerate(network.tokens) for token in tokens}
    for tokens, _ in paths(lattice):
        visited = [home[token] for token in tokens if token in home]
        assert visited == sorted(set(visited))
    assert all(column.start <= column.end for column in network.columns)
    assert all(one.start <= following.start for one, following in pairwise(network.columns))
    spoken = [column for column in network.columns if column.best]
    assert all(one.start < one.end <= following.start for one, following in pairwise(spoken))


@given(lattices())
def test_candidates_are_path_probabilities_in_falling_order(lexicon, lattice):
    network = confusion_network(lattice, lexicon)
    weighted = list(paths(lattice))
    total = sum(weight for _, weight in weighted)
    for column, members in zip(network.columns, network.tokens, strict=True):
        expected = Counter()
        for tokens, weight in weighted:
            expected["".join(lattice.token_texts[t] for t in tokens if t in members)] += (
                weight / total
            )
        probabilities = [candidate.probability for candidate in column.candidates]
        assert probabilities == sorted(probabilities, reverse=True)
        assert probabilities == pytest.approx([expected[c.text] for c in column.candidates])
        assert sum(probabilities) == pytest.approx(1, abs=1e-4)


@given(st.data())
def test_competitors_share_a_column_however_words_divide_them(lexicon, data):
    length = data.draw(st.integers(1, 6))
    sentences = data.draw(
        st.lists(st.text("丽漓江将湖", min_size=length, max_size=length), min_size=1, max_size=4)
    )
    times, arcs = [0, length], []
    for sentence in sentences:
        cuts = sorted(data.draw(st.sets(st.integers(0, length))) - {0, length})
        nodes = [0, *range(len(times), len(times) + len(cuts)), 1]
        times += [cut + data.draw(st.floats(-0.15, 0.15)) for cut in cuts]
        words = [sentence[start:stop] for start, stop in pairwise([0, *cuts, length])]
        arcs += [(*ends, word, 0) for ends, word in zip(pairwise(nodes), words, strict=True)]
    columns = confusion_network(read(slf(times, arcs)), lexicon).columns
    assert [{c.text for c in column.candidates} for column in columns] == [
        set(characters) for characters in zip(*sentences, strict=True)
    ]


@given(lattices())
def test_slf_keeps_every_path_and_score(lattice):
    def sentences(each):
        found = Counter()
        for tokens, weight in paths(each):
            found["".join(each.token_texts[tokens])] += weight
        return dict(found)

    assert sentences(read("".join(write_slf(lattice, "a name")))) == pytest.approx(
        sentences(lattice)
    )


@pytest.mark.parametrize(("rival", "home"), [("西", 0), ("按", 1)])
def test_sound_decides_where_time_does_not(lexicon, rival, home):
    arcs = [(0, 1, "希", 0), (1, 2, "岸", 0), (0, 2, rival, -1)]
    columns = confusion_network(read(slf([0, 0.2, 0.4], arcs)), lexicon).columns
    assert table(columns)[home][rival] == 0.27
    assert table(columns)[1 - home][""] == 0.27


def test_a_word_at_either_of_two_times_gets_both_their_votes(lexicon):
    def columns(arcs):
        return table(with_votes_joined(read(slf([0, 0.2, 0.2, 0.4], arcs)), lexicon)[1])

    either = [(0, 1, "我", 0), (1, 3, "", 0), (0, 2, "", 0), (2, 3, "我", 0), (0, 3, "", -1)]
    assert columns(either) == [{"我": 0.84, "": 0.16}]
    repeat = [(0, 1, "我", 0), (1, 3, "我", 0), (0, 3, "", 1)]
    assert columns(repeat) == [{"": 0.73, "我": 0.27}] * 2


ON_NODES = r"""# words on nodes, long field names, base 10, HTK's escapes, a dead end
VERSION=1.0
base=10 lmscale=2 start=5 end=0
NODES=6 LINKS=6
I=5 time=0.0 WORD=<s>
I=1 time=0.6 WORD=\344\270\275\346\261\237
I=2 time=0.6 WORD="漓江"
I=3 time=0.9 WORD=ok
I=4 time=0.7 WORD=断
I=0 time=1.0 WORD=</s>
J=0 START=5 END=1 acoustic=-2 language=-1
J=1 START=5 END=2 acoustic=-4 language=-1
J=2 START=1 END=3
J=3 START=2 END=3
J=4 START=3 END=0
J=5 START=1 END=4
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_the_command_reads_an_outside_lattice(tingzhun, tmp_path, encoding):
    (tmp_path / "a.slf").write_text(ON_NODES, encoding, newline="\r\n")
    result = json.loads(tingzhun("candidates", tmp_path / "a.slf", "--format", "json").out)
    assert result["text"] == "丽江ok"
    assert result["columns"][0] == {
        "start": 0,
        "end": 0.3,
        "candidates": [
            {"text": "丽", "probability": 0.909091},
            {"text": "漓", "probability": 0.090909},
        ],
    }


def test_a_lattice_with_no_times(lexicon):
    text = slf([0, 0, 0], [(0, 2, "丽江", 0), (0, 1, "漓", 0), (1, 2, "江", 0)]).replace(" t=0", "")
    assert table(confusion_network(read(text), lexicon).columns) == [
        {"丽": 0.5, "漓": 0.5},
        {"江": 1},
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no arcs"),
        ("一段文字", "line 1: not SLF"),
        (slf([0, 1], [(0, 1, "好", 0), (1, 0, "", 0)]), "loop"),
        (slf([0, 1], [(0, 7, "好", 0)]), "line 5: the arc names a node"),
        (slf([0, 1], [(0, 1, "好", "nan")]), "a= needs a number"),
        (slf([0, 1], [(0, 1, "好", 0)] * 2).rsplit("\n", 1)[0], "2 arcs, but there are 2 and 1"),
        (slf([0, 1, 1], [(0, 1, "好", 0), (0, 2, "号", 0)]), "could be the end"),
        (slf([0, 1], [(0, 1, "好", 0)], "start=1 end=0"), "no path"),
    ],
)
def test_a_broken_lattice_is_refused_with_its_cause(text, cause):
    with pytest.raises(FormatError, match=cause):
        read(text)


@given(st.integers(0, len(ON_NODES)), st.integers(0, 9), st.text('=0159-e.\n \\"IJ', max_size=4))
def test_a_damaged_lattice_never_crashes(lexicon, place, removed, inserted):
    try:
        lattice = read(ON_NODES[:place] + inserted + ON_NODES[place + removed :])
    except FormatError:
        return
    for column in confusion_network(lattice, lexicon).columns:
        assert sum(each.probability for each in column.candidates) == pytest.approx(1, abs=1e-4)
