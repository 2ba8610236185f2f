"""A pack's replies to typed questions, in Python and on the command line."""

import json
from datetime import date, time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from sounds import path_of

from tingzhun import BadLineWarning, FormatError, QuestionService
from tingzhun.domain.asking.details import details


@pytest.fixture(scope="module")
def service(built_pack, recognizer):
    return QuestionService(built_pack, recognizer)


def converse(service, turns):
    """Return the reply to the last of the turns, which have a bar between them."""
    context = None
    for text in turns.split("|"):
        context = (reply := service.ask(text=text, context=context)).context
    return reply


def roles(question):
    return {slot.role: slot.text for slot in question.slots}


@pytest.mark.parametrize(
    ("turns", "answers"),
    [
        ("进象鼻山得花多少钱", "象鼻山的门票是55元。"),
        ("漓江收不收钱啊", "漓江的门票是免费。"),
        ("象鼻山門票多少錢", "象鼻山的门票是55元。"),
        ("嗯，那个那个，象鼻山呃是是几点关门啊？", "象鼻山的开放时间是7:00-18:30。"),
        ("德天瀑布门票多少钱", "德天跨国瀑布的门票是80元。"),
        ("银滩怎么过去", "去北海银滩：乘3路公交车。"),
        ("像鼻山在哪", "象鼻山在广西桂林。"),
        ("象鼻山公园在哪", "象鼻山在广西桂林。"),
        ("南宁的动物园几点开门", "南宁动物园的开放时间是8:00-17:30。"),
        ("北海有什么好玩的", "北海有北海银滩、涠洲岛。"),
        ("云南都有哪些景点", "云南有滇池、木府。"),
        ("象鼻山门票多少钱，几点开门", "象鼻山的门票是55元。|象鼻山的开放时间是7:00-18:30。"),
        ("象鼻山门票多少钱几点开门", "象鼻山的门票是55元。|象鼻山的开放时间是7:00-18:30。"),
        ("芦笛岩的电话和地址", "芦笛岩的电话是0770-5550102。|芦笛岩在广西桂林。"),
        ("银子岩和芦笛岩的门票多少钱", "银子岩的门票是65元。|芦笛岩的门票是90元。"),
        ("象鼻山门票多少钱|那它几点开门呢", "象鼻山的开放时间是7:00-18:30。"),
        ("象鼻山门票多少钱|那芦笛岩呢", "芦笛岩的门票是90元。"),
        ("象鼻山门票多少钱|不是象鼻山，是银子岩", "银子岩的门票是65元。"),
        ("动物园几点开门|桂林的", "桂林动物园的开放时间是9:00-17:00。"),
        ("动物园几点开门|第二个", "南宁动物园的开放时间是8:00-17:30。"),
        ("动物园几点开门|北海有什么景点", "北海有北海银滩、涠洲岛。"),
        ("象鼻山门票多少钱|谢谢|木府呢", "木府的门票是40元。"),
        ("木府，滇池门票多少", "木府的门票是40元。|滇池的门票是10元。"),
        ("丽江的滇池门票多少钱", "滇池在昆明，不在丽江。滇池的门票是10元。"),
        ("滇池是在丽江吗", "滇池在昆明，不在丽江。"),
        ("从丽江到滇池怎么走", "去滇池：乘44路公交车。"),
    ],
)
def test_answers_are_the_packs_facts(service, turns, answers):
    questions = converse(service, turns).questions
    assert [each.answer for each in questions] == answers.split("|")
    assert all(each.facts and not each.reason for each in questions)


@pytest.mark.parametrize(
    ("turns", "kind", "reason", "words"),
    [
        ("银子岩几点开门", "开放时间", "no_fact", "银子岩"),
        ("门票多少钱", "门票", "missing_name", "哪一个"),
        ("蓝月湾门票多少钱", "门票", "unknown_name", "“蓝月湾”"),
        ("北京动物园几点开门", "开放时间", "unknown_name", "“北京动物园”"),
        ("象鼻山在哪|故宫几点开门", "开放时间", "unknown_name", "“故宫”"),
        ("象鼻山在哪|那故宫呢|几点开门", "开放时间", "unknown_name", "“故宫”"),
        ("象鼻山在哪|火车站怎么走", "交通", "unknown_name", "“火车站”"),
        ("北京的动物园门票多少", "门票", "unknown_name", "“北京的动物园”"),
        ("漓江游船多少钱", "门票", "unknown_name", "“漓江游船”"),
        ("芦笛岩旁边的派出所电话多少", "电话", "unknown_name", "派出所”"),
        ("银子岩的电话是多少", "电话", "no_fact", "银子岩"),
        ("动物园几点开门", "开放时间", "ambiguous_name", "桂林动物园，还是南宁动物园"),
        ("象鼻山在哪|我要退门票", None, "unknown_question", "抱歉"),
        ("银子岩和芦笛岩哪个好玩", None, "unknown_question", "抱歉"),
        ("象鼻山停车怎么收费", None, "unknown_question", "抱歉"),
        ("象鼻山在哪|现在几点了", None, "unknown_question", "抱歉"),
        (" ", None, "no_speech", "再说一遍"),
    ],
)
def test_without_a_fact_there_is_a_reason(service, turns, kind, reason, words):
    [question] = converse(service, turns).questions
    assert (question.type, question.answer, question.reason) == (kind, None, reason)
    assert words in question.message


