from dataclasses import dataclass
from pathlib import Path

import pytest

from eba.tracks.forecast.checks.validation import check
from eba.tracks.forecast.suites.files import read_suite
from eba.tracks.forecast.suites.suite import Suite


@dataclass
class Built:
    summary: dict
    suite: Suite

    @property
    def cases(self):
        return {case.case_id: case for case in self.suite.cases}

    @property
    def left_out(self):
        return {each["reason"]: each["places"] for each in self.summary["left_out"]}


@pytest.fixture
def attempt(eba):
    """Runs the command on a file, or on a table with this text. Options are split at spaces."""

    def attempt(table, options, *more):
        if isinstance(table, str):
            Path("table.csv").write_text(table, encoding="utf-8")
            table = "table.csv"
        dated = () if "--date " in options else ("--observed-at", "2024-05-01")
        fixed = ("--out", "suite.json", "--rights", "CC0", *dated)
        return eba("forecast", "build", table, *fixed, *options.split(), *more)

    return attempt


@pytest.fixture
def build(attempt):
    """Whatever is built must pass the check."""

    def build(table, options, *more):
        done = attempt(table, options, *more, "--force", "--json")
        assert done.code == 0, done.err
        suite, problems = read_suite(Path("suite.json"))
        assert problems + check(suite) == []
        return Built(done.json, suite)

    return build


@pytest.fixture
def refusal(attempt):
    def refusal(table, options, *more):
        done = attempt(table, options, *more)
        assert done.code == 2
        assert "a fault in EBA" not in done.err
        assert not Path("suite.json").exists()
        return done.err

    return refusal
