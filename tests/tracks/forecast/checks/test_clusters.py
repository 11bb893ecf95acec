import random

import pytest
from support.forecasts import case, cases, noisy, predictions, scored

from eba.tracks.forecast.checks.clusters import clusters_of, originals_of
from eba.tracks.forecast.suites.files import CASE, locate, read_suite

BARE = {"event": None, "actions": None, "allowed_actions": None}
EVENT = {"answers": None, "actions": None, "allowed_actions": None, "text": ""}


def count(cases):
    apart = [{**each, "case_id": f"c{n}", "group_id": f"g{n}"} for n, each in enumerate(cases)]
    return len(set(clusters_of(list(map(CASE.validate_python, apart)))))


def poll(share, **shown):
    answers = {"shares": {"yes": share, "no": 1 - share}, "sample_size": 400}
    return case(0, **BARE, answers=answers, **{"text": "", **shown})


@pytest.mark.parametrize(
    "copy",
    [
        lambda n, k: case(n),
        lambda n, k: case(n, text=""),
        lambda n, k: case(n, text="", features={"size": n}),
        lambda n, k: case(n, text="", features={"size": n, "town": f"t{n}", "row": 10 * n + k}),
        lambda n, k: case(n, text=case(n)["text"].title() + "!" * k),
        lambda n, k: case(n, text=f"{case(n)['text']} (copy {k})"),
        lambda n, k: case(n, **EVENT, features={"size": n}),
    ],
)
def test_ten_copies_of_eight_cases_count_as_eight(copy):
    assert count([copy(n, k) for k in range(10) for n in range(8)]) == 8


@pytest.mark.parametrize(
    "shown",
    [
        lambda n: {"features": {"district": n}},
        lambda n: {"features": {"age": n % 8, "region": n // 8}},
        lambda n: {"text": f"What share of the people of district {n} will say yes?"},
    ],
)
@pytest.mark.parametrize("results", [1, 5])
def test_distinct_polls_with_the_same_result_stay_apart(shown, results):
    assert count([poll(0.2 + n % results / 10, **shown(n)) for n in range(40)]) == 40


@pytest.mark.parametrize("text", ["", "Will this person repay?"])
def test_people_who_look_alike_stay_apart(text):
    luck = random.Random(0)
    events = [{"happened": luck.random() < 0.2} for _ in range(200)]
    fields = {**EVENT, "text": text}
    people = [case(0, **fields, features={"age": n % 40}, event=e) for n, e in enumerate(events)]
    assert count(people) == 200


@pytest.mark.parametrize("name", ["fictional", "trials", "surveys"])
def test_the_bundled_suites_hold_no_copies(name):
    cases = read_suite(locate(name))[0].cases
    assert len(set(clusters_of(cases))) == len({each.group_id for each in cases})


def test_copies_of_one_case_move_no_score(eba):
    suite = cases()
    original = next(each for each in suite if each["split"] == "test")
    copies = [original | {"case_id": f"again-{k}", "group_id": f"g{k}"} for k in range(20)]
    said = predictions(suite, noisy)
    said_again = said | {each["case_id"]: said[original["case_id"]] for each in copies}
    once = scored(eba, suite, said, "--json").forecast
    copied = scored(eba, suite + copies, said_again, "--json").forecast
    for figure in ("planned", "tvd", "brier", "causal_mae", "baselines"):
        assert copied[figure] == once[figure]
    assert (copied["checks"]["status"], copied["checks"]["quarantined"]) == ("PASSED", 20)

    said_again["again-3"] = said_again["again-3"] | {"action": "TRACK"}
    assert scored(eba, suite + copies, said_again, "--json").json["gate"]["status"] == "BLOCKED"


@pytest.mark.parametrize(
    "other",
    [{"features": {"town": "B"}}, {"outcome_observed_at": "2026-04-01"}, {"subgroups": {"a": "b"}}],
)
def test_a_case_that_differs_in_a_fact_is_kept(other):
    three = [case(1), case(1, case_id="other", **other), case(1, case_id="again")]
    assert originals_of(list(map(CASE.validate_python, three))) == {"again": "001"}
