"""Terms, facts, questions and grammars on speech. All of it is synthetic."""

import json
import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from sounds import AUDIO, bare, path_of, tune

from tingzhun import Guidance, Term
from tingzhun.audio.decoding import decode
from tingzhun.formats.transcripts.cues import CueStyle, make_cues

SIGHTS = Path(__file__).parents[1] / "examples/sights.jsgf"


@pytest.fixture(scope="module")
def search(recognizer):
    @cache
    def listen(name):
        [heard] = recognizer.listen(path_of(name))
        return heard

    def run(name, guidance=None):
        if isinstance(guidance, list):
            guidance = Guidance.load(terms=guidance)
        return recognizer.search(listen(name), guidance)

    return run


@pytest.fixture(scope="module")
def yunnan():
    return Guidance.load(domain="yunnan-tourism")


def names(utterance):
    return [term.text for term in utterance.understanding.terms]


def test_a_name_is_found_by_its_sound(each_mode):
    clip = path_of("manager")
    assert "章雯博" not in each_mode.transcribe(clip).text
    [utterance] = each_mode.transcribe(clip, guidance=Guidance.load(terms=["章雯博"])).utterances
    assert bare(utterance.text) == "下面请章雯博介绍项目进度"
    [term] = utterance.understanding.terms
    [word] = [word for word in utterance.words if word.text == "章雯博"]
    assert (term.start, term.end, term.columns) == (word.start, word.end, word.columns)
    assert 0.5 < term.confidence <= 1


def test_weight_zero_is_exactly_no_terms(search, yunnan):
    assert search("right", replace(yunnan, term_weight=0)) == search("right")
    assert search("manager", Guidance.load(terms=["章雯博"], term_weight=0)) == search("manager")


def test_a_close_name_is_not_snapped_to_a_listed_one(search):
    assert names(search("manager", ["章雯涛", "章海博", "常雯波涛"])) == []
    assert names(search("buns", ["庆丰饺子铺几点开门"])) == []


@pytest.mark.parametrize(
    ("clip", "wanted"),
    [
        ("cartridge", "墨盒"),
        ("mohe", "漠河"),
        ("washing", "洗头"),
        ("supermarket", "大超市"),
        ("temple", "大昭寺"),
        ("lane", "友道里"),
        ("reasonable", "有道理"),
    ],
)
def test_context_decides_between_a_term_and_a_common_word(search, clip, wanted):
    assert wanted in search(clip, ["漠河", "溪头", "大昭寺", "友道里"]).text


def test_the_other_reading_is_in_the_columns(search):
    columns = search("cartridge", ["漠河"]).columns
    [place] = [index for index, column in enumerate(columns) if column.best == "墨"]
    assert "漠" in [candidate.text for candidate in columns[place].candidates]
    assert "河" in [candidate.text for candidate in columns[place + 1].candidates]


def test_alike_terms_never_blend(search):
    # Every column has a majority, and together they spell a name that is not listed.
    rivals = ["章雯伯", "章闻博", "彰雯博"]
    [term] = search("manager", rivals).understanding.terms
    assert {term.text, *(other.text for other in term.alternatives)} == set(rivals)
    assert term.confidence < 0.9
    [park] = search("park", ["金山公园", "景山公园", "景山", "金山"]).understanding.terms
    assert {park.text, park.alternatives[0].text} == {"金山公园", "景山公园"}


def test_a_weight_settles_a_tie(search):
    for heavy, light in (("章雯博", "彰雯博"), ("彰雯博", "章雯博")):
        assert names(search("manager", [Term(heavy, weight=400), light, "苍山"])) == [heavy]


def test_readings_that_dictionaries_get_wrong(search):
    places = ["六安", "单县", "蚌埠", "东阿"]
    assert names(search("counties", places)) == places


def test_a_reading_can_be_set(search):
    assert names(search("manager", [Term("甲乙丙", readings=("zhang1 wen2 bo2",))])) == ["甲乙丙"]
    assert names(search("manager", [Term("章雯博", readings=("li3 ming2 hua2",))])) == []


def test_a_short_name_is_linked_to_its_entities(search):
    branches = ["庆丰包子铺(前门店)", "庆丰包子铺（西单店）"]
    utterance = search("buns", branches)
    assert bare(utterance.text) == "庆丰包子铺几点开门"
    assert utterance.understanding.terms[0].entities == tuple(branches)