@pytest.mark.parametrize(
    "text",
    [
        "我想去涠洲岛，从北海出发",
        "从北海到涠洲岛怎么走",
        "我人在北海，怎么去涠洲岛",
        "北海去涠洲岛坐什么",
    ],
)
def test_a_route_has_a_from_and_a_to_in_either_order(service, text):
    [question] = service.ask(text=text).questions
    assert (question.type, roles(question)) == ("交通", {"from": "北海", "to": "涠洲岛"})


def test_dates_times_and_counts_are_slots(service):
    [question] = service.ask(text="明天下午两个大人一个小孩去象鼻山要多少钱").questions
    assert question.type == "门票"
    assert [(slot.role, slot.text) for slot in question.slots] == [
        ("name", "象鼻山"),
        ("date", "明天"),
        ("time", "下午"),
        ("count", "两个大人"),
        ("count", "一个小孩"),
    ]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("后天下午三点半", ["2027-03-05", "15:30"]),
        ("周一早上8:05", ["2027-03-08", "08:05"]),
        ("这周日还是下周五", ["2027-03-07", "2027-03-12"]),
        ("二月三号3个人，2月30日", ["2028-02-03", 3, None]),
        ("今晚九点，两大一小", ["2027-03-03", "21:00", 2, 1]),
        ("晚上两点，凌晨十二点", ["02:00", "00:00"]),
        (
            "上周六，三天后，2026年3月5日，2027-04-01",
            ["2027-02-27", "2027-03-06", "2026-03-05", "2027-04-01"],
        ),
        ("3月5个人，一家三口，12000人", [5, 3, 12000]),
        ("快一点，几点开门，多少钱一张，评分4点5分", []),
    ],
)
def test_the_values_of_details(text, values):
    assert [slot.value for slot in details(text, date(2027, 3, 3))] == values


def test_a_grammars_tags_name_its_slots(built_pack, recognizer, tmp_path):
    rule = "public <trip> = 帮我安排 <景点> {目的地} 起点是 <地区> {起点} 谢谢 {交通};"
    (tmp_path / "g.jsgf").write_text(rule, "utf-8")
    service = QuestionService(built_pack, recognizer, grammar=tmp_path / "g.jsgf")
    [question] = service.ask(text="帮我安排涠洲岛，起点是北海，谢谢").questions
    assert roles(question) == {"目的地": "涠洲岛", "起点": "北海"}
    assert question.answer == "去涠洲岛：从国际客运港乘船。"


@settings(max_examples=40)
@given(
    st.lists(
        st.sampled_from(
            [
                *"的和，？呢从到那\ue000X {",
                "象鼻山",
                "银滩",
                "丽江",
                "动物园",
                "故宫",
                "门票多少钱",
                "在哪",
            ]
        ),
        max_size=8,
    ).map("".join),
    st.sampled_from(["", "动物园在哪", "故宫在哪"]),
)
def test_any_turn_gets_an_answer_from_the_facts_or_a_reason(service, built_pack, text, before):
    table = "".join((built_pack / name).read_text("utf-8") for name in ("facts.tsv", "terms.tsv"))
    questions = service.ask(text=text, context=service.ask(text=before).context).questions
    assert questions
    for question in questions:
        assert bool(question.answer) == bool(question.facts)
        assert question.answer or (question.reason and question.message)
        assert all(fact.subject in table and fact.object in table for fact in question.facts)


def test_an_edited_pack_is_read_again(pack, recognizer):
    service = QuestionService(pack, recognizer)
    assert service.ask(text="我要退票").questions[0].type is None
    (pack / "问题.csv").write_text("问题,类型\n怎么退票,退票\n门票可以退吗,退票\n", "gbk")
    rows = "类型,关系,回答\n退票,,请到售票处办理。\n海拔,高度,｛名称｝高{值}米。\n错,门票,{price}\n"
    (pack / "回答.csv").write_text(rows, "gbk")
    (pack / "facts-more.csv").write_text("实体,关系,值\n象鼻山,高度,{name}200\n", "utf-8")
    with pytest.warns(BadLineWarning, match="line 4: price in braces"):
        assert service.ask(text="票不要了，我想退掉").questions[0].answer == "请到售票处办理。"
    assert service.ask(text="象鼻山海拔多少").questions[0].answer == "象鼻山高{name}200米。"
    assert service.ask(text="象鼻山是哪年建的").questions[0].answer is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": "好" * 501}, "at most 500 characters"),
        ({"text": "好", "context": "象鼻山"}, "context must be"),
        ({"text": "好", "context": {"entities": "象鼻山"}}, "context must be"),
        ({"text": "好", "context": {"types": [1]}}, "context must be"),
    ],
)
def test_bad_turns_name_the_cause(service, arguments, cause):
    with pytest.raises(FormatError, match=cause):
        service.ask(**arguments)


