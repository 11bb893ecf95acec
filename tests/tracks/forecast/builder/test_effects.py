import pytest

from eba.tracks.forecast.suites.suite import Action

STUDIES = """id,study,what,d,v,sd,cost,dose,zip
a,Ito 2020,A reminder by post,0.5,0.04,2,1,10,007
b,Ito 2020,Free bus passes,-0.25,,2,,,012
c,Roy 2021,Smaller plates at lunch,,0.01,2,3,2.5,020
"""
EFFECTS = "--effect d --text what --group study --id id"


def test_a_row_becomes_one_action_and_the_unknown_stays_null(build):
    built = build(STUDIES, f"{EFFECTS} --variance v --cost cost --feature dose --feature zip")
    a, b = built.suite.cases
    assert a.actions == {"INTERVENTION": Action(effect=0.5, se=0.2, cost=1)}
    assert b.actions == {"INTERVENTION": Action(effect=-0.25)}
    assert a.allowed_actions == ("NO_ACTION", "INTERVENTION")
    assert (a.features, b.features) == ({"dose": 10, "zip": "007"}, {"zip": "012"})
    assert (a.group_id, a.unit, a.origin, a.series) == ("Ito 2020", "d", "observed", None)
    assert built.left_out == {"the effect is blank": ["line 4"]}


def test_effects_can_be_reversed_and_standardised(build):
    case = build(STUDIES, f"{EFFECTS} --variance v --better lower --divide-by sd").cases["a"]
    action = case.actions["INTERVENTION"]
    assert (action.effect, action.se, case.unit) == (-0.25, 0.1, "d / sd")


def test_recurring_labels_are_shown_as_features(build):
    table = "study,arm,d\n" + "".join(f"s{n},{'ab'[n % 2]},{n}\n" for n in range(10))
    built = build(table, "--effect d --text arm --group study")
    assert {case.features["arm"] for case in built.suite.cases} == {"a", "b"}
    assert built.summary["splits"]["test"]["cases"] == 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.04", "-0.04", 'line 2: "v" must be above zero'),
        ("b,Ito", "a,Ito", 'line 3: the id "a" is not unique'),
        ("b,Ito 2020", "b,", 'line 3: "study" is blank'),
        ("0.5", "1e20", "line 2: actions.INTERVENTION.effect must be"),
        ("0.5", "n.s.", 'line 2, column "d"'),
    ],
)
def test_a_faulty_row_is_refused_with_its_line(refusal, old, new, message):
    assert message in refusal(STUDIES.replace(old, new), f"{EFFECTS} --variance v")