def test_digits_and_letters_are_written_as_listed(search):
    assert "去798艺术区看" in search("gallery", ["798艺术区"]).text
    assert "去七九八艺术区看" in search("gallery", ["七九八艺术区"]).text
    assert "今天A股全线" in search("shares", ["A股"]).text
    assert names(search("english", ["WINDOWS", "Linnux"])) == ["WINDOWS", "Linnux"]


def test_sounds_like_and_unless(search):
    assert "一辆Tesla的" in search("car", [Term("Tesla", sounds_like=("特斯拉",))]).text
    assert names(search("car", [Term("Tesla", sounds_like=("特斯拉",), unless=("新车",))])) == []


def test_a_term_does_not_break_up_a_number(search):
    plain = search("price")
    pairs = [plain.spoken[n : n + 2] for n in range(len(plain.spoken) - 1)]
    numeric = [pair for pair in pairs if set(pair) <= set("一二三四五六七八九十百千")]
    assert numeric
    assert search("price", numeric[:1]).text == plain.text


def test_subtitles_never_break_a_term(search):
    lines = [cue.lines[0].text for cue in make_cues([search("buns", ["庆丰包子铺"])], CueStyle(3))]
    assert "庆丰包子铺" in lines


def test_no_terms_are_recited_over_music(recognizer, yunnan):
    assert recognizer.transcribe(tune(4), guidance=yunnan).text == ""


@pytest.mark.parametrize(
    ("clip", "wanted"),
    [
        ("river", "桂林的漓江"),
        ("lijiang", "云南的丽江"),
        ("zhaotong", "昭通的彝良县"),
        ("kunming", "昆明的宜良县"),
        ("route", "从丽江到滇池"),
    ],
)
def test_facts_choose_the_homophone(search, yunnan, clip, wanted):
    utterance = search(clip, yunnan)
    assert utterance.text.startswith(wanted)
    assert utterance.understanding.conflicts == ()


def test_clear_speech_wins_and_is_flagged(search, yunnan):
    utterance = search("wrong", yunnan)
    assert utterance.text.startswith("丽江的滇池")
    [conflict] = utterance.understanding.conflicts
    assert (conflict.term, conflict.place, conflict.homes) == ("滇池", "丽江", ("昆明市",))


def test_questions_have_a_type_and_slots_or_no_match(search, yunnan):
    question = search("right", yunnan).understanding.question
    assert question.type == "门票"
    assert [(slot.kind, slot.text) for slot in question.slots] == [
        ("地区", "昆明"),
        ("景点", "滇池"),
    ]
    for clip in ("buns", "cartridge"):
        assert search(clip, yunnan).understanding.question is None


def test_k_means_groups_examples_that_have_no_type(search, tingzhun, tmp_path):
    (tmp_path / "terms.csv").write_text("term,kind\n滇池,湖\n洱海,湖\n昆明,城\n丽江,城\n", "utf-8")
    prices = "洱海门票多少钱 滇池的门票多少钱啊 洱海的门票要多少钱 请问<湖>门票是多少钱"
    routes = "从昆明到洱海怎么走 从丽江到洱海该怎么走 请问从昆明到滇池怎么走啊 我从昆明到洱海怎么走"
    (tmp_path / "questions.txt").write_text("\n".join(f"{prices} {routes}".split()), "utf-8")
    pack = Guidance.load(domain=tmp_path)
    groups = tingzhun("domain", "check", tmp_path).out.split("have no type: ")[1].split("\n\n")[0]
    assert groups.startswith("2\n")
    assert "\n    请问<湖>门票是多少钱\n" in groups
    assert "多少钱" in search("right", pack).understanding.question.type
    assert "怎么走" in search("route", pack).understanding.question.type


def test_a_closed_grammar(search):
    closed = Guidance.load(domain="yunnan-tourism", grammar=SIGHTS)
    inside = search("right", closed).understanding.grammar
    assert (inside.rule, inside.tags) == ("question", ("门票",))
    for clip in ("wrong", "route", "cartridge"):
        outside = search(clip, closed)
        assert outside.understanding.grammar.rule is None
        assert bare(outside.text) == bare(search(clip, replace(closed, grammar=None)).text)


def test_grammar_slots_are_filled_from_the_pack(search, tmp_path):
    (tmp_path / "g.jsgf").write_text("public <way> = [从 <地区> 到] <景点> 怎么走 [啊]*;", "utf-8")
    closed = Guidance.load(domain="yunnan-tourism", grammar=tmp_path / "g.jsgf")
    slots = search("route", closed).understanding.grammar.slots
    assert [(slot.kind, slot.entities[0]) for slot in slots] == [
        ("地区", "丽江市"),
        ("景点", "滇池"),
    ]