def test_the_command_takes_speech_or_text_and_a_context(tingzhun, built_pack):
    heard = json.loads(tingzhun("ask", built_pack, path_of("wrong")).out)
    assert heard == json.loads(tingzhun("ask", built_pack, "--text", heard["text"]).out)
    assert heard["conflicts"] == [{"term": "滇池", "place": "丽江", "homes": ["昆明"]}]
    more = "--text", "多少钱", "--context", json.dumps(heard["context"]), "--format", "txt"
    assert tingzhun("ask", built_pack, *more).out == "滇池的门票是10元。\n"
    assert "either a recording or a text" in tingzhun("ask", built_pack).err


def test_the_built_in_pack_has_places_but_no_prices(recognizer):
    service = QuestionService("yunnan-tourism", recognizer)
    assert "洱海、苍山" in service.ask(text="大理有什么景点").questions[0].answer
    [question] = service.ask(text="丽江的滇池门票多少钱").questions
    assert (question.answer, question.reason) == ("滇池在昆明，不在丽江。", "no_fact")


def test_names_that_sound_alike_are_both_given_unless_a_place_parts_them(recognizer, tmp_path):
    (tmp_path / "terms.csv").write_text("名称,城市\n宜良县,昆明\n彝良县,玉溪\n昭通,云南\n", "utf-8")
    (tmp_path / "facts.csv").write_text(
        "实体,关系,值\n宜良县,特产,烤鸭\n彝良县,特产,天麻\n", "utf-8"
    )
    (tmp_path / "answers.csv").write_text("类型,关系\n特产,特产\n", "utf-8")
    (tmp_path / "questions.csv").write_text("问题,类型\n宜良县有什么特产,特产\n", "utf-8")
    service = QuestionService(tmp_path, recognizer)
    assert service.ask(path_of("kunming")).questions[0].answer == "宜良县：烤鸭。"
    [question] = service.ask(path_of("zhaotong")).questions
    assert (question.reason, {*question.slots[-1].entities}) == (
        "ambiguous_name",
        {"宜良县", "彝良县"},
    )
    assert "昆明的宜良县" in question.message


def test_namesakes_and_models_keep_their_own_facts(tingzhun, recognizer, tmp_path):
    book = Workbook()
    for row in (
        ["景点一览"],
        ["名称", "区县", "城市", "门票", "儿童票", "开放时间"],
        ["中山公园", "鼓楼区", "南京", 5, 2, time(8, 30)],
        ["中山公园", "鹿城区", "温州", 8],
        ["云龙湖", "鼓楼区", "徐州", 9],
        ["Space 60", "鹿城区", "温州", 70],
    ):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    tingzhun("domain", "build", tmp_path / "a.xlsx", tmp_path / "pack", "--kind", "景点")
    service = QuestionService(tmp_path / "pack", recognizer)
    for text, ending in {
        "温州的中山公园门票多少钱": "是8元。",
        "南京中山公园小孩多少钱": "的儿童票是2元。",
        "南京中山公园几点开门": "是08:30。",
        "徐州有什么景点": "徐州有云龙湖。",
        "中山公园门票多少钱": "？",
        "space60的门票多少钱": "是70元。",
        "Space 60 Pro的门票多少钱": "“Space 60 Pro”。",
        "Sparta的门票多少钱": "“Sparta”。",
    }.items():
        [question] = service.ask(text=text).questions
        assert (question.answer or question.message).endswith(ending)


def test_build_joins_tables_and_check_finds_the_gaps(tingzhun, tmp_path):
    tables = {
        "sights.csv": "名称,城市,门票\n象鼻山,桂林,55\n",
        "hotels.tsv": "酒店名称\t城市\t价格\n榕湖饭店\t桂林\t400\n",
        "more.csv": "实体,关系,值\n象鼻山,电话,0770-5550101\n",
        "asked.csv": "问题,类型\n象鼻山能停车吗,停车\n",
    }
    for name, text in tables.items():
        (tmp_path / name).write_text(text, "utf-8")
    paths, pack = [tmp_path / name for name in tables], tmp_path / "pack"
    assert "one for each" in tingzhun("domain", "build", *paths, pack, *["--kind", "景点"] * 2).err
    kinds = [part for kind in ("景点", "酒店", "", "") for part in ("--kind", kind)]
    assert tingzhun("domain", "build", *paths, pack, *kinds).status == 0
    turn = "桂林有什么酒店？榕湖饭店住一晚多少钱？象鼻山电话多少？"
    assert tingzhun("ask", pack, "--text", turn, "--format", "txt").out.split() == [
        "桂林有榕湖饭店。",
        "榕湖饭店的房价是400元。",
        "象鼻山的电话是0770-5550101。",
    ]
    (pack / "terms-more.txt").write_text("叠彩山\n", "utf-8")
    (pack / "answers-more.csv").write_text("类型,关系\n面积,占地\n", "utf-8")
    checked = tingzhun("domain", "check", pack).out
    assert "Terms with no kind: 1\n  叠彩山\n" in checked
    assert (
        "can answer: 2\n  停车: the answers have no row for it\n  面积: the facts have no 占地"
        in checked
    )
