"""Facts, KDML and grammars, apart from any speech."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tingzhun import FormatError, Guidance
from tingzhun.domain.grammar import Grammar
from tingzhun.domain.knowledge import NamePair
from tingzhun.domain.pack import find_pack, read_pack
from tingzhun.domain.word_graph import sentences, word_graph
from tingzhun.formats.jsgf import read_jsgf
from tingzhun.formats.tables.facts import parse_kdml

SIGHTS = Path(__file__).parents[1] / "examples/sights.jsgf"
LUGU = (
    "泸沽湖 DEF={scene|景区 : {lake|湖泊 : RelateTo={legend|传说}{plateau|高原}, "
    "belong={NingLangXian|宁 ▪ 县}}}\n"
)
FULL = {
    "丽江": "丽江市",
    "昆明": "昆明市",
    "云南": "云南省",
    "四川": "四川省",
    "宁蒗": "宁蒗彝族自治县",
}


@pytest.fixture(scope="module")
def knowledge():
    return Guidance.load(domain="yunnan-tourism").knowledge


def grammar_of(tmp_path, text, kinds=()):
    (tmp_path / "g.jsgf").write_text(f"#JSGF V1.0;\ngrammar g;\n{text}", "utf-8")
    return Grammar(read_jsgf(tmp_path / "g.jsgf"), kinds)


def texts(grammar):
    return {"".join(word.text for word in sentence) for sentence in sentences(grammar, {})}


@pytest.mark.parametrize(
    ("sentence", "verdict"),
    [
        ("[昆明]的[滇池]", True),
        ("[云南][泸沽湖]", True),
        ("[四川]的[泸沽湖]", True),
        ("[泸沽湖]在[丽江]", True),
        ("[丽江]的[滇池]好玩吗", False),
        ("[丽江][滇池]", False),
        ("[滇池]在[丽江]。", False),
        ("[云南]的[漓江]", False),
        ("从[丽江]到[滇池]怎么走", None),
        ("[滇池]不在[丽江]", None),
        ("不是[丽江]的[滇池]", None),
        ("[滇池]在[丽江]吗", None),
        ("[滇池]在[丽江]还是大理", None),
        ("[滇池]在[丽江]的东南边", None),
        ("[昆明][丽江]七日游", None),
        ("[宁蒗]的[丽江粑粑]", None),
        ("[洱海]的[滇池]", None),
    ],
)
def test_what_a_sentence_claims(knowledge, sentence, verdict):
    before, first, between, second, after = re.split(r"[\[\]]", sentence)
    names = [FULL.get(first, first)], [FULL.get(second, second)]
    claim = knowledge.judge(NamePair(before, names[0], between, names[1], after))
    assert (claim and claim.is_true) is verdict


def test_kdml_and_a_table_give_the_same_homes(tmp_path, lexicon):
    (tmp_path / "lake.kdml").write_text(LUGU, "gb18030")
    (tmp_path / "facts.csv").write_text(
        "实体,关系,值\n宁蒗县,位于,丽江\n丽江,belong,云南\n", "utf-8"
    )
    problems = []
    pack = read_pack(tmp_path, lexicon, problems)
    assert problems == []
    assert {term.text: term.kind for term in pack.terms}["泸沽湖"] == "景区"
    assert {("泸沽湖", "RelateTo", "高原"), ("泸沽湖", "isa", "湖泊")} < set(pack.facts)
    homes = Guidance.load(domain=tmp_path).knowledge.ancestors(["泸沽湖"])
    assert homes == {"宁蒗县", "丽江", "云南"}


def test_any_relation_supports_a_pair(tmp_path):
    (tmp_path / "terms.txt").write_text("老王面馆\n担担面\n", "utf-8")
    (tmp_path / "facts.tsv").write_text(
        "subject\trelation\tobject\n老王面馆\t招牌\t担担面", "utf-8"
    )
    knowledge = Guidance.load(domain=tmp_path).knowledge
    assert knowledge.judge(NamePair("", ["老王面馆"], "的", ["担担面"], "")).is_true


def test_a_bad_definition_is_reported_with_its_line(tmp_path, lexicon):
    (tmp_path / "facts.kdml").write_text(f"{LUGU}W_C=洱海\nDEF={{lake|湖泊:belong=\n", "utf-8")
    problems = []
    read_pack(tmp_path, lexicon, problems)
    assert [each.partition(": ")[0] for each in problems] == [f"{tmp_path / 'facts.kdml'}, line 3"]


@given(st.text('{}:,;=|~*"湖 a', max_size=30) | st.just("{a:" * 5000))
def test_any_definition_is_parsed_or_refused(text):
    try:
        concepts = parse_kdml(text)
    except ValueError:
        return
    assert concepts
    assert "{" in text


def test_the_built_in_pack_is_whole(tingzhun, lexicon):
    pack = read_pack(find_pack("yunnan-tourism"), lexicon, [])
    things = [term for term in pack.terms if term.kind != "地区"]
    assert len(things) >= 500
    assert {term.kind for term in things} == set("景点 小吃 特产 酒店 节日 风俗".split())
    result = tingzhun("domain", "check", "yunnan-tourism")
    assert (result.status, "Errors: 0" in result.out) == (0, True)


def test_facts_prune_the_papers_word_graph(tingzhun, tmp_path):
    drawing = tmp_path / "graph.svg"
    command = "domain", "graph", "yunnan-tourism", "--grammar", SIGHTS, "--output", drawing
    assert tingzhun(*command).out == "Grammar: 27 paths\nPruned by the facts: 9 paths\n"
    labels = [each.text for each in ElementTree.parse(drawing).iterfind("{*}text")]
    assert (labels.count("滇池"), labels.count("的")) == (2, 1 + 3)
    assert "--overwrite" in tingzhun(*command).err


def test_jsgf_operators_and_imports(tmp_path):
    (tmp_path / "polite.gram").write_text("grammar polite; public <ask> = [请];", "utf-8")
    grammar = grammar_of(
        tmp_path,
        """import <com.example.polite.*>; /* a comment */
        public <order> = <ask> (/2/ 开 | /1/ 关 | /0/ 砸) "灯" {light} <NULL> | <VOID> 无;  // more
        """,
    )
    assert texts(grammar) == {"开灯", "关灯", "请开灯", "请关灯"}


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ("public <a> = 好 <景点>;", "line 3: <景点> is neither a rule nor a kind"),
        ("public <a> = <a> 好 | 好;", "begins with itself"),
        ("public <a> = (好;", "line 3: not valid JSGF"),
        ("<a> = 好;", "no public rule"),
        ("import <other.*>; public <a> = 好;", "no grammar beside it"),
        (f"public <a> = {'(' * 500}好{')' * 500};", "nested more than"),
        ("public <a> = 好+;", "too many to draw"),
    ],
    ids=lambda value: value[:24],
)
def test_bad_grammars_name_the_cause(tmp_path, rules, cause):
    with pytest.raises(FormatError, match=cause):
        texts(grammar_of(tmp_path, rules))


@given(st.sets(st.text("甲乙丙", min_size=1, max_size=4), min_size=1, max_size=12))
def test_a_word_graph_has_exactly_its_sentences(wanted):
    arcs = word_graph(wanted)

    def paths(node):
        found = [word + rest for source, end, word in arcs if source == node for rest in paths(end)]
        return found or [""]

    assert sorted(paths(max(source for source, _, _ in arcs))) == sorted(wanted)
