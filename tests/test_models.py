"""Getting models, the cache of converted ones, and working with no network."""

import os
import shutil
import subprocess
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from sounds import TEXTS, path_of

from tingzhun import AudioError, ModelError, Recognizer
from tingzhun.core.options import BERT
from tingzhun.runtime.cache import cached_folder
from tingzhun.runtime.checkpoint import Checkpoint


@pytest.fixture
def server():
    """A loopback server that has nothing, and the list of what it was asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        def do_HEAD(self):
            self.do_GET()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}", asked
        http.shutdown()


def transcribe_apart(*options, **environment):
    script = (
        "import sys; sys.modules['torch'] = None\n"  # importing it now fails
        "from tingzhun.cli.main import main; sys.exit(main())"
    )
    return subprocess.run(
        [sys.executable, "-c", script, "transcribe", path_of("profit"), *options],
        env=os.environ | {"PYTHONIOENCODING": "utf-8", "NO_PROXY": "127.0.0.1"} | environment,
        capture_output=True,
        encoding="utf-8",
    )


@pytest.mark.usefixtures("recognizer")
def test_later_runs_need_neither_the_network_nor_pytorch(server, tmp_path):
    address, asked = server
    result = transcribe_apart(HF_ENDPOINT=address, HF_HUB_CACHE=str(tmp_path))
    assert result.stdout == f"{TEXTS['profit']}\n"
    assert asked == []


def test_a_mirror_is_asked_and_its_failure_explained(server, tmp_path):
    address, asked = server
    result = transcribe_apart(
        "--whisper", "some/model", HF_ENDPOINT=address, HF_HUB_CACHE=str(tmp_path)
    )
    assert result.returncode == 1
    assert any(path.startswith("/some/model/") for path in asked)
    assert "some/model" in result.stderr.splitlines()[-1]
    assert "tingzhun models import" in result.stderr
    assert "Traceback" not in result.stderr


def test_models_travel_as_one_checked_file(tingzhun, server, tmp_path, monkeypatch):
    (address, asked), bundle, cache = server, tmp_path / "模型.zip", tmp_path / "cache"
    assert tingzhun("models", "export", bundle).status == 0
    monkeypatch.setenv("TINGZHUN_CACHE", str(cache))
    assert tingzhun("models", "import", bundle).status == 0
    result = transcribe_apart(HF_ENDPOINT=address, HF_HUB_CACHE=str(tmp_path / "hub"))
    assert (result.stdout, asked) == (f"{TEXTS['profit']}\n", [])
    (cache / "training-encoder-2-abc").mkdir()
    assert "encoder" in tingzhun("models").out
    assert "training" not in tingzhun("models").out
    assert tingzhun("models", "verify").status == 0
    next(cache.glob("lexicon-*/texts.npy")).write_bytes(b"rot")
    assert "texts.npy is damaged" in tingzhun("models", "verify").out
    assert tingzhun("models", "download").status == tingzhun("models", "verify").status == 0
    bundle.unlink()
    shutil.rmtree(cache, ignore_errors=True)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("lexicon-1/texts.npy", "checksum"), ("../lexicon-1/a.py", "not a file from")],
)
def test_a_bad_bundle_changes_nothing(tingzhun, tmp_path, monkeypatch, name, cause):
    monkeypatch.setenv("TINGZHUN_CACHE", str(tmp_path / "cache"))
    with zipfile.ZipFile(tmp_path / "bad.zip", "w") as archive:
        archive.writestr("lexicon-1/checksums.json", '{"texts.npy": "0"}')
        archive.writestr(name, "changed")
    assert cause in tingzhun("models", "import", tmp_path / "bad.zip").err
    assert not any((tmp_path / "cache").iterdir())


def test_a_playlist_cannot_reach_the_network(recognizer, server, tmp_path):
    address, asked = server
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{address}/a.ts\n#EXT-X-ENDLIST\n"
    (tmp_path / "list.m3u8").write_text(playlist)
    for source in (tmp_path / "list.m3u8", f"{address}/a.wav"):
        with pytest.raises(AudioError):
            recognizer.transcribe(source)
    assert asked == []


def test_a_model_comes_from_a_folder():
    folder = Checkpoint(BERT).file("model.safetensors").parent
    assert Recognizer(bert=folder).transcribe(path_of("profit")).text == TEXTS["profit"]


def test_a_folder_that_is_not_a_model_is_named(tmp_path):
    with pytest.raises(ModelError, match=r"has no model\.safetensors"):
        Recognizer(whisper=tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"cut off")
    with pytest.raises(ModelError, match="not a model of the expected kind"):
        Recognizer(phone_model=tmp_path)
    with pytest.raises(ModelError, match="no such folder"):
        Recognizer(phone_model=tmp_path / "absent")


def test_a_conversion_that_was_killed_leaves_no_entry(tmp_path, monkeypatch):
    monkeypatch.setenv("TINGZHUN_CACHE", str(tmp_path))
    script = (
        "import os; from tingzhun.runtime.cache import cached_folder\n"
        "cached_folder('entry', lambda folder: ((folder / 'half').touch(), os._exit(9)))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    folder = cached_folder("entry", lambda folder: (folder / "whole").touch())
    assert {path.name for path in folder.iterdir()} == {"whole", "checksums.json"}
    assert cached_folder("entry", lambda _: pytest.fail("built twice")) == folder
