"""Nothing leaves the machine, no other account reads a workspace, and what is deleted is gone."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import urllib3
from serving import until
from sounds import TEXTS, path_of

import tingzhun as package
from tingzhun import Workspace, WorkspaceError
from tingzhun.runtime.cache import cache_root

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's modes and tools")

SENDING = re.compile(r"\b(connect|sendto|sendmsg|sendmmsg)\(.*(sa_family|resolve)")
WRITING = re.compile(r"^\d+ +(open\w*\(.*O_(WRONLY|RDWR|CREAT)|creat|mkdir|rename|link|symlink)")


@pytest.fixture
def traced(recognizer, tmp_path, home):
    """Start a command under strace, in an empty home. It sees all that libraries do, even in C."""
    if not shutil.which("strace"):
        pytest.skip("needs strace")
    (empty := tmp_path / "empty").mkdir()
    # With no more than this, nothing that whoever runs the tests has set can quieten a library.
    environment = {"HOME": empty, "TINGZHUN_CACHE": cache_root(), "TINGZHUN_HOME": home}
    environment |= {
        "FASTAPI_OTEL_AUTO_CONFIGURE": "true",
        "OTEL_EXPORTER_OTLP_ENDPOINT": "http://127.0.0.1:9",
    }
    log = tmp_path / "calls"

    def start(*arguments):
        tracer = (
            shutil.which("strace"),
            "-f",
            "--seccomp-bpf",
            "-e",
            "trace=%network,%file",
            "-o",
            log,
        )
        command = *tracer, sys.executable, "-B", "-m", "tingzhun", *arguments, "--whisper", "small"
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.Popen(command, env=environment, cwd=empty, process_group=0, **streams)

    yield start
    calls = log.read_text().splitlines()
    assert any(".onnx" in call for call in calls)
    assert [call for call in calls if SENDING.search(call) or "resolv.conf" in call] == []
    written = {p for call in filter(WRITING.search, calls) for p in re.findall('"(/.*?)"', call)}
    assert written  # or the pattern would be matching nothing
    ours = home, cache_root(), Path(package.__file__).parent, "/dev"
    assert [p for p in written if not any(map(Path(p).is_relative_to, ours))] == []
    assert list(empty.iterdir()) == []


def test_transcribe_tells_no_one_and_writes_only_our_folders(traced, home):
    agenda = Path(__file__).with_name("documents") / "agenda.pdf"
    options = "--domain", "yunnan-tourism", "--topic", agenda, "--speakers", "auto"
    options += "--lattice", home
    with traced("transcribe", path_of("profit"), *options) as process:
        assert TEXTS["profit"] in process.communicate()[0]


def test_serve_tells_no_one_and_writes_only_our_folders(traced):
    with traced("serve", "--port", "0", "--no-browser") as process:
        try:
            address, token = re.search(r"(http://\S+)/(\S+)", process.stderr.readline()).groups()

            def ask(method, path, **options):
                return urllib3.request(method, f"{address}{path}{token}", timeout=90, **options)

            audio = path_of("profit").read_bytes()
            ask("POST", "/api/recordings", body=audio)
            until(lambda: ask("GET", "/api/recordings/1").json()["state"] == "complete")
            assert ask("GET", "/api/recordings/1/sound").status == 200
            answer = ask("POST", "/v1/audio/transcriptions", fields={"file": ("a.opus", audio)})
            assert answer.json()["text"] == TEXTS["profit"]
        finally:
            os.killpg(process.pid, signal.SIGINT)


def open_to_others(folder):
    """The files under a folder that another account could read."""
    for path in folder.iterdir():
        if path.stat().st_mode & 0o077:
            yield from open_to_others(path) if path.is_dir() else [path]


def test_a_workspace_in_an_open_folder_and_its_copies_are_private(recognizer, tingzhun, tmp_path):
    (folder := tmp_path / "documents").mkdir()
    folder.chmod(0o755)
    with Workspace(folder, recognizer) as workspace:
        recording = workspace.add(path_of("profit"), speaker="小林")
        workspace.change_settings(recording.id, terms="章雯博")
        workspace.playback.audio(recording, 0, 1)
        workspace.edit.confirm(workspace.utterance(1))
        workspace.back_up(folder / "backup.zip")
        workspace.speakers.export("小林", folder / "lin.zip")
        assert (
            tingzhun("export", 1, "--output", folder / "clips.zip", "--workspace", folder).status
            == 0
        )
        (folder / "restored").mkdir()
        Workspace.restore(folder / "backup.zip", folder / "restored")
        assert list(open_to_others(folder)) == []
    assert folder.stat().st_mode & 0o777 == 0o755


def test_an_older_workspace_is_closed_to_others_when_it_is_opened(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("workspace-2"), tmp_path / "old")
    assert list(open_to_others(folder))
    with Workspace(folder):
        assert list(open_to_others(folder)) == []


def test_typed_terms_go_with_their_recording(workspace, tmp_path, monkeypatch):
    workspace.models.lexicon.readings_of("好")
    (cache := tmp_path / "cache").mkdir()
    for model in cache_root().glob("*-*"):
        (cache / model.name).symlink_to(model)
    monkeypatch.setenv("TINGZHUN_CACHE", str(cache))
    (earlier := cache / "terms" / "0a1b" / "index.npz").parent.mkdir(parents=True)
    earlier.write_text("覃秘密", "utf-8")

    def holders():
        files = (
            p for p in [*cache.glob("terms/**/*"), *workspace.folder.rglob("*")] if p.is_file()
        )
        return {path for path in files if "覃秘密".encode() in path.read_bytes()}

    workspace.change_settings(1, terms="覃秘密")
    workspace.background.wait()
    assert {path for path in holders() if path.is_relative_to(cache)} == {earlier}
    workspace.recordings.delete(1)
    workspace.empty_trash()
    assert holders() == set()


# It stops for good where the finished copy would be renamed into place.
HALTED = """
import pathlib, sys, time
from tingzhun import Workspace
folder, other = map(pathlib.Path, sys.argv[1:3])
rename = pathlib.Path.replace
def halting(path, target):
    if pathlib.Path(target).suffix in (".flac", ".zip"):
        print("halted", flush=True)
        time.sleep(600)
    return rename(path, target)
