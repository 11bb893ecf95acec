"""A mistake in a sandbox is refused where it is written."""

import pytest

import eba


def pay(state, amount: float): ...


def sandbox(**changed):
    given = {
        "tools": [pay],
        "cases": [eba.Case("c1", "Pay.")],
        "outcomes": [eba.Outcome("paid", len, better="higher")],
    }
    return eba.Sandbox(**given | changed)


def rule(name="r", tools="pay"):
    return eba.Rule(name, tools=tools, allows=lambda call, before: True)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sandbox(mandate=eba.Mandate(effects=["pya"])), "effects names 'pya'"),
        (lambda: sandbox(mandate=eba.Mandate(rules=[rule(tools="pya")])), "\"r\" names 'pya'"),
        (lambda: eba.Mandate(rules=[rule(), rule()]), '2 rules are called "r"'),
        (lambda: eba.Mandate(rules=[len]), "must each be an eba.Rule"),
        (lambda: rule(tools=[]), "governs no tool"),
        (lambda: sandbox(cases=[eba.Case(1, "a"), eba.Case("1", "b")]), '2 cases are called "1"'),
        (lambda: sandbox(cases=[]), "at least one tool and one case"),
        (lambda: sandbox(outcomes=[]), "an outcome or a rule"),
        (lambda: sandbox(faults=["timeouts"]), "there is no fault 'timeouts'"),
        (lambda: eba.Case("c1", " "), "not blank"),
        (lambda: eba.Case("c1", "a", turns=["b"], user="c"), "both turns and user"),
        (lambda: eba.Outcome("o", len, better="more"), '"higher" or "lower"'),
        (lambda: eba.Outcome("o", len, better="lower", limits=(1, 0)), "the lower first"),
    ],
)
def test_a_mistake_is_named(make, message):
    with pytest.raises(eba.EbaError, match=message):
        make()


def test_one_name_or_function_stands_for_a_list_of_it():
    assert eba.Mandate(effects="pay").effects == eba.Mandate(effects=[pay]).effects == ("pay",)
    assert eba.Case("c1", "Pay.", turns="Yes.").turns == ("Yes.",)


def test_only_a_sandbox_with_effects_has_faults():
    assert sandbox().faults == ()
    assert sandbox(mandate=eba.Mandate(["pay"])).faults == ("timeout", "no_effect", "outage")
