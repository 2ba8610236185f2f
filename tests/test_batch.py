import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from serving import until
from sounds import TEXTS, bare, path_of, save, speech


def copy(name, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(path_of(name), path)


def results(folder):
    return {
        str(each.relative_to(folder)): bare(each.read_text("utf-8"))
        for each in folder.rglob("*.txt")
    }


def test_a_tree_is_mirrored_resumed_and_reported_on(tingzhun, tmp_path):
    source, output = tmp_path / "档案", tmp_path / "out"
    copy("yes", source / "a" / "1.opus")
    copy("profit", source / "b 100%" / "1.opus")
    save(source / "a" / "1.wav", speech("weather"))
    (source / "broken.mp3").write_bytes(b"not sound")
    result = tingzhun("batch", source, "--output-dir", output)
    assert result.status == 1
    assert result.err.endswith("3 done, 0 done before, 1 failed\n")
    assert results(output) == {
        "a/1.opus.txt": "好",
        "a/1.wav.txt": bare(TEXTS["weather"]),
        "b 100%/1.txt": bare(TEXTS["profit"]),
    }
    assert "broken.mp3\tfailed\tnot an audio" in (output / "report.tsv").read_text("utf-8")
    (output / "a" / "1.opus.txt").write_text("改过", "utf-8")
    copy("yes", source / "broken.mp3")
    assert tingzhun("batch", source, "--output-dir", output).err.endswith(
        "1 done, 3 done before, 0 failed\n"
    )
    assert results(output)["a/1.opus.txt"] == "改过"
    assert "broken" not in (output / "report.tsv").read_text("utf-8")


def test_a_manifest_writes_nothing_outside_the_output_folder(tingzhun, tmp_path):
    copy("yes", tmp_path / "outside.opus")
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists" / "all.csv").write_text("Path\n..\\outside.opus\n../outside.opus\n")
    assert (
        tingzhun("batch", tmp_path / "lists" / "all.csv", "--output-dir", tmp_path / "out").status
        == 0
    )
    assert list(results(tmp_path).values()) == list(results(tmp_path / "out").values()) == ["好"]


@pytest.mark.usefixtures("recognizer")
def test_a_cluster_does_every_file_once_though_a_worker_dies(tmp_path):
    for number in range(10):
        copy("right", tmp_path / "in" / f"{number}.opus")
    with ExitStack() as stack:

        def start(name, *arguments):
            log = stack.enter_context((tmp_path / f"{name}.log").open("wb"))
            command = [
                sys.executable,
                "-m",
                "dask",
                *arguments,
                "--host",
                "127.0.0.1",
                "--no-dashboard",
            ]
            process = stack.enter_context(subprocess.Popen(command, stderr=log, cwd=tmp_path))
            stack.callback(process.kill)
            return process

        start("scheduler", "scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0")
        log = until(lambda: (tmp_path / "scheduler.log").read_text().partition("Scheduler at:")[2])
        options = "--nthreads", "1", "--no-nanny", "--local-directory", tmp_path / "dask"
        workers = [start(name, "worker", log.split()[0], *options) for name in ("one", "two")]
        until(lambda: (tmp_path / "scheduler.log").read_text().count("Register worker") >= 2)
        arguments = tmp_path / "in", "--output-dir", tmp_path / "out", "--scheduler", log.split()[0]
        command = ["batch", *map(str, arguments), "--domain", "yunnan-tourism", "--threads", "1"]
        running = stack.enter_context(ThreadPoolExecutor()).submit(
            subprocess.run,
            [sys.executable, "-m", "tingzhun", *command],
            capture_output=True,
            timeout=200,
        )
        until(lambda: results(tmp_path / "out"))
        workers[0].kill()
        assert len(results(tmp_path / "out")) < 10
        assert b"10 done, 0 done before, 0 failed" in running.result().stderr
    assert list(results(tmp_path / "out").values()) == ["昆明的滇池门票多少钱"] * 10
    assert (tmp_path / "two.log").read_text().count("Loaded Tingzhun's models") == 1
