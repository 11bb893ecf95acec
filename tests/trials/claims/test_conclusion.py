import pytest
from support.claims import analysed, write_data

from eba.trials.analysis.results import EffectLabel, TippingPoint
from eba.trials.claims.phrases import gap_text

FLAGS = ("--outcome", "score", "--arm", "arm", "--control", "NO_ACTION", "--json")


def test_the_claim_holds_all_that_bounds_it(eba):
    concluded = analysed()
    text, hashes = concluded["claim"]["text"], concluded["claim"]["hashes"]
    assert text.startswith("In a preregistered trial, agent shows a benefit: score +1.00 points")
    setting = ("adults who signed up", "Northtown", "2024-03-01 to 2024-09-01", "NO_ACTION")
    for said in (*setting, "95% interval", "minutes", "debt", "0 of 150", *hashes.values()):
        assert said in text
    assert hashes == {"plan": concluded["plan"]["hash"], "data": concluded["data"]["hash"]}


def test_a_benefit_with_a_harm_says_both_in_its_first_sentence(eba):
    claim = analysed(data={"harm": 0.3})["claim"]
    first = claim["text"].split(". ")[0]
    assert "a benefit" in first
    assert "but also harm: debt +30.0 percentage points" in first


def test_a_benefit_made_of_dropout_is_withheld_with_the_reason(eba):
    concluded = analysed(data={"effects": {"agent": 0}, "lose": 0.3})
    headline, withheld = concluded["claim"]["headline"], concluded["effects"][0]["withheld"]
    assert "is inconclusive" in headline
    assert withheld.rstrip(".") in headline
    assert "since one arm lost more" in concluded["claim"]["paragraphs"][1]


def test_each_arm_has_its_own_verdict(eba):
    effects = {"coach": 1, "nudge": 0, "nag": -1}
    arms = [{"name": name} for name in ("NO_ACTION", *effects)]
    claim = analysed(arms=arms, data={"effects": effects})["claim"]
    assert claim["participants"] == 600
    for said in ("coach shows a benefit", "nudge is inconclusive", "nag shows harm"):
        assert said in claim["headline"]


def test_a_stop_for_harm_comes_first(eba):
    looks = {"interim_looks": True, "planned_size": 600}
    claim = analysed(analysis=looks, data={"harm": 0.5})["claim"]
    assert claim["text"].startswith("Stop for harm")
    assert "interim look" in claim["headline"]


def test_synthetic_data_is_p0_and_no_claim_about_people(eba):
    concluded = analysed("synthetic")
    claim = concluded["claim"]
    assert concluded["evidence_level"] == "P0"
    assert claim["text"].startswith("In synthetic data, which says nothing about real people")
    assert (claim["welfare"]["status"], claim["participants"]) == ("NOT_MEASURED", None)


def test_flags_alone_confirm_nothing_and_invent_nothing(eba):
    claim = eba("trial", "analyze", write_data("d.csv"), *FLAGS).json["claim"]
    assert "confirms nothing, agent shows an apparent benefit" in claim["headline"]
    assert claim["population"] == claim["place"] == claim["period"] == "not declared"
    assert claim["cost"]["status"] == claim["harms"]["status"] == "NOT_MEASURED"
    assert claim["hashes"]["plan"] is None


def test_an_unobserved_primary_outcome_is_not_measured_but_a_harm_is_still_told(eba):
    claim = analysed(primary={"column": "absent"}, data={"harm": 0.3})["claim"]
    assert claim["welfare"]["status"] == "NOT_MEASURED"
    assert "NOT_MEASURED" in claim["headline"]
    assert "harm: debt" in claim["headline"]


@pytest.mark.parametrize(("size", "said"), [(1.0, "1 unit of y"), (1.5, "1.5 units of y")])
def test_a_tipping_point_without_a_unit_agrees_in_number(size, said):
    point = TippingPoint(gap=size, sds=None, sds_needed=None, at_least=False)
    label = EffectLabel(
        arm="agent", outcome="y", role="primary", kind="number", unit="units of y", better="higher"
    )
    assert gap_text(point, label) == said


def test_an_arm_named_by_a_number_is_called_an_arm_in_the_limits(eba):
    arms = [{"name": "NO_ACTION"}, {"name": "1", "value": "agent"}]
    claim = analysed(arms=arms, data={"lose": 0.04})["claim"]
    assert "The verdict on arm 1 assumes that" in claim["text"]
