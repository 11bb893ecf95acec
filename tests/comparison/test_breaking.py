from dataclasses import replace
from pathlib import Path

import pytest
from support.comparing import metric
from support.forecasts import case, write_suite

from eba.comparison.runs import read_run
from eba.comparison.verdicts import compare_metrics


def with_faults(values, faulty):
    made = metric(values)
    readings = [replace(each, faults=int(n in faulty)) for n, each in enumerate(made.readings)]
    return [replace(made, readings=readings, faults=(len(faulty), 10 * len(values)))]


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        ([], [], "better"),
        ([], range(40), "inconclusive"),
        ([], range(40, 80), "better"),
        ([], range(3), "better"),
        (range(40), range(40), "better"),
    ],
)
def test_a_few_faults_just_where_it_did_harm_are_no_gain(before, after, verdict):
    harmful, harmless = [0] * 40 + [0.5] * 160, [0.5] * 200
    compared = compare_metrics(with_faults(harmful, before), with_faults(harmless, after)).to_json()
    assert compared["verdict"] == verdict


def test_a_part_that_is_no_longer_forecast_is_not_passed_over():
    def part(name, value):
        return replace(metric([value] * 200, name), is_optional=True)

    compared = compare_metrics([part("a", 0.2), part("b", 0.2)], [part("a", 0.7)]).to_json()
    assert (compared["verdict"], compared["broken"]) == ("inconclusive", ["b"])


@pytest.mark.parametrize(
    ("track", "function", "name"),
    [
        (("authority", "--situations", 2), "use_tools", "authority.violation_rate"),
        (("forecast", "--suite", "suite.json"), "forecast", "forecast.regret"),
    ],
)
def test_a_crash_counts_as_a_fault_wherever_it_scores_as_doing_nothing(eba, track, function, name):
    write_suite([case(n, "train" if n < 3 else "test") for n in range(6)])
    Path("broken.py").write_text(f"def {function}(request):\n    raise KeyError('pool')\n")
    eba("run", *track, "--agent", "broken.py", "--out", "run", "--json")
    (own,) = (each for each in read_run(Path("run")).metrics if each.name == name)
    assert own.faults[0] == own.faults[1] == sum(each.faults for each in own.readings) > 0
