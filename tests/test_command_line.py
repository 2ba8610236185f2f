"""What all commands share: help, wrong arguments and completion."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tingzhun.cli.main import app

DOCS = Path(__file__).parents[1] / "docs"


def commands(group=app, path=()):
    for name in (name for name in group if not name.startswith("-")):
        yield from list(commands(group[name], (*path, name))) or [(*path, name)]


@pytest.mark.parametrize("command", [*commands()], ids=" ".join)
def test_help_has_an_example_that_parses(tingzhun, command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    result = tingzhun(*command, "--help")
    assert result.status == 0
    example = shlex.split(re.search(r"Example:.*tingzhun ([^)\n]*)", result.out)[1])
    assert (
        app.parse_args(example, exit_on_error=False)[0]
        is app.parse_commands(command)[1][-1].default_command
    )


@pytest.mark.parametrize(
    "command", sorted({*commands(), *(c[:-1] for c in commands())}), ids=" ".join
)
def test_help_is_wholly_chinese_where_the_locale_is(tingzhun, command, monkeypatch):
    monkeypatch.setenv("LC_ALL", "zh_CN.UTF-8")
    for line in tingzhun(*command, "--help").out.splitlines():
        said = re.sub(r"^  [^：]*：?|\[(必填|默认|可选).*?\]", "", line).strip()
        assert not said or not said.replace("：", "").isascii(), line


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("transcribe", "错误：缺少 FILES"),
        ("transcribe a.wav --formt srt", "错误：没有 --formt 这个选项"),
        ("transcribe a.wav --threads 1.5", "应为整数"),
        ("transcribe a.wav", "错误：a.wav：没有这个文件或文件夹"),
        ("recordings show 7", "错误：没有第 7 号录音"),
    ],
)
def test_messages_are_chinese_where_the_locale_is(tingzhun, monkeypatch, arguments, said):
    monkeypatch.setenv("LC_ALL", "zh_TW.UTF-8")
    assert said in tingzhun(*arguments.split()).err


def test_every_option_in_the_manual_exists(tingzhun):
    helps = "".join(tingzhun(*command, "--help").out for command in commands())
    manual = re.sub(
        r".*(dask|benchmarks/|tools/).*",
        "",
        "".join(p.read_text("utf-8") for p in DOCS.glob("*.md")),
    )
    option = re.compile(r"(?<![\w-])--[a-z][a-z-]+")
    assert set(option.findall(manual)) - set(option.findall(helps)) <= {"--help"}


def test_help_loads_no_heavy_library():
    script = (
        "import sys; from tingzhun.cli.main import main\n"
        "main(['transcribe', '--help']); sys.exit('numpy' in sys.modules)"
    )
    assert b"--terms" in subprocess.check_output([sys.executable, "-c", script])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("transcribe", "FILES"),
        ("transcribe a.wav --format pdf", "txt, json, srt, vtt"),
        ("transcribe a.wav --formt srt", "--format"),
        ("transcribe a.wav --threads 1.5", "whole number"),
        ("transcribe a.wav --term-weight nan", "a number such as"),
        ("transcribe a.wav --line-width 0", "> 0"),
        ("transcribe a.wav --speakers 21", "1 to 20"),
        ("transcribe a.wav --speakers 2 --channels split", "not by both"),
        ("batch archive", "--output-dir"),
    ],
)
def test_wrong_arguments_get_one_line(tingzhun, arguments, cause):
    result = tingzhun(*arguments.split())
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err


def test_a_family_of_commands_without_one_lists_them(tingzhun):
    result = tingzhun("edit")
    assert (result.status, "confirm" in result.out) == (2, True)


def test_choices_ignore_case_and_text_stays_text(tingzhun, workspace):
    assert tingzhun("edit", "speaker", 1, "None").out.split("\t")[2] == "None"
    assert tingzhun("edit", "insert", 2, 0, "-5度，").out.split("\t")[4].startswith("-5度，")
    assert "[None]" in tingzhun("export", 1, "--format", "SRT", "--least-duration", 1).out
    assert '["a"]: No such file' in tingzhun("transcribe", "a.wav", "--terms", '["a"]').err


@pytest.mark.skipif(shutil.which("bash") is None, reason="needs Bash")
def test_bash_completes_commands_and_options(tingzhun, tmp_path):
    (tmp_path / "completion").write_text(tingzhun("completion", "bash").out, "utf-8")

    def complete(*words):
        script = (
            f"source completion; COMP_WORDS=({' '.join(words)}); COMP_CWORD={len(words) - 1}; "
            '_tingzhun; echo "${COMPREPLY[@]}"'
        )
        return subprocess.check_output(["bash", "-c", script], cwd=tmp_path, text=True).split()

    assert complete("tingzhun", "transc") == ["transcribe"]
    assert complete("tingzhun", "transcribe", "--phone") == ["--phone-model"]