def test_file_stream_and_command_agree(recognizer, tingzhun, yunnan):
    clip = path_of("wrong")
    samples = np.concatenate(list(decode(clip)))
    [streamed] = recognizer.stream(np.array_split(samples, 20), guidance=yunnan)
    assert recognizer.transcribe(clip, guidance=yunnan).text == streamed.text
    result = tingzhun("transcribe", clip, "--domain", "yunnan-tourism", "--format", "json")
    [utterance] = json.loads(result.out)["utterances"]
    assert utterance["text"] == streamed.text
    assert [(t["text"], t["kind"]) for t in utterance["terms"]] == [
        ("丽江", "地区"),
        ("滇池", "景点"),
    ]
    assert utterance["conflicts"][0]["homes"] == ["昆明市"]
    assert (utterance["question"]["type"], utterance["grammar"]) == ("介绍", None)


def test_build_check_and_enroll(tingzhun, tmp_path):
    sheet, pack = tmp_path / "names.csv", tmp_path / "pack"
    rows = "名称,类型,城市,电话\nTesla,品牌,,=1+1\n宜良县,县,昆明,\n彝良县,县,昭通,\n溪头,景点,,\n"
    sheet.write_text(rows, "gbk")
    assert tingzhun("domain", "build", sheet, pack).status == 0
    assert "Tesla\t电话\t'=1+1" in (pack / "facts.tsv").read_text("utf-8")
    assert "not an empty folder" in tingzhun("domain", "build", sheet, pack).err

    checked = tingzhun("domain", "check", pack)
    assert checked.status == 0
    assert "宜良县 (yi2 liang2 xian4, 昆明); 彝良县 (yi2 liang2 xian4, 昭通)" in checked.out
    assert "溪头: 洗头" in checked.out

    transcribe = "transcribe", path_of("car"), "--domain", pack
    assert "Tesla" not in tingzhun(*transcribe).out
    assert tingzhun("domain", "enroll", pack, "tesla", path_of("brand")).status == 0
    assert "一辆Tesla的" in tingzhun(*transcribe).out
    assert "not among" in tingzhun("domain", "enroll", pack, "洱海", path_of("brand")).err
    assert "built-in" in tingzhun("domain", "enroll", "yunnan-tourism", "洱海", sheet).err

    shutil.rmtree(pack / "recordings")
    (pack / "facts-2.tsv").write_text("subject\trelation\tobject\n昆明\t属于\t宜良县\n", "utf-8")
    checked = tingzhun("domain", "check", pack)
    assert checked.status == 1
    assert "昆明 belongs to itself" in checked.out
    assert "the recording of Tesla is missing" in checked.out


@pytest.mark.parametrize(
    ("option", "cause"),
    [("--terms", "No such file"), ("--domain", "neither a folder nor a built-in pack")],
)
def test_missing_guidance_is_an_error(tingzhun, option, cause):
    result = tingzhun("transcribe", AUDIO / "yes.opus", option, "absent")
    assert (result.status, result.out, cause in result.err) == (1, "", True)


def test_evaluate_and_the_experiments(tingzhun, tmp_path):
    manifest, terms, others = (tmp_path / name for name in ("m.tsv", "terms.txt", "others.txt"))
    manifest.write_text(f"path\ttext\n{path_of('manager')}\t下面请章雯博介绍项目进度\n", "utf-8")
    terms.write_text("章雯博\n", "utf-8")
    others.write_text("苍山\n洱海\n项目\n", "utf-8")
    result = tingzhun("evaluate", manifest, "--terms", terms, "--terms", others, "--format", "json")
    assert json.loads(result.out)["term_recall"] == 1

    lists = "--terms", terms, "--distractors", others
    table = tingzhun("experiment", "weight", manifest, *lists, "--plot", tmp_path / "a.png").out
    recalls = {row.split("|")[1].strip(): row.split("|")[3].strip() for row in table.splitlines()}
    assert (recalls["0"], recalls["1"]) == ("0.00%", "100.00%")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert "| 6 | 100.00% |" in tingzhun("experiment", "vocabulary", manifest, *lists).out
    table = tingzhun("experiment", "parts", manifest, "--terms", terms).out
    assert "| general | 0.00% |" in table
    assert "| all | 100.00% |" in table
