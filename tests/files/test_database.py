import os
import queue
from contextlib import closing

from eba.files.database import Database, Layout

LAYOUT = Layout(b"test", 1, {"notes": ("name TEXT", "name")})


def test_commits_flushed_behind_can_be_read_at_once_and_reach_the_disk_soon(tmp_path, monkeypatch):
    path, flushed = tmp_path / "a.sqlite", queue.Queue()
    monkeypatch.setattr(os, "fsync", lambda file: flushed.put(os.fstat(file.fileno()).st_size))
    with closing(Database(path, LAYOUT)) as db:
        db.run("PRAGMA journal_mode = WAL")
        db.run("PRAGMA synchronous = FULL")

        def written(name):
            db.insert("notes", name)
            return (tmp_path / "a.sqlite-wal").stat().st_size

        with db.flushed_behind():
            size = written("first")
            with closing(Database(path, LAYOUT)) as other:
                assert other.run("SELECT name FROM notes") == [("first",)]
            assert size in iter(lambda: flushed.get(timeout=30), None)
            size = written("last")
        assert flushed.queue[-1] == size
        assert db.run("PRAGMA synchronous") == [(2,)]