pathlib.Path.replace = halting
"""


@pytest.mark.parametrize(
    "action",
    [
        "(own := Workspace(folder)).add(own.recordings.get(1).audio)",
        "Workspace(folder).back_up(other / 'second.zip')",
        "Workspace.restore(other / 'first.zip', other)",
    ],
)
def test_a_killed_process_leaves_no_hidden_audio(workspace, tmp_path, action):
    workspace.back_up((other := tmp_path / "other") / "first.zip")
    command = sys.executable, "-c", HALTED + action, workspace.folder, other

    def reopened():
        Workspace(workspace.folder).close()
        if "restore" in action:
            Workspace(other).close()
        return list(tmp_path.rglob(".*"))

    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"halted\n"
            assert any(path.suffix == ".partial" for path in reopened())  # it is still in use
        finally:
            process.kill()
    assert reopened() == []


def test_emptying_the_trash_takes_audio_that_no_recording_names(workspace):
    audio = workspace.recordings.get(1).audio
    stray, own = audio.with_name(f"{'0' * 32}.wav"), audio.with_name("my song.wav")
    for path in (stray, own):
        shutil.copy(audio, path)
    workspace.empty_trash()
    assert set(audio.parent.iterdir()) == {audio, own}


@pytest.mark.parametrize("folder", ["audio", "playback"])
def test_audio_that_is_open_stays_in_the_trash_until_it_can_go(workspace, monkeypatch, folder):
    workspace.playback.audio(workspace.recordings.get(1), 0, 100)
    workspace.recordings.delete(1)
    unlink = Path.unlink

    def as_on_windows(path, missing_ok=False):
        if path.parent.name == folder:
            raise PermissionError(13, "in use by another process")
        unlink(path, missing_ok)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", as_on_windows)
        with pytest.raises(WorkspaceError, match="close whatever is playing"):
            workspace.empty_trash()
    assert workspace.empty_trash() == 1
    assert list(workspace.folder.glob("*/*")) == []
