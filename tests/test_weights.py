"""Fitting the search's weights: `tingzhun tune`, and the tools that make the shipped ones."""

import json
import re
import subprocess
import sys
from pathlib import Path

from sounds import AUDIO, TERM_AUDIO, TEXTS, bare, path_of

from tingzhun import Recognizer
from tingzhun.search.weight_files import TERM_WEIGHTS_FILE, WEIGHTS_FILE

TOOLS = Path(__file__).parents[1] / "tools"


def run_tool(name, *arguments):
    return subprocess.check_output([sys.executable, TOOLS / name, *arguments], encoding="utf-8")


def test_tune_writes_weights_that_load(tingzhun, tmp_path):
    output = tmp_path / "weights.json"
    result = tingzhun("tune", AUDIO / "manifest.tsv", "--mode", "fast", "--output", output)
    assert "held back" in result.err
    stages = json.loads(output.read_bytes())["fast"]
    tuned = Recognizer(mode="fast", weights=output)
    assert tuned.searcher.weights["fast"][2].syllable == stages[2]["syllable"]
    assert bare(tuned.transcribe(path_of("profit")).text) == bare(TEXTS["profit"])
    output.write_text('{"fast": [{"fit": 1, "sound_near": 1}, {"fit": 1}, {"fit": 1}]}')
    earlier = tingzhun("transcribe", path_of("profit"), "--weights", output)
    assert (earlier.out, "tune` again" in earlier.err) == (f"{TEXTS['profit']}\n", True)
    output.write_text('{"fast": [{"loudness": 1}, {}, {}]}')
    assert (
        "not a file of weights" in tingzhun("transcribe", path_of("yes"), "--weights", output).err
    )


def test_tune_mends_bad_weights(tingzhun, tmp_path):
    bad, output = tmp_path / "bad.json", tmp_path / "weights.json"
    deaf = {"syllable": 0.02, "tone": 0}
    bad.write_text(json.dumps({"scores": 2, "fast": [deaf] * 3}))
    options = "--mode", "fast", "--weights", bad, "--output", output
    report = tingzhun("tune", TERM_AUDIO / "manifest.tsv", *options).err
    before, after = map(int, re.search(r"from (\d+) to (\d+)", report).groups())
    assert after < before / 2
    assert "has the new weights" in report
    assert all(stage["syllable"] > 0.1 for stage in json.loads(output.read_bytes())["fast"])


def test_the_tool_fits_weights_that_recognise(tmp_path):
    output = tmp_path / "weights.json"
    run_tool("fit_weights.py", AUDIO / "manifest.tsv", "--kinds", "fast", "--output", output)
    shipped, fitted = (json.loads(path.read_bytes()) for path in (WEIGHTS_FILE, output))
    assert (fitted["fast"] != shipped["fast"], fitted["accurate"]) == (True, shipped["accurate"])
    output.write_text(json.dumps({"scores": 2, "fast": fitted["fast"]}))
    text = Recognizer(mode="fast", weights=output).transcribe(path_of("profit")).text
    assert bare(text) == bare(TEXTS["profit"])


def test_the_tool_fits_term_weights(tmp_path):
    output, others = tmp_path / "weights.json", tmp_path / "others.txt"
    others.write_text("苍山\n洱海\n", "utf-8")
    manifest = TERM_AUDIO / "manifest.tsv"
    lists = "--speech", manifest, "--distractors", others, "--pack", "yunnan-tourism", manifest
    report = run_tool("fit_term_weights.py", *lists, "--kinds", "accurate", "--output", output)
    shipped, fitted = (json.loads(p.read_bytes())["accurate"] for p in (TERM_WEIGHTS_FILE, output))
    assert fitted.keys() == shipped.keys()
    assert fitted != shipped
    assert float(re.search(r"yunnan-tourism ([\d.]+)%", report)[1]) < 10
