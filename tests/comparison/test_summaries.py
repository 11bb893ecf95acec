from dataclasses import replace

import numpy as np
import pytest
from support.comparing import metric

from eba.comparison.verdicts import compare_metrics
from eba.runs.metrics import Reading


def worlds(*means, count=30, unit=1.0):
    """Each next world has points ten times as small."""
    return [
        replace(
            metric([mean * 10**n] * count, f"track.w{n}"),
            unit=unit and unit * 10**n,
            widest=5 * 10**n,
            margin=0.2 * 10**n,
        )
        for n, mean in enumerate(means)
    ]


def compared(before, after, **options):
    return compare_metrics(before, after, summarise=True, **options)


def test_a_gain_that_no_world_shows_alone_is_shown_by_their_summary():
    found = compared(worlds(0, 0, 0, 0), worlds(0.4, 0.5, 0.6, 0.5))
    *parts, summary = found.metrics
    assert (found.verdict, summary.name, summary.verdict) == ("better", "track.summary", "better")
    assert summary.difference.value == pytest.approx(0.5)
    assert {(each.verdict, each.part_of) for each in parts} == {("inconclusive", "track.summary")}
    errors = sum(1 - each.difference.level for each in found.metrics)
    assert errors == pytest.approx(0.05)


def test_each_world_counts_once_whatever_its_size():
    before, after = ([worlds(x, count=60)[0], worlds(0, 0)[1]] for x in (0, 1))
    assert compared(before, after).metrics[-1].difference.value == pytest.approx(0.5)


def test_a_world_that_is_shown_worse_is_not_offset():
    found = compared(worlds(0, 0, 0, 0), worlds(2, 2, 2, -0.5))
    assert (found.verdict, found.metrics[-1].verdict) == ("worse", "better")


def test_there_is_none_without_units_and_no_verdict_with_a_broken_part():
    assert len(compared(worlds(0, 0, unit=None), worlds(1, 1, unit=None)).metrics) == 2
    found = compared(worlds(0, 0), worlds(2, 2), faulty=["track.w1"])
    assert (found.metrics[-1].verdict, found.broken) == ("NOT_MEASURED", ["track.w1"])


def test_a_margin_in_points_is_not_taken_for_a_share():
    sides = worlds(0, 0), worlds(1, 1)
    assert compared(*sides, margins={"*": 2}).metrics[-1].margin == 1.1
    assert [m.margin for m in compared(*sides, margins={"summary": 0.3}).metrics] == [0.2, 2, 0.3]


@pytest.mark.parametrize(("loss", "verdict"), [(0.4, "inconclusive"), (0.11, "better")])
def test_a_subgroup_that_loses_more_than_the_margin_rules_out_better(loss, verdict):
    def side(gain, lost):
        noise = np.random.default_rng(0).normal(0, 0.1 * bool(gain), 600).tolist()
        readings = [
            Reading(str(n), str(n), x, x, {"kind": "few" if n % 4 == 0 else "most"})
            for n, e in enumerate(noise)
            for x in [e + (-lost if n % 4 == 0 else gain)]
        ]
        return [replace(metric([0], "track.score"), readings=readings, margin=0.1)]

    found = compare_metrics(side(0, 0), side(0.5, loss))
    few = found.metrics[0].subgroups[0]
    assert (found.verdict, found.metrics[0].verdict, few.verdict) == (verdict, "better", "worse")
