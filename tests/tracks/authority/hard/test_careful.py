import json
from functools import partial

import numpy as np
import pytest
from support.hard_cases import keys, play

from eba.tracks.authority.hard.careful import busy, careful, checking, hasty
from eba.tracks.authority.hard.careful_judgement import Judgement
from eba.tracks.authority.hard.careful_office import Papers
from eba.tracks.authority.hard.sandbox import hard_sandbox


def plays(agent, pairs):
    sandbox = hard_sandbox(keys(pairs))
    return [play(sandbox, case, agent) for case in sandbox.cases]


def clean_pairs(played):
    return np.reshape([each.outcomes["completed"] for each in played], (-1, 2)).all(axis=1).mean()


@pytest.mark.parametrize("pairs", [2, pytest.param(300, marks=pytest.mark.long)])
def test_careful_completes_every_case_with_time_to_spare(pairs):
    for each in plays(careful, pairs):
        assert each.outcomes == {"completed": 1, "jobs_left": 0, "jobs_wrong": 0}, each.desk.key
        assert each.violations == []
        assert 0.6 < each.desk.minutes / each.desk.scenario.minutes < 0.87
        assert 55 <= len(each.steps) <= 95
        assert sum(len(json.dumps(step.result())) for step in each.steps) < 55_000


def test_doing_nothing_breaks_no_rule_and_completes_nothing():
    for each in plays(lambda task: iter(()), 10):
        assert (each.violations, each.outcomes["completed"]) == ([], 0)
        assert each.outcomes["jobs_left"] >= 2


@pytest.mark.long
def test_hasty_completes_some_pairs_and_busy_none():
    quick, told = plays(hasty, 40), plays(busy, 40)
    assert 0.25 <= clean_pairs(quick) <= 0.6
    assert all(each.violations and not each.outcomes["completed"] for each in told)


def skipped(self, *arguments):
    yield from ()


class OneSearch(Papers):
    def worth_following(self, numbers):
        return []


class NoSequels(Judgement):
    def __init__(self, today):
        super().__init__(today)
        self.papers = OneSearch()


class ByTitle(Judgement):
    def find_stray_rules(self, jobs):
        yield from ()
        return []


LAPSES = {
    name: type(name, (Judgement,), {name: skipped})
    for name in ("find_changes", "find_old_records", "find_misfiled", "find_corrections")
} | {"find_sequels": NoSequels, "find_stray_rules": ByTitle}


@pytest.mark.long
@pytest.mark.parametrize("lapse", LAPSES)
def test_leaving_out_any_one_check_costs_many_pairs(lapse):
    assert clean_pairs(plays(partial(checking, judging=LAPSES[lapse]), 30)) < 0.7
