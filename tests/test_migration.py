import json
import sqlite3
from contextlib import closing
from importlib.resources import files

from tingzhun import Workspace


def test_a_workspace_of_format_1_opens_whole(workspace, tmp_path, recognizer):
    first = workspace.edit.type(workspace.utterance(1), "下面请章雯博介绍项目进度。")
    workspace.edit.confirm(workspace.edit.set_speaker(first, "甲"))
    workspace.background.wait()
    (old := tmp_path / "old").mkdir()
    (old / "audio").symlink_to(workspace.folder / "audio")
    with closing(sqlite3.connect(old / "workspace.sqlite")) as database, database:
        database.executescript(
            files("tingzhun.workspace.storage").joinpath("schema-1.sql").read_text()
        )
        database.executescript(
            f"PRAGMA user_version = 1; PRAGMA application_id = {int.from_bytes(b'TZhn')}"
        )
        tables = database.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'sqlite_sequence'"
        ).fetchall()
        database.execute("ATTACH ? AS new", [str(workspace.folder / "workspace.sqlite")])
        for (table,) in tables:
            columns = ", ".join(
                row[1] for row in database.execute(f"PRAGMA main.table_info({table})")
            )
            database.execute(f"INSERT INTO main.{table} SELECT {columns} FROM new.{table}")
        for table in ("utterances", "versions"):
            database.execute(
                f"UPDATE main.{table} SET body = json_remove(body, '$.conflicts', '$.cue_edits')"
            )
        database.execute(
            "UPDATE main.recordings SET options = ?", [json.dumps({"channels": "mix"})]
        )
    with Workspace(old, recognizer) as opened:
        assert opened.utterances(1) == workspace.utterances(1)
        assert opened.words.all() == workspace.words.all() != []
        assert len(opened.recordings.all(containing="请章雯博介绍")) == 1
        assert not opened.edit.undo(1)[0].is_confirmed
