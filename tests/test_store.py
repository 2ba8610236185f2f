"""Nothing that was acknowledged is lost: killed writers, a full disk, two writers, a backup."""

import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest
from sounds import path_of

from tingzhun import AudioError, Workspace, WorkspaceError

# Changes one character again and again, which needs no models, and prints each acknowledged edit.
WRITER = """
import sys
from tingzhun import EditConflictError, Workspace, WorkspaceError
folder, utterance, count, *limit = sys.argv[1], *map(int, sys.argv[2:])
with Workspace(folder) as workspace:
    if limit:
        import resource
        resource.setrlimit(resource.RLIMIT_FSIZE, limit * 2)
    for number in range(count):
        draft = workspace.utterance(utterance)
        try:
            saved = workspace.edit.type(draft, chr(0x5000 + number) + draft.text[1:])
        except EditConflictError:
            continue
        except WorkspaceError as error:
            sys.exit(str(error))
        print(saved.revision, ord(saved.text[0]), flush=True)
"""


def writer(*arguments):
    command = [sys.executable, "-c", WRITER, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def edits_in(folder):
    """Counted by undoing them all, which also shows that each is whole."""
    count = 0
    with Workspace(folder) as workspace:
        while True:
            try:
                workspace.edit.undo(1)
            except WorkspaceError:
                return count, [draft.text for draft in workspace.utterances(1)]
            count += 1


@pytest.fixture
def folder(recognised, tmp_path):
    return shutil.copytree(recognised, tmp_path / "工作区 100%")


@pytest.fixture(scope="module")
def original(recognised):
    with Workspace(recognised) as workspace:
        return [draft.text for draft in workspace.utterances(1)]


def test_a_killed_writer_loses_no_acknowledged_edit(folder, original):
    acknowledged = 0
    for wanted in (3, 20):
        with writer(folder, 1, 10_000) as process:
            lines = [process.stdout.readline() for _ in range(wanted)]
            process.kill()
            lines += process.stdout.readlines()
        acknowledged += len(lines)
        with Workspace(folder) as workspace:
            # It may have stored one more than it had time to print.
            assert ord(workspace.utterance(1).text[0]) - int(lines[-1].split()[1]) in (0, 1)
    count, texts = edits_in(folder)
    assert (0 <= count - acknowledged <= 2, texts) == (True, original)


def test_two_writers_on_one_utterance(folder, original):
    with writer(folder, 1, 60) as one, writer(folder, 1, 60) as other:
        outputs = one.communicate(), other.communicate()
    assert [errors for _, errors in outputs] == ["", ""]
    revisions = [line.split()[0] for lines, _ in outputs for line in lines.splitlines()]
    assert len(set(revisions)) == len(revisions) >= 60
    assert edits_in(folder) == (len(revisions), original)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_full_disk_gives_a_clear_error(folder, original):
    with writer(folder, 1, 10_000, 400_000) as process:
        lines, errors = process.communicate()
    assert errors.startswith(f"{folder}: ")
    assert errors.endswith("nothing was changed\n")
    assert lines
    assert edits_in(folder) == (len(lines.splitlines()), original)


def test_a_newer_or_foreign_database_is_refused_untouched(folder):
    for pragma, cause in (("user_version = 99", "newer Tingzhun"), ("application_id = 7", "not a")):
        with closing(sqlite3.connect(folder / "workspace.sqlite")) as database:
            database.execute(f"PRAGMA {pragma}")
        before = (folder / "workspace.sqlite").read_bytes()
        with pytest.raises(WorkspaceError, match=cause):
            Workspace(folder)
        assert (folder / "workspace.sqlite").read_bytes() == before


def test_the_cache_keeps_to_its_cap(workspace):
    workspace.configure(cache_megabytes=0)
    draft = workspace.utterance(3)
    assert workspace.edit.pick(draft, 0, "这").text == draft.text
    assert list((workspace.folder / "cache").glob("*/*")) == []


def test_a_damaged_cache_is_made_again(workspace):
    paths = list((workspace.folder / "cache").glob("*/*"))
    for path in paths:
        path.write_bytes(path.read_bytes()[:100])
    draft = workspace.utterance(2)
    assert workspace.edit.pick(draft, 0, "今").text == draft.text
    assert sum(map(zipfile.is_zipfile, paths)) == 1


def test_backup_and_restore(workspace, tmp_path):
    workspace.edit.confirm(
        workspace.edit.type(workspace.utterance(1), "下面请章雯博介绍项目进度。")
    )
    workspace.background.wait()
    workspace.back_up(tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip", "a") as archive:
        archive.writestr("../outside.txt", "not ours")
    Workspace.restore(tmp_path / "backup.zip", tmp_path / "copy")
    with Workspace(tmp_path / "copy") as copy:
        assert copy.utterances(1) == workspace.utterances(1)
        assert copy.words.all() == workspace.words.all()
        audio = [each.recordings.get(1).audio.read_bytes() for each in (copy, workspace)]
        assert audio[0] == audio[1]
    assert list(tmp_path.rglob("outside.txt")) == []
    with pytest.raises(WorkspaceError, match="already there"):
        Workspace.restore(tmp_path / "backup.zip", tmp_path / "copy")
    with pytest.raises(WorkspaceError, match="not a zip"):
        Workspace.restore(path_of("yes"), tmp_path / "other")


def test_deleting_goes_through_the_trash(workspace):
    workspace.edit.confirm(
        workspace.edit.type(workspace.utterance(1), "下面请章雯博介绍项目进度。")
    )
    workspace.background.wait()
    drafts, audio = workspace.utterances(1), workspace.recordings.get(1).audio
    workspace.recordings.delete(1)
    assert workspace.recordings.all() == []
    with pytest.raises(WorkspaceError, match="edited elsewhere, and is gone"):
        workspace.edit.confirm(drafts[1])
    workspace.recordings.restore(1)
    assert workspace.utterances(1) == drafts

    workspace.recordings.delete(1)
    assert workspace.empty_trash() == 1
    assert not audio.exists()
    stored = b"".join(path.read_bytes() for path in workspace.folder.rglob("*") if path.is_file())
    assert "预".encode() not in stored
    assert [word.text for word in workspace.words.all()] == ["章雯博"]


def test_adding_resumes_where_it_was_cut_short(workspace, fast_recognizer):
    # Fast mode has no batches, whose rounding could tip a doubtful comma in one of the two runs.
    audio = workspace.recordings.get(1).audio

    def interrupted():
        yield next(fast_recognizer.listen(audio))
        raise KeyboardInterrupt

    with Workspace(workspace.folder, fast_recognizer) as fast:
        with pytest.raises(KeyboardInterrupt):
            fast.add(audio, heard=interrupted())
        assert (fast.recordings.get(2).is_complete, len(fast.utterances(2))) == (False, 1)
        assert fast.resume(2).is_complete
    whole = fast_recognizer.transcribe(audio).utterances
    assert [d.text for d in workspace.utterances(2)] == [each.text for each in whole]


def test_a_bad_file_leaves_nothing_behind(workspace, tmp_path):
    (tmp_path / "notes.wav").write_text("not sound")
    with pytest.raises(AudioError, match=r"notes\.wav"):
        workspace.add(tmp_path / "notes.wav")
    assert len(workspace.recordings.all()) == len(list((workspace.folder / "audio").iterdir())) == 1
