import shutil
import sqlite3
import time
from contextlib import closing, suppress
from itertools import count

import pytest
from support.forking import Forker, processes_in
from support.kinds import KINDS, SINGLE_WRITES


@pytest.fixture(scope="session")
def forker(tmp_path_factory):
    with closing(Forker(tmp_path_factory.mktemp("forker"))) as forker:
        yield forker


class Work:
    """One kind of work, done once unharmed, and ready to be done again in a fresh `folder`."""

    def __init__(self, kind, forker, prepared):
        self.kind, self._forker, self._prepared, self._numbers = kind, forker, prepared, count()
        self.begin_again()
        self.unbroken = self.run()
        assert self.unbroken.code == 0, self.unbroken.err
        self.expected = kind.results_in(self.folder)
        assert self.expected or not kind.results
        self.files = self._names()
        self.largest_file = max(each.stat().st_size for each in self.folder.rglob("*"))
        self.begin_again()

    def begin_again(self):
        fresh = self._prepared.with_name(f"attempt-{next(self._numbers)}")
        self.folder = shutil.copytree(self._prepared, fresh)

    def run(self, **harm):
        outcome = self._forker.run(self.folder, self.kind.arguments, **harm)
        deadline = time.monotonic() + 60
        while orphans := processes_in(self.folder):
            assert time.monotonic() < deadline, orphans
            time.sleep(0.01)
        return outcome

    @property
    def is_done(self):
        return self.kind.results_in(self.folder) == self.expected

    def stored(self):
        """The answers and verdicts, read from copies so that nothing is recovered on the way."""
        rows, scratch = set(), self._prepared.with_name("scratch")
        for store in self.folder.rglob("*.sqlite"):
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            for part in store.parent.glob(f"{store.name}*"):
                shutil.copyfile(part, scratch / part.name)
            with closing(sqlite3.connect(scratch / store.name)) as db:
                for table in ("answers", "records", "verdicts", "calls"):
                    with suppress(sqlite3.OperationalError):
                        rows |= {(store, row) for row in db.execute(f"SELECT * FROM {table}")}
        return rows

    def check_kept(self, before):
        now = self.stored()
        # A seal deletes its work once that is scored.
        assert {(store, row) for store, row in before if store.exists()} <= now
        return now

    def finish(self):
        """The same command must now give what the unbroken one gave, and leave no litter."""
        before, last = self.stored(), self.run()
        was_opened = self.kind.arguments[:2] == ("seal", "open") and last.code == 1
        assert last.code == 0 or was_opened, last.err
        self.check_kept(before)
        assert self.kind.results_in(self.folder) == self.expected
        assert not [name for name in self._names() - self.files if _is_litter(name)]

    def _names(self):
        return {str(each.relative_to(self.folder)) for each in self.folder.rglob("*")}


def _is_litter(name):
    return name.endswith((".part", ".tmp", "-wal", "-shm"))


@pytest.fixture
def work(forker, provider, eba, tmp_path, monkeypatch):
    def prepare(name):
        (prepared := tmp_path / "prepared").mkdir()
        monkeypatch.chdir(prepared)
        return Work((KINDS | SINGLE_WRITES)[name](provider), forker, prepared)

    return prepare
