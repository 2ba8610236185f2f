"""Manifests, measures and `tingzhun evaluate`."""

import json
import shutil

import pytest
from sounds import TEXTS, path_of

from tingzhun.core.errors import FormatError
from tingzhun.evaluation.metrics import count_errors, normalise
from tingzhun.formats.tables.manifests import Entry, read_manifest


def test_the_measures_on_a_worked_example():
    columns = [["立", "丽", "漓"], ["江"], ["", "啊"], ["很", "恨"], ["", "漂"], ["两", "辆"]]
    assert count_errors("丽江很漂亮", "立江很两", columns).measures() == pytest.approx(
        {
            "cer": 3 / 5,
            "sentence_accuracy": 0,
            "one_best_accuracy": 2 / 5,
            "ten_best_coverage": 4 / 5,
            "average_rank": (2 + 1 + 1 + 2) / 4,
            "redundancy": 2 / 12,
            "columns_per_character": 6 / 5,
        }
    )


def test_only_the_first_ten_candidates_of_the_aligned_column_count():
    assert count_errors("丽", "一", [[*"一二三四五六七八九十", "丽"]]).covered == 0
    assert count_errors("丽江", "立将", [["立", "江"], ["将", "丽"]]).covered == 0


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("麗江， ＯＫ！", "丽江ok"),
        ("2014年增长3.5%", "二〇一四年增长百分之三点五"),
        ("有2000人", "有两千人"),
        ("13800138000", "幺三八零零幺三八零零零"),
    ],
)
def test_forms_of_one_text_score_as_equal(one, other):
    assert normalise(one) == normalise(other)


def test_the_command_counts_errors_and_goes_on_past_a_missing_file(tingzhun, tmp_path):
    shutil.copy(path_of("profit"), tmp_path / "a.opus")
    wrong = TEXTS["profit"].replace("今", "去")
    rows = f"path\ttext\na.opus\t{TEXTS['profit']}\nlost.opus\t好\na.opus\t{wrong}\n"
    (tmp_path / "set.tsv").write_text(rows, "utf-8")
    result = tingzhun("evaluate", tmp_path / "set.tsv", "--format", "json")
    measures = json.loads(result.out)
    assert result.status == 1
    assert "lost.opus" in result.err
    assert (measures["cer"], measures["sentence_accuracy"]) == (1 / 24, 0.5)
    assert measures["one_best_accuracy"] == 23 / 24
    assert measures["rtf"] > 0
    assert "4.17%" in tingzhun("evaluate", tmp_path / "set.tsv").out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize(
    "content",
    [
        "path\ttext\n录音/a.wav\t你好, 世界\n",
        '测试集\r\n\r\nText,PATH\r\n"你好, 世界",录音\\a.wav\r\n,\r\n',
        " Path ; text ;\n录音/a.wav;你好, 世界;",
    ],
)
def test_manifests_as_people_save_them(tmp_path, content, encoding):
    (tmp_path / "set.csv").write_bytes(content.encode(encoding))
    assert read_manifest(tmp_path / "set.csv") == [Entry(tmp_path / "录音" / "a.wav", "你好, 世界")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a.wav\t你好", "no header row"),
        ("path\ttext\n", "lists no recordings"),
        ("path\ttext\na.wav\t\n", "no recordings with a text"),
        ('path\ttext\na.wav\t"你好\n世界', "line 2: a quoted cell"),
        ("path\ttext\na.wav", "line 2"),
        ("path,text\na.wav,你好,世界", "line 2"),
    ],
)
def test_a_bad_manifest_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "set.tsv").write_text(content, "utf-8")
    with pytest.raises(FormatError, match=cause):
        read_manifest(tmp_path / "set.tsv")
