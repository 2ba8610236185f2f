"""Real disks that are full or read-only. Mounting one needs root."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from serving import serving
from sounds import TEXTS, path_of

import tingzhun as package
from tingzhun import Workspace
from tingzhun.runtime.cache import cache_root


@pytest.fixture
def disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    mount = "mount", "-t", "tmpfs", "-o", "size=60m", "tmpfs", folder
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk):
    with suppress(OSError), (disk / "filler").open("ab", buffering=0) as file:
        while file.write(bytes(4096)):
            pass


def make_read_only(disk):
    subprocess.run(["mount", "-o", "remount,ro", disk], check=True)


def test_commands_show_export_back_up_and_delete_on_a_full_disk(
    tingzhun, recognised, disk, tmp_path
):
    folder = shutil.copytree(recognised, disk / "workspace")

    def run(*arguments):
        fill(disk)
        return tingzhun(*arguments, "--workspace", folder)

    assert "预算" in run("recordings", "show", 1).out
    assert "预算" in run("export", 1).out
    assert run("export", 1, "--output", tmp_path / "a.docx").status == 0
    assert run("workspace", "backup", tmp_path / "backup.zip").status == 0
    for command in (("workspace", "backup"), ("export", 1, "--output")):
        target = disk / "out.json"
        assert run(*command, target).err.startswith(f"error: {target}: ")
    assert "No space left" in run("recordings", "add", path_of("yes")).err
    assert run("recordings", "delete", 1).status == 0
    assert run("workspace", "empty-trash").err == "Removed 1 recordings\n"
    assert list((folder / "audio").iterdir()) == []
    assert tingzhun("workspace", "restore", tmp_path / "backup.zip").status == 0
    assert "预算" in tingzhun("export", 1).out


@pytest.mark.parametrize("is_full_at_start", [False, True])
def test_the_server_goes_on_with_a_full_disk(recognised, recognizer, disk, is_full_at_start):
    folder = shutil.copytree(recognised, disk / "workspace")
    with Workspace(recognised) as roomy:
        sound = roomy.playback.audio(roomy.recordings.get(1), 2, 5)
        roomy.playback.drop(1)
    if is_full_at_start:
        fill(disk)
    with Workspace(folder, recognizer) as workspace, serving(workspace) as server:
        fill(disk)
        assert "预算" in server.request("GET", "/api/recordings/1/export").data.decode()
        heard = server.request("GET", "/api/recordings/1/sound", {"start": 2, "length": 3})
        assert heard.data == sound
        assert max(server.request("GET", "/api/recordings/1/levels").data) > 200
        read = server.call(
            "POST", "texts", {"kind": "terms", "name": "a.txt"}, body="石林".encode()
        )
        assert read["text"] == "石林"
        assert server.edit("confirm", server.utterances()[0]).status == 507
        assert server.request("POST", "/api/recordings", body=b"x").status == 507
        server.call("DELETE", "recordings/1")
        server.call("DELETE", "trash")
        assert list((folder / "audio").iterdir()) == []


def test_a_backup_names_the_audio_that_is_missing(tingzhun, workspace, tmp_path):
    (audio := workspace.recordings.get(1).audio).unlink()
    assert tingzhun("workspace", "backup", tmp_path / "a.zip").err.startswith(f"error: {audio}: ")
    assert not (tmp_path / "a.zip").exists()


@pytest.mark.parametrize("command", ["transcribe", "batch"])
def test_a_read_only_output_folder_is_named_at_once(tingzhun, disk, command):
    make_read_only(disk)
    result = tingzhun(command, path_of("yes").parent, "--output-dir", disk)
    assert (result.status, result.err.splitlines()[-1]) == (
        1,
        f"error: {disk}: Read-only file system",
    )


def test_a_read_only_installation_with_no_home_works(recognizer, disk):
    source = Path(package.__file__).parent
    shutil.copytree(source, disk / "tingzhun", ignore=shutil.ignore_patterns("__pycache__"))
    (disk / "cache").mkdir()
    for model in cache_root().glob("*-*"):
        (disk / "cache" / model.name).symlink_to(model)
    make_read_only(disk)
    result = subprocess.run(
        [
            sys.executable,
            "-m",
            "tingzhun",
            "transcribe",
            path_of("profit"),
            "--whisper",
            "small",
            "--domain",
            "yunnan-tourism",
        ],
        env={"HOME": disk / "none", "PYTHONPATH": disk, "TINGZHUN_CACHE": disk / "cache"},
        capture_output=True,
        encoding="utf-8",
    )
    assert result.stdout == f"{TEXTS['profit']}\n", result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_output_to_a_full_disk_is_one_line_of_error(workspace):
    with Path("/dev/full").open("w") as full:
        command = sys.executable, "-m", "tingzhun", "export", "1"
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (1, b"error: No space left on device\n")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_result_is_synced_before_it_gets_its_name(tingzhun, tmp_path, monkeypatch):
    synced, fsync = [], os.fsync

    def noting(descriptor):
        synced.append(Path(f"/proc/self/fd/{descriptor}").readlink())
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", noting)
    tingzhun("transcribe", path_of("yes"), "--output-dir", tmp_path / "out")
    assert [path.suffix or path.name for path in synced[-2:]] == [".partial", "out"]
